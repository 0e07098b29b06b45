#include "dsl/prove/symbolic/register_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/expr/float_format.h"
#include "engine/mir/target_hooks.h"

namespace remir::prove {
namespace {

constexpr int kAddressSpaces = 11;

struct Signature {
  std::string_view letters;
  std::string_view opcodes;
};

// i, j: integers. l, m: integers or lane masks. n: a count. f, g: floats. p: a pointer. c: a condition. v: a
// value to compare. a, b: anything.
constexpr std::array<Signature, 34> kSignatures{{
    {"i",
     " ADD SUB MUL UMULH SMULH UDIV SDIV  UREM SREM UMIN UMAX SMIN SMAX ABS UADDSAT SADDSAT USUBSAT"
     " SSUBSAT BITREVERSE BSWAP "},
    {"l", " AND OR XOR "},
    {"lm", " SEXT ZEXT ANYEXT TRUNC "},
    {"iin", " SHL LSHR ASHR ROTL ROTR UBFX SBFX "},
    {"iiin", " FSHL FSHR "},
    {"ij", " CTPOP CTLZ CTTZ CTLZ_ZERO_UNDEF CTTZ_ZERO_UNDEF "},
    {"ii-", " SEXT_INREG ASSERT_SEXT ASSERT_ZEXT "},
    {"iciic", " UADDO USUBO SADDO SSUBO UADDE USUBE SADDE SSUBE "},
    {"f",
     " FADD FSUB FMUL FDIV FMA FMAD STRICT_FADD STRICT_FSUB STRICT_FMUL STRICT_FMA FSQRT FFLOOR FCEIL FRINT"
     " INTRINSIC_TRUNC INTRINSIC_ROUNDEVEN FNEARBYINT FEXP2 FLOG2 FSIN FCOS FMINNUM FMAXNUM FMINNUM_IEEE"
     " FMAXNUM_IEEE FMINIMUM FMAXIMUM FMINIMUMNUM FMAXIMUMNUM FCANONICALIZE FNEG FABS "},
    {"fg", " FPEXT FPTRUNC "},
    {"ffg", " FCOPYSIGN "},
    {"ffn", " FLDEXP STRICT_FLDEXP "},
    {"fi", " SITOFP UITOFP "},
    {"if", " FPTOSI FPTOUI FPTOSI_SAT FPTOUI_SAT "},
    {"c-v", " ICMP "},
    {"abn", " EXTRACT_VECTOR_ELT "},
    {"aabn", " INSERT_VECTOR_ELT "},
    {"c-f", " FCMP "},
    {"cf-", " IS_FPCLASS "},
    {"aca", " SELECT "},
    {"c-", " BRCOND "},
    {"-", " BR "},
    {"apa", " ATOMICRMW ATOMIC_CMPXCHG "},
    {"ppn", " PTR_ADD PTRMASK "},
    {"ap", " LOAD SEXTLOAD ZEXTLOAD STORE PTRTOINT "},
    {"pi", " INTTOPTR "},
    {"a-", " CONSTANT IMPLICIT_DEF "},
    {"p-", " FRAME_INDEX GLOBAL_VALUE STACKRESTORE "},
    {"f-", " FCONSTANT "},
    {"ab", " BITCAST MERGE_VALUES BUILD_VECTOR BUILD_VECTOR_TRUNC CONCAT_VECTORS UNMERGE_VALUES "},
    {"vv-", " ASSERT_ALIGN "},
    {"ab-", " EXTRACT "},
    {"aab-", " INSERT "},
    {"a", " FREEZE CONSTANT_FOLD_BARRIER "},
}};

}  // namespace

std::vector<RegisterType> register_types(const Target& target) {
  std::vector<RegisterType> types;
  for (const unsigned bits : {32, 64, 16, 1, 8, 96, 128, 256, 512})
    types.push_back({fmt::format("s{}", bits), bits});
  if (!lane_mask_bank(target.description).empty())
    types.push_back({.text = "s1", .bits = 1, .is_lane_mask = true});
  for (const auto& [elements, bits] : {std::pair{2U, 16U},
                                       {4, 16},
                                       {8, 16},
                                       {2, 32},
                                       {3, 32},
                                       {4, 32},
                                       {8, 32},
                                       {16, 32},
                                       {2, 64},
                                       {4, 64}}) {
    types.push_back({fmt::format("<{} x s{}>", elements, bits), elements * bits, elements});
  }
  for (int space = 0; space < kAddressSpaces; ++space) {
    const unsigned bits = target.hooks.pointer_bits({.target = &target}, space);
    if (bits <= 128) types.push_back({fmt::format("p{}", space), bits, 1, space});
  }
  for (const unsigned bits : {32, 64, 96, 128, 256, 512}) types.push_back({.bits = bits});
  // A class of virtual lane masks, whose size the wave decides.
  if (!lane_mask_bank(target.description).empty()) types.push_back({.bits = 1, .is_lane_mask = true});
  return types;
}

std::string_view lane_mask_bank(const Description& description) {
  for (const Text& bank : description.banks) {
    const auto holds_more = [&](const ClassInfo& info) { return info.bank == bank.view() && info.bits != 1; };
    if (std::ranges::none_of(description.classes, holds_more)) return bank.view();
  }
  return {};
}

std::string_view type_letters(std::string_view opcode) {
  const std::string word =
      fmt::format(" {} ", opcode.starts_with("G_ATOMICRMW_") ? "ATOMICRMW" : opcode.substr(2));
  const auto* found = std::ranges::find_if(kSignatures, [&](const Signature& signature) {
    return signature.opcodes.find(word) != std::string_view::npos;
  });
  return found == kSignatures.end() ? "" : found->letters;
}

bool suits_letter(char letter, const RegisterType& type) {
  if (!type.is_generic()) return false;
  if (letter == 'a' || letter == 'b') return true;
  if (type.element_bits() > 128) return false;
  if (type.is_lane_mask) return letter == 'l' || letter == 'm' || letter == 'c';
  if (letter == 'v') return true;
  if ((letter == 'p') != (type.address_space >= 0)) return false;
  if (letter == 'c') return type.text == "s1" || type.text == "s32";
  if (letter == 'f' || letter == 'g') return FloatFormat::exists(type.element_bits());
  return letter != 'n' || (type.element_bits() >= 8 && type.element_bits() <= 64);
}

bool are_related(std::string_view opcode, const RegisterType& result, const RegisterType& source) {
  if (opcode.ends_with("VECTOR_ELT")) {
    const bool extracts = opcode.starts_with("G_EXTRACT");
    const RegisterType& vector = extracts ? source : result;
    const RegisterType& element = extracts ? result : source;
    return vector.elements > 1 && element.text == fmt::format("s{}", vector.element_bits());
  }
  if (opcode == "G_EXTRACT") return result.bits < source.bits && !result.is_lane_mask;
  if (opcode == "G_INSERT") return result.bits > source.bits && !source.is_lane_mask;
  if (opcode == "G_BITCAST") return result.bits == source.bits;
  // llc also makes a vector of a pointer's pieces.
  if (opcode == "G_PTRTOINT" && result.bits == source.bits) return true;
  if (opcode == "G_PTR_ADD" || opcode == "G_PTRMASK")
    return result.bits == source.bits && source.elements == 1;
  if (result.elements != source.elements) return false;
  if (opcode.ends_with("TRUNC")) return result.bits < source.bits;
  return !opcode.ends_with("EXT") || result.bits > source.bits;
}

}  // namespace remir::prove
