#include <algorithm>
#include <span>

#include "engine/match/extern_analysis.h"
#include "engine/match/match.h"

// `is_quiet(%x, shape)`: true if the value is no signaling NaN once it is selected, and else unknown.
namespace remir::gcn {
namespace {

constexpr int kDeepest = 8;

bool is_among(const Instr& instr, std::initializer_list<std::string_view> opcodes) {
  return std::ranges::count(opcodes, instr.opcode) != 0;
}

bool is_signaling(uint64_t pattern, unsigned bits) {
  const unsigned mantissa = bits == 16 ? 10 : bits == 32 ? 23 : 52;
  const uint64_t magnitude = pattern & ((uint64_t{1} << (bits - 1)) - 1);
  const uint64_t infinity = ((uint64_t{1} << (bits - 1 - mantissa)) - 1) << mantissa;
  return magnitude > infinity && magnitude < (infinity | uint64_t{1} << (mantissa - 1));
}

// Whether it is quiet as floats of that width.
bool is_quiet(const Function& function, const Operand& value, unsigned bits, int depth) {
  const Instr* def = value.is_virtual() && value.subreg == 0 ? function.only_def(value.reg) : nullptr;
  if (def == nullptr || def->info == nullptr || def->results != 1 || depth == kDeepest ||
      function.kind(value.reg).type.element_bits != bits)
    return false;
  if ((def->flags & kNoNans) != 0 && def->is(kFloatArithmetic)) return true;
  const std::span<const Operand> sources = def->explicit_operands().subspan(1);
  const auto are_quiet = [&](std::span<const Operand> operands) {
    return std::ranges::all_of(
        operands, [&](const Operand& each) { return is_quiet(function, each, bits, depth + 1); });
  };
  if (def->opcode == "G_FCONSTANT")
    return sources[0].kind == Operand::kTypedFloat && !is_signaling(sources[0].value, bits);
  if (def->is(Common::kSelect)) return are_quiet(sources.subspan(1));
  if (is_among(*def, {"COPY", "G_FNEG", "G_FABS", "G_BUILD_VECTOR", "G_FMINNUM", "G_FMAXNUM"}))
    return are_quiet(sources);
  if (def->opcode == "G_INTRINSIC") {
    const std::string_view name = function.text(sources[0].name);
    return name == "llvm.amdgcn.rcp" || name == "llvm.amdgcn.rsq";
  }
  // These become arithmetic of the machine. An extreme is selected only if it gives a quiet result.
  return is_among(*def, {"G_FCANONICALIZE", "G_FADD", "G_FSUB", "G_FMUL", "G_FMA", "G_FMAD", "G_FPEXT",
                         "G_FPTRUNC", "G_SITOFP", "G_UITOFP", "G_FMINNUM_IEEE", "G_FMAXNUM_IEEE"});
}

Value answer_is_quiet(Match& match, std::span<const Value> arguments) {
  const Bound* bound = match.bound(arguments[0]);
  if (bound == nullptr || !bound->operand.is_virtual()) return {};
  const unsigned bits = match.function.kind(bound->operand.reg).type.element_bits;
  const bool is_float = bits == 16 || bits == 32 || bits == 64;
  return is_float && is_quiet(match.function, bound->operand, bits, 0) ? Value::boolean(true) : Value();
}

}  // namespace

void add_is_quiet(Registry& registry) { registry.add_extern("is_quiet", plain_extern<answer_is_quiet>); }

}  // namespace remir::gcn
