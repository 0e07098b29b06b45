#include <algorithm>
#include <optional>
#include <utility>

#include "dsl/prove/symbolic/calls.h"
#include "dsl/prove/symbolic/side.h"

// The opcodes that only move bits, and so have no meaning of their own.
namespace remir::prove {

// No table gives these types. An open result has 16 to 128 bits or is a lane mask, and an open source is like
// the result or fills its registers.
void Side::guess_types(Line& line) {
  for (int index = 0; index < s_.operand_count(line); ++index) {
    Datum& datum = s_.operand(line, index);
    if (datum.types == nullptr || datum.is_type_stated || !s_.is_kind(datum, Datum::kRegister)) continue;
    const RegisterType result =
        index < s_.results(line) || s_.results(line) == 0 ? RegisterType() : s_.type(s_.operand(line, 0));
    s_.keep_types(datum, [&](const RegisterType& type) {
      if (type.bits == 1) return index != 0 && type.is_lane_mask;
      if (type.bits > 128) return false;
      return index < s_.results(line) ? type.bits >= 16 : type.bits % 32 == 0 || type.text == result.text;
    });
    s_.doubt("it fails for a type that the rule leaves open, and that the opcode may not take");
  }
}

void Side::check_types(Line& line) {
  const std::string_view opcode = s_.layout(line).name.view();
  const std::string_view letters = type_letters(opcode);
  Datum* first = s_.results(line) > 0 ? &s_.operand(line, 0) : nullptr;
  if (letters.empty()) guess_types(line);
  if (first == nullptr || letters.size() < 2 || (letters == "ab" && opcode != "G_BITCAST")) return;
  const bool is_access = letters.starts_with("ap") && opcode != "G_PTRTOINT";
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

// A truth value, or a value of each lane, gives each lane its bit. Any other register holds a mask already.
void Side::copy_to_mask(Datum& to, Datum& from) {
  const Term converts =
      s_.is_lane_mask(from) || s_.size(from) == 1 ? g_.truth(!s_.is_lane_mask(from)) : s_.per_lane(from);
  if (s_.settled(g_.choose(converts, g_.integer(1), g_.integer(0)))->constant.low() != 0)
    return write_lane_bit(to, g_.apply("bit", {read(from, 0, 1), g_.integer(0)}));
  s_.keep_storage(from, s_.lanes());
  write_lane_bit(to, lane_bit(from));
  contents_.at(&Scene::identity(to)).pieces = {read(from, 0, s_.lanes())};
}

// As add_copy in engine/emulate/moves.h.
void Side::copy(Line& line) {
  Datum& to = s_.operand(line, 0);
  Datum& from = s_.operand(line, 1);
  if (from.number != nullptr || (from.kinds & Datum::kRegister) == 0) {
    if (s_.is_lane_mask(to)) return write_lane_bit(to, lane_bit(from));
    return write(to, read_all(from, 0, s_.size(to)));
  }
  if (!line.is_draft && s_.size(to) <= 64 && s_.ask_type(to, &RegisterType::is_generic).is_generic()) {
    const unsigned bits = s_.size(to);
    s_.keep_types(from, [&](const RegisterType& type) { return !type.is_generic() || type.bits == bits; });
  }
  if (s_.is_lane_mask(to)) return copy_to_mask(to, from);
  const unsigned bits = s_.size(to);
  if (s_.is_lane_mask(from)) {
    if (bits != 1) s_.keep_storage(to, s_.lanes());
    return write(to, {bits == 1 ? g_.extract(lane_bit(from), 0, 1) : read(from, 0, s_.lanes())});
  }
  const bool is_condition_code = s_.size(from) == 1 && from.reg != 0;
  if (is_condition_code && bits == 64 && s_.is_kind(to, Datum::kVirtual)) {
    if (s_.lanes() != bits) throw Undecided("a lane mask is wider than the wave");
    return write_lane_bit(to, g_.equal(read(from, 0, 1), g_.integer(1)));
  }
  if (is_condition_code) return write(to, {read(from, 0, 1)});
  if (bits == 1 && to.reg != 0) {
    if (s_.size(from) > 64) throw PathEnds();
    return write(to, {g_.extract(g_.apply("ne", {read(from, 0, s_.size(from)), g_.integer(0)}), 0, 1)});
  }
  s_.keep_storage(from, s_.storage(to));
  if (const unsigned given = s_.size(from); &line == &s_.root() && given < bits) {
    std::vector<Term> pieces = read_all(from, 0, given);
    pieces.push_back(choice(line, bits - given));
    return write(to, std::move(pieces));
  }
  // The bits above a narrow value go along, since the machine copies whole registers.
  write(to, read_all(from, 0, s_.storage(to)), true);
}

void Side::move_field(Line& line) {
  const bool inserts = s_.layout(line).name == "G_INSERT";
  Datum& whole = s_.operand(line, 1);
  Datum& field = s_.operand(line, inserts ? 2 : 0);
  const Term offset = g_.apply("signed", {read(s_.operand(line, inserts ? 3 : 2), 0, 64)});
  s_.assumptions.add(g_.apply("ge", {offset, g_.integer(0)}));
  s_.assumptions.add(g_.apply("le", {offset, g_.integer(Int128{s_.size(whole)} - s_.size(field))}));
  const std::optional<unsigned> start = s_.one_of(offset, s_.catalog.subreg_offsets);
  if (!start) throw Undecided("a field does not start where a subregister does");
  const unsigned low = *start;
  const unsigned end = low + s_.size(field);
  if (!inserts) return write(field, read_all(whole, low, s_.size(field)));
  std::vector<Term> pieces = read_all(whole, 0, low);
  for (const Term piece : read_all(field, 0, s_.size(field))) pieces.push_back(piece);
  for (const Term piece : read_all(whole, end, s_.size(whole) - end)) pieces.push_back(piece);
  write(s_.operand(line, 0), std::move(pieces));
}

void Side::sequence(Line& line) {
  Datum& result = s_.operand(line, 0);
  std::vector<std::pair<unsigned, Datum*>> inputs = line.pieces;
  const auto sized = [&](int index, int where) {
    const SubRegInfo* part = subreg_named(s_.description(), Name(s_.operand(line, where).word));
    if (part == nullptr) throw PathEnds();
    Datum* input = &s_.operand(line, index);
    if (input->number != nullptr) {
      input = &s_.new_number(input->number);
      input->bits = part->bits;
    }
    s_.keep_storage(*input, part->bits);
    return std::pair<unsigned, Datum*>(part->offset, input);
  };
  const bool is_insertion = s_.layout(line).name == "INSERT_SUBREG";
  if (is_insertion) inputs.push_back(sized(2, 3));
  if (!is_insertion && line.count > 0 && line.count % 2 == 0) throw PathEnds();
  for (int index = 1; !is_insertion && index + 1 < line.count; index += 2)
    inputs.push_back(sized(index, index + 1));
  std::ranges::sort(inputs, {}, &decltype(inputs)::value_type::first);
  const unsigned bits = s_.storage(result);
  std::vector<Term> pieces;
  unsigned end = 0;
  const auto fill_to = [&](unsigned offset) {
    if (offset < end) throw Undecided("two inputs of a REG_SEQUENCE overlap");
    while (end < offset) {
      const unsigned width = std::min(offset - end, 128U);
      pieces.push_back(is_insertion ? read(s_.operand(line, 1), end, width)
                                    : g_.variable(line.name + " rest " + std::to_string(end), width));
      end += width;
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
  } else if (is("G_EXTRACT", "G_INSERT")) {
    move_field(line);
  } else if (is("IMPLICIT_DEF", "G_IMPLICIT_DEF")) {
    const unsigned bits = s_.storage(s_.operand(line, 0));
    const unsigned step = bits == 32 ? 16 : 32;
    std::vector<Term> pieces;
    for (unsigned done = 0; done < bits; done += step)
      pieces.push_back(&line == &s_.root() ? g_.undefined() : choice(line, step));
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
