#include "targets/mc/ir_types.h"

#include <fmt/core.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "engine/base/diagnostic.h"
#include "engine/base/text.h"
#include "engine/mir/target_hooks.h"
#include "targets/gcn/gcn.h"
#include "targets/r600/r600.h"

namespace remir::mc {
namespace {

constexpr int kMostDepth = 64;
constexpr uint64_t kMostBytes = uint64_t{1} << 40;
constexpr uint64_t kWidestInteger = 1U << 16;
constexpr uint64_t kStructPreference = 8;
constexpr uint64_t kMostIntegerAlignment = 8;

// Such a type is aligned to its size, rounded up to a power of two.
IrType aligned_by_size(IrType type, uint64_t most_alignment = kMostBytes) {
  const uint64_t bytes = (type.bits + 7) / 8;
  type.alignment = type.preferred_alignment = std::min(std::bit_ceil(bytes), most_alignment);
  type.size = llvm::alignTo(bytes, type.alignment);
  return type;
}

}  // namespace

uint64_t IrType::start_of(uint64_t index) const {
  if (kind == kStruct) return 8 * member_starts[index];
  return index * (kind == kVector ? members[0]->bits : 8 * members[0]->size);
}

void IrTypes::fail(std::string_view where, std::string_view reason) const {
  throw InputError(file_, where.substr(0, 1), fmt::format("cannot encode this global: {}", reason));
}

void IrTypes::expect(IrCursor& cursor, std::string_view piece) const {
  if (!cursor.take(piece)) fail(cursor.rest(), fmt::format("expected '{}'", piece));
}

void IrTypes::check_depth(IrCursor& cursor, int depth) const {
  if (depth > kMostDepth) fail(cursor.rest(), fmt::format("it nests more than {} deep", kMostDepth));
}

const IrType& IrTypes::read(IrCursor& cursor, int depth) {
  check_depth(cursor, depth);
  if (cursor.take("%")) return read_named(cursor, depth);
  if (cursor.take("<{")) return types_.emplace_back(read_struct(cursor, true, depth));
  if (cursor.take("{")) return types_.emplace_back(read_struct(cursor, false, depth));
  if (cursor.take("<")) return types_.emplace_back(read_sequence(cursor, IrType::kVector, depth));
  if (cursor.take("[")) return types_.emplace_back(read_sequence(cursor, IrType::kArray, depth));
  return read_scalar(cursor);
}

const IrType& IrTypes::read_named(IrCursor& cursor, int depth) {
  const std::string_view written = cursor.word();
  const std::string name = global_name(written);
  if (const auto known = named_.find(name); known != named_.end()) return *known->second;
  IrCursor definition(symbols_.type_named(name));
  if (definition.rest().empty()) fail(written, fmt::format("there is no type %{}", written));
  const IrType& type = read(definition, depth + 1);
  named_.emplace(name, &type);
  return type;
}

const IrType& IrTypes::read_scalar(IrCursor& cursor) {
  const std::string_view word = cursor.word();
  uint64_t address_space = 0;
  if (word == "ptr" && cursor.take("addrspace(")) {
    address_space = parse_number<uint32_t>(cursor.word()).value_or(0);
    expect(cursor, ")");
  }
  const IrType*& known = scalars_[address_space == 0 ? std::string(word) : std::to_string(address_space)];
  if (known != nullptr) return *known;
  const uint64_t width = word.starts_with('i') ? parse_number<uint32_t>(word.substr(1)).value_or(0) : 0;
  std::optional<IrType> type;
  if (width > 0 && width <= kWidestInteger) type = aligned_by_size({.bits = width}, kMostIntegerAlignment);
  if (word == "half") type = aligned_by_size({IrType::kHalf, 16});
  if (word == "bfloat") type = aligned_by_size({IrType::kBrainFloat, 16});
  if (word == "float") type = aligned_by_size({IrType::kFloat, 32});
  if (word == "double") type = aligned_by_size({IrType::kDouble, 64});
  if (word == "ptr") {
    const Target& target = is_r600_ ? r600::target() : gcn::target();
    type = aligned_by_size({.kind = IrType::kPointer,
                            .bits = target.hooks.pointer_bits({.target = &target}, address_space),
                            .address_space = address_space});
  }
  if (!type) fail(word, fmt::format("the type '{}' has no layout here", word));
  known = &types_.emplace_back(*type);
  return *known;
}

IrType IrTypes::read_sequence(IrCursor& cursor, IrType::Kind kind, int depth) {
  const std::string_view written = cursor.word();
  const std::optional<uint64_t> count = parse_number<uint64_t>(written);
  if (!count) fail(written, "expected the number of elements");
  expect(cursor, "x");
  const IrType& element = read(cursor, depth + 1);
  expect(cursor, kind == IrType::kVector ? ">" : "]");
  if (element.size != 0 && *count > kMostBytes / element.size) fail(written, "it is too large");
  IrType type{.kind = kind, .count = *count, .members = {&element}};
  type.bits = type.start_of(*count);
  if (kind == IrType::kVector) return aligned_by_size(type);
  type.size = type.bits / 8;
  type.alignment = element.alignment;
  type.preferred_alignment = element.preferred_alignment;
  return type;
}

IrType IrTypes::read_struct(IrCursor& cursor, bool is_packed, int depth) {
  IrType type{.kind = IrType::kStruct};
  while (!cursor.take(is_packed ? "}>" : "}")) {
    if (type.count++ != 0) expect(cursor, ",");
    const IrType& member = *type.members.emplace_back(&read(cursor, depth + 1));
    const uint64_t alignment = is_packed ? 1 : member.alignment;
    type.size = type.member_starts.emplace_back(llvm::alignTo(type.size, alignment)) + member.size;
    type.alignment = std::max(type.alignment, alignment);
    if (type.size > kMostBytes) fail(cursor.rest(), "it is too large");
  }
  type.size = llvm::alignTo(type.size, type.alignment);
  type.bits = 8 * type.size;
  type.preferred_alignment = std::max(type.alignment, kStructPreference);
  return type;
}

}  // namespace remir::mc
