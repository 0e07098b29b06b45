#include "engine/mir/instr_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "engine/mir/keywords.h"
#include "engine/mir/limits.h"
#include "engine/mir/memory_operand.h"
#include "engine/mir/opaque.h"

namespace remir {
namespace {

bool is_implicit(const Operand& operand) { return operand.has(Operand::kImplicit); }

void move_implicit_operands_last(Instr& instr) {
  const std::vector<Operand> all(instr.operands.begin(), instr.operands.end());
  const auto rest = std::ranges::copy_if(all, instr.operands.begin(), std::not_fn(is_implicit)).out;
  std::ranges::copy_if(all, rest, is_implicit);
  count_operands(instr);
}

// llc holds some unsigned fields sign-extended, and so prints an offset of 40000 as -25536.
void undo_sign_extension(Instr& instr) {
  const Table<OperandInfo>& fields = instr.info->operands;
  for (size_t index = 0; index < fields.size(); ++index) {
    Operand& operand = instr.operands[index];
    if (operand.value >= 0 || !operand.is_imm() || fields[index].kind != OperandKind::kImmediate) continue;
    const Attribute* extended = find_attribute(instr.info->attributes, "sign_extended");
    if (extended != nullptr && extended->word == fields[index].name.view() &&
        operand.value >= -1 - fields[index].max / 2)
      operand.value += fields[index].max + 1;
  }
}

// They count all the same.
void add_omitted_operands(Function::State& state, Instr& instr) {
  const Description& description = state.subtarget.description();
  for (const bool is_def : {true, false}) {
    for (const PhysRegId reg : (is_def ? instr.info->implicit_defs : instr.info->implicit_uses)) {
      const auto is_it = [&](const Operand& listed) {
        return listed.reg.id == reg && listed.is_def() == is_def;
      };
      const auto is_part = [&](const Operand& listed) {
        return listed.is_physical() && listed.is_def() == is_def && description.covers(reg, listed.reg.id);
      };
      const std::span<const Operand> listed = instr.implicit_operands();
      if (std::ranges::any_of(listed, is_it) || std::ranges::any_of(listed, is_part)) [[likely]]
        continue;
      std::vector<Operand> operands(instr.operands.begin(), instr.operands.end());
      operands.push_back(is_def ? Operand::def({reg}) : Operand::use({reg}));
      operands.back().flags |= Operand::kImplicit | Operand::kOmitted;
      instr.operands = state.arena.copy<Operand>(operands);
    }
  }
}

}  // namespace

uint32_t instr_flag_named(std::string_view word) { return flags_named(kInstrFlagWords, word); }

void InstrReader::count_operands_read(size_t count) {
  operands_read_ += count;
  if (operands_read_ > limits::kOperandsPerFunction)
    in_.too_many({in_.at, in_.at}, limits::kOperandsPerFunction, "operands");
}

Operand& InstrReader::add_operand() {
  if (operands_.size() == limits::kOperandsPerInstr) {
    in_.fail({in_.at, in_.at},
             fmt::format("an instruction may have at most {} operands", limits::kOperandsPerInstr));
  }
  return operands_.emplace_back();
}

void InstrReader::note_item(const char* start, Item::Role role) {
  in_.skip_space();
  if (!shapes_.line().empty())
    items_.push_back({{start, in_.at}, role, static_cast<uint16_t>(operands_.size() - 1)});
}

void InstrReader::read_results() {
  const char* start = in_.at;
  if (register_flags() == 0 && !at_register()) return;
  in_.at = start;
  do {
    in_.skip_space();
    start = in_.at;
    const uint16_t flags = register_flags();
    read_register(add_operand(), flags | Operand::kDef);
    note_item(start, Item::kResult);
  } while (in_.take(','));
  if (!in_.take('=')) in_.expected("'='");
  in_.skip_space();
}

void InstrReader::read_opcode(Instr& instr) {
  while (true) {
    if (*in_.at < 'A' || !is_word_letter(*in_.at)) in_.expected("an opcode");
    instr.opcode = in_.word();
    in_.skip_space();
    const uint32_t flag = instr.opcode[0] >= 'a' ? instr_flag_named(instr.opcode) : 0;
    if (flag == 0) return;
    instr.flags |= flag;
  }
}

// Such as `offset $rbp, -16`: one operand, though it has commas.
void InstrReader::read_frame_directive() {
  const char* start = in_.at;
  while (true) {
    in_.balanced(true);
    Scanner ahead = in_;
    if (!ahead.take(',')) break;
    ahead.skip_space();
    if (*ahead.at >= 'a' && *ahead.at <= 'z') break;
    in_.at = ahead.at;
  }
  add_operand() = {.kind = Operand::kOther, .name = function_.intern(in_.since(start))};
}

void InstrReader::read_annotation(Instr& instr) {
  const std::string_view word = in_.word();
  in_.skip_space();
  const std::string_view value = in_.balanced(true);
  if (value.empty()) in_.expected(fmt::format("a value after '{}'", word));
  if (word == "debug-location") {
    instr.debug_location = function_.intern(value);
  } else if (word == "debug-instr-number") {
    instr.debug_number = function_.intern(value);
  } else {
    annotations_ = {annotations_.empty() ? word.begin() : annotations_.begin(), value.end()};
  }
}

void InstrReader::read_operands(Instr& instr) {
  bool is_directive = instr.is(Common::kFrameDirective);
  const bool is_assembly = instr.is(Common::kInlineAsm);
  // llc takes a comma after the last operand too.
  while (!in_.at_operands_end()) {
    const char* start = in_.at;
    Item::Role role = Item::kOperand;
    if (std::exchange(is_directive, false)) {
      read_frame_directive();
    } else if (!(is_assembly && read_assembly_flags()) && !read_operand(add_operand())) {
      operands_.pop_back();
      role = Item::kAnnotation;
      read_annotation(instr);
    }
    note_item(start, role);
    if (in_.at_operands_end()) return;
    if (!in_.take(',')) in_.expected("',' before the next operand");
    in_.skip_space();
    if (in_.at == state_.file.text().end()) in_.expected("an operand");
  }
}

// What follows the operands.
void InstrReader::read_rest(Instr& instr) {
  if (!annotations_.empty()) instr.annotations = function_.intern(annotations_);
  if (in_.take("::")) {
    memory_.clear();
    do {
      in_.skip_space();
      if (*in_.at != '(') in_.expected("a memory operand in brackets");
      count_operands_read(1);
      memory_.push_back(read_memory_operand(function_, in_.brackets()));
      in_.skip_space();
    } while (in_.take(',') && (in_.skip_space(), !in_.at_line_end()));
    instr.memory = state_.arena.copy<MemOperand>(memory_);
  }
  count_operands_read(instr.operands.size());
}

void InstrReader::describe(Instr& instr, const OpcodeInfo* opcode) {
  if (opcode != nullptr && !met_unknown_name_ && has_layout_of(instr, *opcode)) {
    instr.info = opcode;
    if (!opcode->is(kCall)) add_omitted_operands(state_, instr);
    return undo_sign_extension(instr);
  }
  if (opaque_opcodes_.insert(instr.opcode).second) state_.opaque_instrs.push_back(&instr);
}

// Null if the line needs reading in full after all. Up to there, this does only what that will do again.
Instr* InstrReader::repeat(const LineShapes::Shape& shape) {
  Instr& instr = state_.instr_arena.make<Instr>();
  instr.operands = state_.arena.copy(shape.operands);
  instr.flags = shape.flags;
  instr.results = shape.results;
  instr.explicit_count = shape.explicit_count;
  bool has_negative = false;
  for (const LineShapes::Gap& gap : shape.gaps) {
    in_.at += gap.distance;
    if (gap.is_number) [[likely]] {
      if (!read_number(instr.operands[gap.operand], gap.reg_class)) return nullptr;
    } else if (gap.role == Item::kAnnotation) {
      read_annotation(instr);
      in_.skip_space();
    } else {
      const Operand& old = shape.operands[gap.operand];
      Operand& operand = instr.operands[gap.operand] = {};
      gap.role == Item::kResult ? read_register(operand, register_flags() | Operand::kDef)
                                : void(read_operand(operand));
      in_.skip_space();
      // These decide whether it has its opcode's operands.
      if (operand.kind != old.kind || met_unknown_name_ ||
          (is_implicit(operand) && !operand.is_virtual() && operand.reg != old.reg))
        return nullptr;
      has_negative |= operand.value < 0;
    }
    if (*in_.at != gap.next_letter) return nullptr;
  }
  in_.at = shapes_.line().end();
  read_rest(instr);
  instr.info = shape.info;
  instr.opcode = shape.info->name.view();
  instr.opaque_common = shape.info->common;
  if (has_negative) undo_sign_extension(instr);
  return &instr;
}

Instr& InstrReader::read_in_full() {
  Instr& instr = state_.instr_arena.make<Instr>();
  operands_.clear();
  items_.clear();
  read_results();
  read_opcode(instr);
  const OpcodeInfo* opcode = description_ != nullptr ? description_->find_opcode(instr.opcode) : nullptr;
  instr.opaque_common = opcode != nullptr ? opcode->common : common_opcode(instr.opcode);
  read_operands(instr);
  bool has_shape = in_.at == shapes_.line().end() && !instr.is(Common::kFrameDirective);
  instr.operands = state_.arena.copy<Operand>(operands_);
  read_rest(instr);
  count_operands(instr);
  // As llc does, except for inline assembly, whose operands come in groups.
  if (std::ranges::any_of(instr.explicit_operands(), is_implicit) && !instr.is(Common::kInlineAsm)) {
    move_implicit_operands_last(instr);
    has_shape = false;
  }
  if (description_ != nullptr) describe(instr, opcode);
  if (has_shape && instr.info != nullptr && instr.operands.size() == operands_.size())
    shapes_.add(function_, instr, items_);
  return instr;
}

Instr& InstrReader::read() {
  const char* start = in_.at;
  const auto restart = [&] {
    in_.at = start;
    annotations_ = {};
    met_unknown_name_ = met_block_ = false;
  };
  restart();
  const LineShapes::Shape* shape = shapes_.find(start, state_.subtarget);
  Instr* instr = shape != nullptr ? repeat(*shape) : nullptr;
  if (instr == nullptr) instr = (restart(), &read_in_full());
  instr->source = in_.since(start);
  instr->is_from_source = true;
  instr->is_debug = instr->is(Common::kDebugValue, Common::kDebugPhi);
  return *instr;
}

}  // namespace remir
