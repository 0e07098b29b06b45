#include "engine/mir/line_shapes.h"

#include <bit>
#include <cstring>
#include <utility>

#include "engine/base/letters.h"

namespace remir {
namespace {

// Where a variable starts, and where the line ends or its memory operands start. Which words are variables
// only decides how many lines share a shape: not a lone digit, nor the register after `implicit`.
Letters shape_stops(const char* at) {
  const Letters now = load_letters(at), before = load_letters(at - 1), after = load_letters(at + 1);
  const Letters spaced = before == ' ';
  const Letters number = digit_letters(now) & (before < '0') & ~(spaced & (after < '0'));
  const Letters name = (before == '$') & (load_letters(at - 3) != 't');
  return number | name | (now <= '\n') | (spaced & (now == ':'));
}

// None of these opens or closes anything.
Letters variable_letters(Letters letters) {
  return digit_letters(letters) | ((letters >= 'A') & (letters <= 'z'));
}

}  // namespace

// A stride at a time, so that the length of a line costs few wrong guesses of a branch.
const LineShapes::Shape* LineShapes::look_up(char* key_end, const Subtarget& subtarget) {
  std::memset(key_end, 0, kStride);
  key_ = {key_letters_.data(), (key_end - key_letters_.data() + kStride - 1) / kStride * kStride};
  uint64_t hash = 0;
  for (const char* stride = key_.begin(); stride != key_.end(); stride += kStride) {
#pragma clang loop unroll(full)
    for (size_t i = 0; i < kStride; i += 8) hash = std::rotl(hash, 7) + load_word<uint64_t>(stride + i);
  }
  // With one key, another machine gives another hash.
  hash_ = hash = ((hash ^ hash >> 32) + reinterpret_cast<uintptr_t>(subtarget.target) + subtarget.mode) *
                 0x9e3779b97f4a7c15;
  for (slot_ = (hash >> 48) % slots_.size(); const Shape* shape = shapes_[slots_[slot_]];
       slot_ = (slot_ + 1) % slots_.size()) {
    if (shape->hash != hash || shape->key.size() != key_.size()) continue;
    Letters differences{};
    for (size_t i = 0; i != key_.size(); i += sizeof(Letters))
      differences |= load_letters(&key_[i]) ^ load_letters(&shape->key[i]);
    if (where(differences != 0) == 0) return shape;
  }
  return nullptr;
}

const LineShapes::Shape* LineShapes::find(const char* at, const Subtarget& subtarget) {
  line_ = {};
  if (subtarget.target == nullptr) return nullptr;
  char* key = key_letters_.data();
  const char* from = at;  // what `key` stands for
  size_t count = 0;
  for (const char* stride = at; stride != at + kLongestLine; stride += kStride) {
    if (from < stride) key += stride - std::exchange(from, stride);
    std::memcpy(key, from, kStride);
    for (uint64_t stops = where_in_64(stride, shape_stops); stops != 0; stops &= stops - 1) {
      const char* stop = stride + std::countr_zero(stops);
      const char* end = end_of_run(stop, variable_letters);
      key += stop - from;
      if (end == stop) {
        if (*stop != '\n' && (*stop != ':' || stop[1] != ':')) return nullptr;
        line_ = {at, stop};
        variable_count_ = count;
        return look_up(key + 1, subtarget);
      }
      variables_[count++] = {stop, end};
      *key++ = '\0';
      std::memcpy(key, from = end, kStride);
    }
  }
  return nullptr;
}

void LineShapes::add(const Function& function, const Instr& instr, std::span<const Item> items) {
  if (is_full() || slots_[slot_] != 0) return;
  std::array<Gap, kLongestLine / 2> gaps;
  size_t count = 0, covered = 0;
  const char* last_end = line_.begin();
  for (auto [text, role, index] : items) {
    const size_t first = covered;
    while (covered < variable_count_ && variables_[covered].begin() >= text.begin() &&
           variables_[covered].end() <= text.end())
      ++covered;
    const Operand operand = role == Item::kAnnotation ? Operand() : instr.operands[index];
    // The ids of names and of virtual registers are the function's own.
    if (covered == first && role != Item::kAnnotation && !operand.is_virtual() && operand.name == 0 &&
        operand.target_flags == 0)
      continue;
    const bool has_class = operand.is_virtual() && text.find(':') != std::string_view::npos;
    const ClassId reg_class = has_class ? function.kind(operand.reg).reg_class : kNoClass;
    const bool is_number = operand.is_virtual() && covered == first + 1 &&
                           variables_[first].begin()[-1] == '%' && (reg_class != kNoClass) == has_class &&
                           text.find_first_of("(/") == std::string_view::npos;
    if (is_number) text = variables_[first];
    gaps[count++] = {
        static_cast<uint16_t>(text.begin() - last_end), index, role, *text.end(), is_number, reg_class};
    last_end = text.end();
  }
  if (covered != variable_count_) return;
  slots_[slot_] = shapes_.size();
  shapes_.push_back(&arena_.make<Shape>(hash_, arena_.copy_text(key_), instr.info, instr.flags, instr.results,
                                        instr.explicit_count, arena_.copy<Operand>(instr.operands),
                                        arena_.copy<Gap>({gaps.data(), count})));
}

}  // namespace remir
