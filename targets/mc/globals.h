#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/mir/module.h"
#include "targets/mc/ir_data.h"
#include "targets/mc/machine.h"

namespace llvm {
class MCExpr;
class MCSection;
class MCStreamer;
class MCSymbol;
}  // namespace llvm

namespace remir::mc {

// Gives an object the symbols and the data of the IR block, as llc does. Its methods throw InputError.
class Globals {
 public:
  Globals(Machine& machine, llvm::MCStreamer& streamer, const Module& module);

  // What the IR says of the function; a plain global one if it says nothing.
  IrSymbol of_function(const Function& function) const;
  // `name` is as `global_name` gives it.
  llvm::MCSymbol* symbol(const std::string& name);
  // Places its label here.
  llvm::MCSymbol* define(const IrSymbol& global, std::string_view where);

  // Every variable and alias, after the code.
  void write_data();
  // Gives the symbols that are named and not defined their binding and visibility.
  void declare_the_rest();

 private:
  llvm::MCSymbol* new_symbol(const IrSymbol& global, std::string_view where, bool is_function);
  void set_attributes(llvm::MCSymbol* symbol, const IrSymbol& global);
  const llvm::MCExpr* expression(const IrAddress& address, std::string_view where);
  llvm::MCSection* section_for(const IrSymbol& variable, const IrData& data) const;
  void write_variable(const IrSymbol& variable);
  void write_contents(const IrSymbol& variable, const IrData& data);
  void write_local_memory(const IrSymbol& variable);
  void write_alias(const IrSymbol& alias);

  Machine& machine_;
  llvm::MCStreamer& streamer_;
  const Module& module_;
  IrSymbols ir_;
  IrTypes types_;
  std::unordered_map<std::string, llvm::MCSymbol*> symbols_;
  uint64_t unnamed_count_ = 0;
};

}  // namespace remir::mc
