#include "engine/mir/instr_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "engine/mir/keywords.h"
#include "engine/mir/limits.h"
#include "engine/mir/memory_operand.h"
#include "engine/mir/opaque.h"

namespace remir {
namespace {

constexpr ptrdiff_t kLongestTail = SourceFile::kPadding;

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
    for (const PhysRegId reg :
         (is_def ? instr.info->implicit_defs : instr.info->implicit_uses)[state.subtarget.mode]) {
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

InstrReader::InstrReader(Function& function, Scanner& scanner)
    : function_(function),
      state_(function.state()),
      in_(scanner),
      operand_reader_(function, scanner),
      operands_(&state_.arena),
      memory_(&state_.arena) {
  operands_.resize(16);
}

void InstrReader::count_operands_read(size_t count) {
  operands_read_ += count;
  if (operands_read_ > limits::kOperandsPerFunction) {
    in_.fail({in_.at, in_.at},
             fmt::format("a function may have at most {} operands", limits::kOperandsPerFunction));
  }
}

void InstrReader::make_room() {
  if (operands_.size() == limits::kOperandsPerInstr) {
    in_.fail({in_.at, in_.at},
             fmt::format("an instruction may have at most {} operands", limits::kOperandsPerInstr));
  }
  operands_.resize(std::min(2 * count_, limits::kOperandsPerInstr));
}

// At the first implicit operand: takes the rest of the line if it has been read before.
bool InstrReader::repeat_tail() {
  const char* end = in_.at;
  uint32_t newlines = 0;
  for (; newlines == 0 && end - in_.at < kLongestTail; end += sizeof(Letters))
    newlines = where(load_letters(end) == '\n');
  if (newlines == 0) return false;
  tail_start_ = count_;
  new_tail_ = {in_.at, end - sizeof(Letters) + std::countr_zero(newlines)};
  const Tail& tail = recent_tails_[quick_hash(new_tail_) % recent_tails_.size()];
  if (!same_text(tail.text, new_tail_)) return false;
  for (const Operand& operand : tail.operands) add_operand() = operand;
  in_.at = std::exchange(new_tail_, {}).end();
  return true;
}

// Only if it is nothing but implicit physical registers, which mean the same on any line.
void InstrReader::remember_tail(const Instr& instr) {
  const std::span<const Operand> operands = instr.implicit_operands();
  const bool is_plain = in_.at == new_tail_.end() && tail_start_ == instr.explicit_count &&
                        !operand_reader_.met_unknown_name && instr.memory.empty() &&
                        instr.annotations.empty() && instr.debug_number.empty() &&
                        instr.debug_location.empty() && std::ranges::all_of(operands, &Operand::is_physical);
  if (is_plain) recent_tails_[quick_hash(new_tail_) % recent_tails_.size()] = {new_tail_, operands};
}

void InstrReader::read_results() {
  uint16_t flags = operand_reader_.register_flags();
  if (flags == 0 && !operand_reader_.at_register()) return;
  while (true) {
    Operand& result = add_operand();
    result.flags = flags | Operand::kDef;
    operand_reader_.read_register(result);
    if (!in_.take(',')) break;
    in_.skip_space();
    flags = operand_reader_.register_flags();
  }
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
    instr.debug_location = value;
  } else if (word == "debug-instr-number") {
    instr.debug_number = value;
  } else {
    instr.annotations = {instr.annotations.empty() ? word.begin() : instr.annotations.begin(), value.end()};
  }
}

void InstrReader::read_operands(Instr& instr) {
  bool is_directive = instr.is(Common::kFrameDirective);
  bool may_repeat = !is_directive;
  // llc takes a comma after the last operand too.
  while (!in_.at_operands_end()) {
    if (*in_.at == 'i' && std::exchange(may_repeat, false) && repeat_tail()) return;
    may_be_unsorted_ |= count_ != 0 && is_implicit(operands_[count_ - 1]);
    if (std::exchange(is_directive, false)) {
      read_frame_directive();
    } else if (!operand_reader_.read(add_operand())) {
      --count_;
      read_annotation(instr);
    }
    if (*in_.at != ',') {
      in_.skip_space();
      if (in_.at_operands_end()) return;
      if (*in_.at != ',') in_.expected("',' before the next operand");
    }
    ++in_.at;
    in_.skip_space();
    if (in_.at == state_.file.text().end()) in_.expected("an operand");
  }
}

void InstrReader::read_memory(Instr& instr) {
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

void InstrReader::describe(Instr& instr, const OpcodeInfo* opcode) {
  if (opcode != nullptr && !operand_reader_.met_unknown_name && has_layout_of(instr, *opcode)) {
    instr.info = opcode;
    if (!opcode->is(kCall)) add_omitted_operands(state_, instr);
    return undo_sign_extension(instr);
  }
  const NameId id = function_.intern(instr.opcode);
  if (id >= is_listed_as_opaque_.size()) is_listed_as_opaque_.resize(2 * id);
  if (!is_listed_as_opaque_[id]) state_.opaque_instrs.push_back(&instr);
  is_listed_as_opaque_[id] = true;
}

Instr& InstrReader::read() {
  Instr& instr = state_.arena.make<Instr>();
  const char* start = in_.at;
  count_ = 0;
  new_tail_ = {};
  operand_reader_.met_unknown_name = operand_reader_.met_block = may_be_unsorted_ = false;
  read_results();
  read_opcode(instr);
  const bool has_target = state_.subtarget.target != nullptr;
  const OpcodeInfo* opcode = has_target ? state_.subtarget.description().find_opcode(instr.opcode) : nullptr;
  instr.opaque_common = opcode != nullptr ? opcode->common : common_opcode(instr.opcode);
  read_operands(instr);
  if (in_.take("::")) read_memory(instr);
  count_operands_read(count_);
  instr.operands = state_.arena.copy<Operand>({operands_.data(), count_});
  count_operands(instr);
  // As llc does, except for inline assembly, whose operands come in groups.
  if (may_be_unsorted_ && std::ranges::any_of(instr.explicit_operands(), is_implicit) &&
      !instr.is(Common::kInlineAsm)) {
    move_implicit_operands_last(instr);
  } else if (!new_tail_.empty()) {
    remember_tail(instr);
  }
  instr.source = in_.since(start);
  instr.is_from_source = true;
  instr.line = &instr;
  instr.is_debug = instr.is(Common::kDebugValue, Common::kDebugPhi);
  if (has_target) describe(instr, opcode);
  return instr;
}

}  // namespace remir
