#include "targets/gcn/meanings/operations.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <span>
#include <string>
#include <vector>

#include "engine/emulate/input.h"
#include "targets/gcn/attributes.h"

namespace remir::gcn {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kIntrinsicStart = "llvm.amdgcn.";

// The parts of a name, in capitals.
Words words_of(std::string_view name) {
  Words words(1);
  for (const char letter : name) {
    if (letter == '.' || letter == '_') {
      words.emplace_back();
    } else {
      words.back() += static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    }
  }
  return words;
}

bool is_named(const Operand& operand) { return operand.is_reg() && operand.reg.id != 0; }

std::optional<int64_t> setting_of(const Instr& instr, std::string_view name) {
  const int index = instr.info->operand_index(name);
  const bool is_given = index >= 0 && index < instr.explicit_count && instr.operands[index].is_imm();
  return is_given ? std::optional(instr.operands[index].value) : std::nullopt;
}

bool is_set(const Instr& instr, std::string_view name) { return setting_of(instr, name).value_or(0) != 0; }

struct Image {
  Words name;  // SAMPLE, LZ
  int64_t dmask = 0;
  int64_t dimension = 0;  // before gfx10, only whether it is an array
  int64_t cache_bits = 0;
  bool unorm = true, r128 = false, a16 = false, g16 = false, d16 = false, tfe = false, lwe = false;
  bool has_result = false;
  std::vector<Operand> registers;  // data, addresses, descriptors

