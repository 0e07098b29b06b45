#include "dsl/target/describe.h"

#include "dsl/target/cpus.h"
#include "dsl/target/opcodes.h"
#include "dsl/target/registers.h"
#include "dsl/target/script.h"
#include "dsl/target/traits.h"

namespace remir::describe {

TargetModel describe_target(std::span<const SourceFile* const> files, MachineFacts& facts) {
  const Script script(files);
  TargetModel model;
  const std::vector<Statement> names = script.all("target");
  if (names.empty()) throw InputError("the description has no 'target' statement");
  model.name = script.words(1, names.back())[0].text;
  for (const Statement& triple : script.all("triple")) {
    for (const Node& term : triple.after_keyword()) model.architectures.push_back(term.text);
  }
  declare_cpus(script, model);
  facts.read(model);
  describe_cpus(script, model);
  describe_registers(script, model);
  describe_opcodes(script, facts, model);
  describe_traits(script, model);
  return model;
}

}  // namespace remir::describe
