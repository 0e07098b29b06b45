#include <algorithm>
#include <bit>
#include <utility>

#include "dsl/prove/calls.h"
#include "dsl/prove/side.h"

// The opcodes that only move bits, and so have no meaning of their own.
namespace remir::prove {

// No table gives these types. An open result is a scalar or a lane mask, and an open source is like the
// result if it has a register of that size, or else fills its own.
void Side::guess_types(Line& line) {
  Datum& first = s_.operand(line, 0);
  for (int index = 0; index < s_.operand_count(line); ++index) {
    Datum& datum = s_.operand(line, index);
    if (datum.types == nullptr || datum.is_type_stated || !s_.is_kind(datum, Datum::kRegister)) continue;
    const RegisterType result = index < s_.results(line) ? RegisterType() : s_.type(first);
    const bool is_scalar = result.is_generic() && result.elements == 1 && result.bits >= 16;
    s_.keep_types(datum, [&](const RegisterType& type) {
      if (type.bits == 1) return index != 0 && type.is_lane_mask;
      if (type.address_space >= 0) return type.text == result.text;
      if (type.bits > 64) return true;
      if (index < s_.results(line)) return index == 0 && type.bits >= 16;
      return is_scalar && s_.storage(type) == s_.storage(result) ? type.text == result.text
                                                                 : type.elements == 1 && type.bits >= 32;
    });
    s_.doubt("it fails for a type that the rule leaves open, and that the opcode may not take");
  }
}

void Side::check_types(Line& line) {
  const std::string_view opcode = s_.layout(line).name.view();
  const std::string_view letters = type_letters(opcode);
  Datum* first = s_.results(line) > 0 ? &s_.operand(line, 0) : nullptr;
  if (letters.empty() && first != nullptr) guess_types(line);
  if (first == nullptr || letters.size() < 2 || (letters == "ab" && opcode != "G_BITCAST")) return;
  const bool is_access = letters == "ap" && opcode != "G_PTRTOINT";
  for (int index = 1; index < s_.operand_count(line) && !is_access; ++index) {
    const char letter = letters[std::min<size_t>(index, letters.size() - 1)];
    if (letter == letters[0] || letter == '-' || letter == 'c') continue;
    const RegisterType result = s_.type(*first);
    s_.keep_types(s_.operand(line, index), [&](const RegisterType& source) {
      return letter == 'n' && opcode.ends_with("ELT") ? source.elements == 1
                                                      : are_related(opcode, result, source);
    });
  }
}

void Side::copy(Line& line) {
  Datum& to = s_.operand(line, 0);
  Datum& from = s_.operand(line, 1);
  if (from.number != nullptr || (from.kinds & Datum::kRegister) == 0) {
    if (s_.is_lane_mask(to)) return write_lane_bit(to, lane_bit(from));
    return write(to, read_all(from, 0, s_.size(to)));
  }
  const bool from_mask = s_.is_lane_mask(from);
  const bool is_typed = s_.ask_type(to, &RegisterType::is_generic).is_generic();
  if (!line.is_draft && is_typed) {
    const unsigned bits = s_.size(to);
    s_.keep_types(from, [&](const RegisterType& type) { return !type.is_generic() || type.bits == bits; });
  }
  if (from_mask != s_.is_lane_mask(to))
    s_.doubt("a COPY between a lane mask and another register may convert it or not");
  const bool from_truth = !from_mask && s_.size(from) == 1;
  if (s_.is_lane_mask(to)) {
    const bool converts =
        from_truth || (!from_mask && s_.ask_type(from, &RegisterType::is_generic).is_generic());
    if (!converts) s_.keep_storage(from, s_.lanes());
    return write_lane_bit(to, converts ? g_.apply("bit", {read(from, 0, 1), g_.integer(0)}) : lane_bit(from));
  }
  const unsigned bits = s_.size(to);
  if (from_mask) {
    if (bits != 1) s_.keep_storage(to, s_.lanes());
    return write(to, {bits == 1 ? g_.extract(lane_bit(from), 0, 1) : read(from, 0, s_.lanes())});
  }
  if (from_truth && from.reg != 0) return write(to, {read(from, 0, 1)});
  if (bits == 1 && to.reg != 0) {
    s_.doubt("a copy to a one-bit register tests the whole source");
    return write(
        to,
        {g_.extract(g_.apply("ne", {read(from, 0, std::min(s_.size(from), 128U)), g_.integer(0)}), 0, 1)});
  }
  s_.keep_storage(from, s_.storage(to));
  const unsigned given = role_ == kBefore ? std::min(s_.size(from), bits) : bits;
  std::vector<Term> pieces = read_all(from, 0, given);
  if (given < bits) pieces.push_back(choice(line, bits - given));
  write(to, std::move(pieces));
}

void Side::sequence(Line& line) {
  Datum& result = s_.operand(line, 0);
  std::vector<std::pair<unsigned, Datum*>> inputs = line.pieces;
  const auto sized = [&](int index, int where) {
    const SubRegInfo* part = subreg_named(s_, s_.operand(line, where).word);
    if (part == nullptr) throw PathEnds();
    if (s_.operand(line, index).number == nullptr) s_.keep_storage(s_.operand(line, index), part->bits);
    return std::pair<unsigned, Datum*>(part->offset, &s_.operand(line, index));
  };
  const bool is_insertion = s_.layout(line).name == "INSERT_SUBREG";
  if (is_insertion) inputs.push_back(sized(2, 3));
  for (int index = 1; !is_insertion && index + 1 < line.count; index += 2)
    inputs.push_back(sized(index, index + 1));
  std::ranges::sort(inputs, {}, &decltype(inputs)::value_type::first);
  const unsigned bits = s_.storage(result);
  std::vector<Term> pieces;
  unsigned end = 0;
  const auto fill_to = [&](unsigned offset) {
    if (offset < end) throw Undecided("two inputs of a REG_SEQUENCE overlap");
    for (; end < offset; end += 16) {
      Datum& base = is_insertion ? s_.operand(line, 1) : result;
      pieces.push_back(is_insertion ? read(base, end, 16)
                                    : g_.variable(line.name + " rest " + std::to_string(end), 16));
    }
  };
  for (const auto& [offset, datum] : inputs) {
    const unsigned width = s_.storage(*datum);
    if (offset + width > bits) throw PathEnds();
    fill_to(offset);
    for (const Term piece : read_all(*datum, 0, width)) pieces.push_back(piece);
    end += width;
  }
  fill_to(bits);
  write(result, std::move(pieces));
}

bool Side::run_move(Line& line) {
  const std::string_view opcode = s_.layout(line).name.view();
  const auto is = [&](auto... names) { return ((opcode == names) || ...); };
  if (is("COPY", "G_BITCAST", "G_FREEZE", "G_CONSTANT_FOLD_BARRIER")) {
    copy(line);
  } else if (is("REG_SEQUENCE", "INSERT_SUBREG")) {
    sequence(line);
  } else if (is("IMPLICIT_DEF", "G_IMPLICIT_DEF")) {
    const unsigned bits = s_.storage(s_.operand(line, 0));
    std::vector<Term> pieces;
    for (unsigned done = 0; done < bits; done += 32)
      pieces.push_back(&line == &s_.root() ? g_.undefined() : choice(line, 32));
    write(s_.operand(line, 0), std::move(pieces));
  } else if (is("G_MERGE_VALUES", "G_BUILD_VECTOR", "G_BUILD_VECTOR_TRUNC", "G_CONCAT_VECTORS")) {
    const RegisterType type = s_.type(s_.operand(line, 0));
    const unsigned count = s_.operand_count(line) - 1;
    const bool builds = opcode.starts_with("G_BUILD");
    if (count < 2 || type.bits % count != 0 || (builds && type.elements != count)) throw PathEnds();
    std::vector<Term> pieces;
    for (int index = 1; std::cmp_less_equal(index, count); ++index) {
      s_.keep_types(s_.operand(line, index), [&](const RegisterType& part) {
        return opcode.ends_with("TRUNC") ? part.bits > type.bits / count : part.bits == type.bits / count;
      });
      for (const Term piece : read_all(s_.operand(line, index), 0, type.bits / count))
        pieces.push_back(piece);
    }
    write(s_.operand(line, 0), std::move(pieces));
  } else if (is("G_UNMERGE_VALUES")) {
    const int count = s_.results(line);
    const unsigned bits = s_.size(s_.operand(line, 0));
    s_.keep_types(s_.operand(line, count),
                  [&](const RegisterType& whole) { return count > 1 && whole.bits == bits * count; });
    for (int index = 0; index < count; ++index)
      write(s_.operand(line, index), read_all(s_.operand(line, count), index * bits, bits));
  } else {
    return false;
  }
  return true;
}

}  // namespace remir::prove
