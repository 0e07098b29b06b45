#include "engine/mir/memory_operand.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/mir/function_state.h"
#include "engine/mir/scanner.h"

namespace remir {
namespace {

// `HEAD SIZE from POINTER + OFFSET, EXTRAS`
struct Parts {
  MemOperand access;
  std::string_view head;
  std::string_view pointer;  // with the word before it
  int64_t offset = 0;
  uint64_t base_alignment = 0;
  std::string_view extras;
};

// Takes the text up to a separator that is outside strings and brackets.
std::string_view take_item(std::string_view& rest, char separator) {
  size_t size = 0;
  bool is_quoted = false;
  for (int depth = 0; size < rest.size(); ++size) {
    if (rest[size] > ',' && rest[size] < '{') continue;
    const char letter = rest[size] == '\t' ? ' ' : rest[size];
    if (letter == '"') is_quoted = !is_quoted;
    if (is_quoted) continue;
    if (letter == separator && depth == 0) break;
    depth += (letter == '(' || letter == '{' ? 1 : 0) - (letter == ')' || letter == '}' ? 1 : 0);
  }
  const std::string_view item = trim(rest.substr(0, size));
  rest = trim(rest.substr(std::min(size + 1, rest.size())));
  return item;
}

uint8_t flag_named(std::string_view word) {
  if (word == "load") return MemOperand::kLoad;
  if (word == "store") return MemOperand::kStore;
  if (word == "volatile") return MemOperand::kVolatile;
  if (word == "invariant") return MemOperand::kInvariant;
  if (word == "non-temporal") return MemOperand::kNonTemporal;
  const bool is_ordering = word == "unordered" || word == "monotonic" || word == "acquire" ||
                           word == "release" || word == "acq_rel" || word == "seq_cst";
  return is_ordering ? MemOperand::kAtomic : 0;
}

uint64_t alignment_at(uint64_t base, uint64_t offset) {
  return offset == 0 ? base : std::min(base, offset & -offset);
}

// Reads up to and with the size, and leaves the rest.
void read_head(Function& function, std::string_view& rest, Parts& parts) {
  const char* start = rest.data();
  while (!rest.empty() && rest[0] != '(' && !is_digit(rest[0]) && !rest.starts_with("unknown-size")) {
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word_letter));
    const uint8_t flag = flag_named(word);
    parts.access.flags |= flag;
    if (flag != 0) {
      rest = trim(rest.substr(word.size()));
    } else {
      take_item(rest, ' ');
    }
  }
  parts.head = trim({start, rest.begin()});
  if ((parts.access.flags & (MemOperand::kLoad | MemOperand::kStore)) == 0 || rest.empty()) {
    throw InputError(function.file(), parts.access.text,
                     "expected 'load' or 'store' and a size in this memory operand");
  }
  if (rest[0] == '(') {
    parts.access.bits = function.type_named(trim(take_until(rest, ')').substr(1))).bits();
  } else {
    parts.access.bits = parse_number<uint32_t>(take_item(rest, ' ')).value_or(0) * uint64_t{8};
  }
}

Parts split(Function& function, std::string_view text) {
  Parts parts{.access = {.text = text}, .extras = text};
  std::string_view rest = take_item(parts.extras, ',');
  read_head(function, rest, parts);

  parts.pointer = rest = trim(rest);
  const size_t sign = rest.find_last_not_of("0123456789 \t");
  const bool has_sign = sign != std::string_view::npos && sign > 0 &&
                        (rest[sign] == '+' || (rest[sign] == '-' && is_blank(rest[sign - 1])));
  if (const auto offset = has_sign ? parse_number<int64_t>(trim(rest.substr(sign + 1))) : std::nullopt) {
    parts.offset = rest[sign] == '-' ? -*offset : *offset;
    parts.pointer = trim(rest.substr(0, sign));
  }

  parts.base_alignment = std::bit_ceil((parts.access.bits + 7) / 8);
  for (std::string_view extras = parts.extras; !extras.empty();) {
    std::string_view value = take_item(extras, ',');
    const std::string_view key = take_item(value, ' ');
    if (key != "align" && key != "basealign" && key != "addrspace") continue;
    const auto number = parse_number<uint64_t>(value);
    if (!number) throw InputError(function.file(), key, fmt::format("expected a number after '{}'", key));
    if (key == "addrspace") {
      parts.access.address_space = *number;
    } else {
      parts.base_alignment = std::max<uint64_t>(*number, 1);
    }
  }
  parts.access.alignment = alignment_at(parts.base_alignment, parts.offset);
  return parts;
}

