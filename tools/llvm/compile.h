#pragma once

#include <llvm/CodeGen/MachineFunction.h>

#include <map>
#include <memory>
#include <set>
#include <string>

#include "dsl/interpret/rule_files.h"
#include "engine/session/session.h"
#include "tools/llvm/instr_builder.h"
#include "tools/llvm/options.h"

namespace remir::plugin {

// What every compile of a process shares.
struct Setup {
  // Throws InputError.
  Setup();

  Options options;
  Session session;
};

// Says it as the compiler says its own, so an error fails the compile.
void report(llvm::LLVMContext& context, const Diagnostic& diagnostic);

// remir's part in the compile of one module.
class Compile {
 public:
  explicit Compile(const Setup& setup) : setup_(setup) {}

  // Whether it changed.
  bool rewrite(llvm::MachineFunction& function);
  void finish(llvm::LLVMContext& context) const;

 private:
  bool rewrite(FunctionText& text);
  void remark(const Module& module, const FunctionText& text, uint64_t rewrites);

  const Setup& setup_;
  KnownNames names_;
  std::unique_ptr<RuleFiles> interpreted_;  // only an interpreted rule tells its clauses and values
  std::map<std::string_view, uint64_t> fired_;
  std::set<std::string> seen_, changed_;
  uint64_t rewrites_ = 0, verified_ = 0;
  std::string last_rewrite_;
};

}  // namespace remir::plugin