  bool is(std::string_view kind) const { return name[0] == kind; }
};

Operation image_operation(const Function& function, const Image& image) {
  const bool is_atomic = image.is("ATOMIC");
  const bool is_query = image.name[0].starts_with("GET");
  Operation operation{.loads = !is_query && !image.is("STORE"), .stores = is_atomic || !image.has_result};
  // GET_LOD is getlod, but SAMPLE_C_D is not sample.cd.
  std::string name;
  for (const std::string& word : image.name) name += is_query ? word : word + ' ';
  operation.shape = hash_text(name);
  // The first cache bit of an atomic asks for its result.
  for (const int64_t number : {image.dmask, image.dimension, image.cache_bits | (is_atomic ? 1 : 0)})
    operation.shape = mix(operation.shape, number);
  for (const bool flag : {image.unorm, image.r128, image.a16, image.g16, image.d16, image.tfe, image.lwe})
    operation.shape = mix(operation.shape, flag ? 1 : 0);
  for (const Operand& reg : image.registers) operation.sources.push_back({reg});
  if (image.is("STORE") && !image.registers.empty()) {
    const unsigned channel = image.d16 && !function.subtarget().has_feature("unpacked-d16-vmem") ? 16 : 32;
    const unsigned channels = std::max(std::popcount(static_cast<uint64_t>(image.dmask)), 1);
    operation.sources[0].bits = std::min(channel * channels, function.bits(image.registers[0]));
  }
  return operation;
}

std::optional<Operation> selected_image(const Function& function, const Instr& instr) {
  const std::optional<int64_t> dmask = setting_of(instr, "dmask");
  if (!dmask) return std::nullopt;
  Image image{.dmask = *dmask,
              .dimension = setting_of(instr, "dim").value_or(is_set(instr, "da") ? 1 : 0),
              .cache_bits = setting_of(instr, "cpol").value_or(0),
              .unorm = setting_of(instr, "unorm").value_or(1) != 0,
              .r128 = is_set(instr, "r128"),
              .a16 = is_set(instr, "a16"),
              .d16 = is_set(instr, "d16"),
              .tfe = is_set(instr, "tfe"),
              .lwe = is_set(instr, "lwe"),
              .has_result = instr.results != 0};
  if (function.subtarget().has_feature("r128-a16")) std::swap(image.r128, image.a16);
  const Words words = words_of(instr.opcode);
  for (const std::string& word : std::span(words).subspan(1)) {
    if (word[0] == 'V') break;
    image.g16 |= word == "G16";
    if (word != "G16" && word != "NORTN") image.name.push_back(word);
  }
  for (const Operand& operand : instr.operands.subspan(instr.results)) {
    // With TFE, what stands in the result if the access fails is tied to it.
    if (is_named(operand) && (!operand.has(Operand::kImplicit) || operand.tied_to >= 0))
      image.registers.push_back(operand);
  }
  return image_operation(function, image);
}

// The arguments end in the flags of TFE, the cache policy, and the legalizer's flags.
std::optional<Operation> generic_image(const Function& function, const Instr& instr, Words words,
                                       std::span<const Operand> arguments) {
  constexpr std::array<std::string_view, 8> kDimensions = {"1D",      "2D",      "3D",     "CUBE",
                                                           "1DARRAY", "2DARRAY", "2DMSAA", "2DARRAYMSAA"};
  constexpr size_t kFewestArguments = 6;
  if (words.back() == "NORTN") words.pop_back();
  const auto* dimension = std::ranges::find(kDimensions, words.back());
  if (dimension == kDimensions.end() || words.size() < 3 || arguments.size() < kFewestArguments)
    return std::nullopt;
  const auto from_end = [&](size_t place) { return arguments[arguments.size() - place].value; };
  const bool has_dim = function.subtarget().has_feature("gfx10-insts");
  const bool is_array = *dimension == "CUBE" || dimension->find("ARRAY") != std::string_view::npos;
  Image image{.name = Words(words.begin() + 1, words.end() - 1),
              .dimension = has_dim ? dimension - kDimensions.begin() : static_cast<int64_t>(is_array),
              .cache_bits = from_end(2) & 0xffff,
              .unorm = !arguments[arguments.size() - 4].is_imm() || from_end(4) != 0,
              .a16 = (from_end(1) & 1) != 0,
              .g16 = (from_end(1) & 2) != 0 && function.subtarget().has_feature("g16"),
              .d16 = instr.opcode.ends_with("_D16"),
              .tfe = (from_end(3) & 1) != 0,
              .lwe = (from_end(3) & 2) != 0,
              .has_result = instr.results != 0};
  std::ranges::copy_if(arguments, std::back_inserter(image.registers), is_named);
  image.dmask = image.is("ATOMIC") ? (1 << function.bits(arguments[0]) / 32) - 1
                                   : arguments[image.is("STORE") ? 1 : 0].value;
  return image_operation(function, image);
}

bool is_matrix(std::string_view kind) {
  return kind == "MFMA" || kind == "SMFMAC" || kind == "WMMA" || kind == "SWMMAC";
}

// Settings and sources are in the intrinsic's order. A setting that is 0 is as good as none.
Operation matrix_operation(std::string_view name, std::span<const int64_t> settings,
                           std::span<const Operand> sources) {
  Operation operation{.shape = hash_text(name), .reads_other_lanes = true};
  for (size_t place = 0; place < settings.size(); ++place) {
    if (settings[place] != 0) operation.shape = mix(mix(operation.shape, place), std::abs(settings[place]));
  }
  for (const Operand& source : sources) operation.sources.push_back({source});
  return operation;
}

Operation generic_matrix(const Words& words, std::span<const Operand> arguments) {
  std::string name;
  std::vector<int64_t> settings;
  std::vector<Operand> sources;
  for (const std::string& word : words) name += word;
  for (const Operand& argument : arguments) {
    if (argument.is_imm()) {
      settings.push_back(argument.value);
    } else {
      sources.push_back(argument);
    }
  }
  return matrix_operation(name, settings, sources);
}

std::optional<Operation> selected_matrix(const Instr& instr) {
  constexpr int64_t kPlain = 8, kSigned = 1, kHighHalf = 4;
  // What follows in small letters is the encoding.
  const std::string_view stem = instr.opcode.substr(0, instr.opcode.find_first_of("emtvw"));
  std::string name;
  for (const std::string& word : words_of(stem.substr(2))) name += word;
  const bool has_signs = name.find("IU") != std::string::npos;
  std::vector<int64_t> settings;
  for (int index = instr.results; index < instr.explicit_count; ++index) {
    const std::string_view key = instr.info->operands[index].name.view();
    const int64_t value = instr.operands[index].value;
    if (!instr.operands[index].is_imm()) continue;
    const int64_t meant = key == "src2_modifiers" ? (has_signs ? 0 : kHighHalf) : has_signs ? kSigned : 0;
    if (key == "cbsz" || key == "abid" || key == "blgp" || key == "clamp") {
      settings.push_back(value);
    } else if (key.ends_with("_modifiers") && (value & ~meant) == kPlain) {
      if (meant != 0) settings.push_back((value & meant) != 0 ? 1 : 0);
    } else if (value != 0 || key.starts_with("src")) {
      return std::nullopt;
    }
  }
  std::vector<Operand> sources;
  for (const std::string_view key : {"src0", "src1", "srcTiedDef", "src2", "idx"}) {
    if (const int index = instr.info->operand_index(key); index >= 0)
      sources.push_back(instr.operands[index]);
  }
  return matrix_operation(name, settings, sources);
}

}  // namespace

std::optional<Operation> find_operation(const Function& function, const Instr& instr) {
  if (instr.info == nullptr) return std::nullopt;
  if (instr.is(kNamedOperands) && instr.explicit_count == instr.info->operands.size()) {
    if (traits_of(instr).encoding == Encoding::kMimg) return selected_image(function, instr);
    const std::string_view rest = instr.opcode.substr(2);
    const bool is_scaled = rest.find("_SCALE") != std::string_view::npos;
    if (is_matrix(rest.substr(0, rest.find('_'))) && !is_scaled) return selected_matrix(instr);
  }
  if (instr.results >= instr.explicit_count || instr.operands[instr.results].kind != Operand::kIntrinsic)
    return std::nullopt;
  const std::string_view name = function.text(instr.operands[instr.results].name);
  if (!name.starts_with(kIntrinsicStart)) return std::nullopt;
  const Words words = words_of(name.substr(kIntrinsicStart.size()));
  const std::span<const Operand> arguments = instr.explicit_operands().subspan(instr.results + 1);
  if (is_matrix(words[0])) return generic_matrix(words, arguments);
  // Before legalization its operands are others.
  const bool is_image = instr.opcode.starts_with("G_AMDGPU_INTRIN_IMAGE");
  return is_image ? generic_image(function, instr, words, arguments) : std::nullopt;
}

}  // namespace remir::gcn