// The items of the first that all have.
std::vector<std::string_view> shared_items(const std::vector<Parts>& all, std::string_view Parts::* list,
                                           char separator) {
  const auto items_of = [&](const Parts& parts) {
    std::vector<std::string_view> items;
    for (std::string_view rest = parts.*list; !rest.empty();) items.push_back(take_item(rest, separator));
    return items;
  };
  std::vector<std::string_view> shared = items_of(all[0]);
  for (const Parts& parts : all) {
    const std::vector<std::string_view> own = items_of(parts);
    std::erase_if(shared, [&](std::string_view item) { return std::ranges::count(own, item) == 0; });
  }
  return shared;
}

}  // namespace

MemOperand read_memory_operand(Function& function, std::string_view text) {
  return split(function, text).access;
}

std::optional<MemOperand> merge_memory(Function& function, std::span<const MemOperand> accesses) {
  std::vector<Parts> all;
  for (const MemOperand& access : accesses) all.push_back(split(function, access.text));
  if (all.empty()) return std::nullopt;
  std::ranges::sort(all, {}, &Parts::offset);
  const Parts& first = all[0];
  uint64_t bits = 0, alignment = first.access.alignment;
  bool is_one_run = !first.pointer.empty() && !first.pointer.ends_with("unknown-address");
  for (const Parts& parts : all) {
    const uint8_t other_flags = parts.access.flags ^ first.access.flags;
    if (parts.access.bits == 0 || parts.access.address_space != first.access.address_space ||
        (other_flags & (MemOperand::kLoad | MemOperand::kStore)) != 0)
      return std::nullopt;
    is_one_run &= parts.pointer == first.pointer && std::cmp_equal(parts.offset - first.offset, bits / 8);
    bits += parts.access.bits;
    alignment = std::min(alignment, parts.access.alignment);
  }
  std::string text;
  for (const std::string_view word : shared_items(all, &Parts::head, ' ')) text += fmt::format("{} ", word);
  text += fmt::format("(s{})", bits);
  if (is_one_run)
    text += fmt::format(" {} {} {}", first.pointer, first.offset < 0 ? '-' : '+', std::abs(first.offset));
  text += fmt::format(", align {}", is_one_run ? first.base_alignment : alignment);
  for (const std::string_view item : shared_items(all, &Parts::extras, ',')) {
    if (item.starts_with("addrspace") || item.starts_with("!noalias") || item.starts_with("!alias.scope"))
      text += fmt::format(", {}", item);
  }
  return slice_memory(function, {.flags = first.access.flags, .text = function.state().keep(text)}, 0,
                      bits / 8);
}

std::optional<int64_t> stack_object_named(Function& function, const MemOperand& access) {
  constexpr std::string_view kPrefix = " %stack.";
  if (access.text.find(kPrefix) == std::string_view::npos) return std::nullopt;
  std::string_view pointer = split(function, access.text).pointer;
  pointer.remove_prefix(std::min(pointer.find(' '), pointer.size()));
  if (!pointer.starts_with(kPrefix)) return std::nullopt;
  pointer.remove_prefix(kPrefix.size());
  return parse_number<int64_t>(take_until(pointer, '.'));
}

MemOperand slice_memory(Function& function, const MemOperand& whole, uint64_t offset, uint64_t bytes) {
  const Parts parts = split(function, whole.text);
  const uint64_t total = parts.offset + offset;
  const uint64_t alignment = alignment_at(parts.base_alignment, total);
  std::string text = fmt::format("{} (s{})", parts.head, bytes * 8);
  if (!parts.pointer.empty()) {
    text += fmt::format(" {}", parts.pointer);
  } else if (total != 0) {
    const bool loads = (whole.flags & MemOperand::kLoad) != 0,
               stores = (whole.flags & MemOperand::kStore) != 0;
    text += fmt::format(" {} unknown-address", loads && stores ? "on" : loads ? "from" : "into");
  }
  const bool is_negative = static_cast<int64_t>(total) < 0;
  if (total != 0) text += fmt::format(" {} {}", is_negative ? '-' : '+', is_negative ? -total : total);
  if (alignment != bytes) text += fmt::format(", align {}", alignment);
  if (alignment != parts.base_alignment && !parts.pointer.empty())
    text += fmt::format(", basealign {}", parts.base_alignment);
  for (std::string_view extras = parts.extras; !extras.empty();) {
    // A range holds for the whole value only.
    const std::string_view item = take_item(extras, ',');
    if (!item.starts_with("align") && !item.starts_with("basealign") && !item.starts_with("!range"))
      text += fmt::format(", {}", item);
  }
  return read_memory_operand(function, function.state().keep(text));
}

}  // namespace remir
