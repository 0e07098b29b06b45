#include "tools/remir/reduce/dump.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/count_of.h"
#include "engine/session/verify.h"
#include "engine/validate/validate.h"

namespace remir::reduce {
namespace {

void add_size(const Function& function, Size& size) {
  size.blocks += function.blocks().size();
  size.instructions += function.instr_count();
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next)
      size.computations += is_input(*instr) ? 0 : 1;
  }
}

Soundness soundness_of(Function& function, std::vector<Diagnostic>& faults) {
  if (!function.subtarget().is_supported() || find_faults(function, Scrutiny::kWhole).empty())
    return Soundness::kLegal;
  faults = find_faults(function, Scrutiny::kStructure);
  return faults.empty() ? Soundness::kWellFormed : Soundness::kMalformed;
}

}  // namespace

std::string Size::text() const {
  return fmt::format("{}, {}, {}, {}", count_of(functions, "function"), count_of(blocks, "block"),
                     count_of(instructions, "instruction"), count_of(bytes, "byte"));
}

Dump::Dump(std::unique_ptr<SourceFile> source, const TargetOptions& target)
    : file(std::move(source)),
      target(target),
      module(*file, target),
      functions(module.function_count()),
      size{.functions = functions.size(), .bytes = text().size()} {
  for (size_t index = 0; index < functions.size(); ++index) {
    std::vector<Diagnostic> found;
    try {
      std::unique_ptr<Function> function = read_again(module, index);
      soundness = std::min(soundness, soundness_of(*function, found));
      add_size(*function, size);
      functions[index] = std::move(function);
    } catch (const InputError& error) {
      soundness = Soundness::kUnreadable;
      found = error.diagnostics();
    }
    if (faults.empty()) faults = std::move(found);
  }
}

bool is_input(const Instr& instr) {
  if (instr.in_bundle || instr.results != 1 || !instr.operands[0].is_virtual()) return false;
  return instr.is(Common::kImplicitDef, Common::kGenericUndef) ||
         (instr.is(Common::kCopy) && instr.block->index == 0 && instr.operands.size() == 2 &&
          instr.operands[1].is_physical());
}

}  // namespace remir::reduce
