#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "engine/mir/function.h"

namespace remir {

// Most instructions of a dump repeat an earlier one but for their numbers and registers: a program of 30,000
// has some 800 shapes. The first of a shape is read in full, and of the others only the gaps.
class LineShapes {
 public:
  // A result, an operand or an annotation, as the reader met it. It ends at the next token.
  struct Item {
    enum Role : uint8_t { kResult, kOperand, kAnnotation };
    std::string_view text;
    Role role;
    uint16_t operand;
  };
  // An item that differs between lines, or between functions.
  struct Gap {
    uint16_t distance;  // from the end of the one before
    uint16_t operand;
    Item::Role role;
    char next_letter;
    bool is_number;     // only the number of its virtual register is to be read
    ClassId reg_class;  // the one that is then spelled, or kNoClass
  };
  struct Shape {
    uint64_t hash;
    std::string_view key;
    const OpcodeInfo* info;
    uint32_t flags;
    uint16_t results, explicit_count;
    std::span<const Operand> operands;
    std::span<const Gap> gaps;
  };

  // That of the instruction at `at`; null if it is new.
  const Shape* find(const char* at, const Subtarget& subtarget);
  // That instruction up to its memory operands; empty if it can have no shape.
  std::string_view line() const { return line_; }
  // Notes its shape, if the items cover all that may differ. Its operands are those that `line` spells.
  void add(const Function& function, const Instr& instr, std::span<const Item> items);
  bool is_full() const { return shapes_.size() > slots_.size() / 2; }

 private:
  static constexpr size_t kStride = 64;
  static constexpr size_t kLongestLine = 8 * kStride;

  const Shape* look_up(char* key_end, const Subtarget& subtarget);

  Arena arena_;
  std::vector<const Shape*> shapes_{nullptr};
  std::array<uint16_t, 8192> slots_{};  // indexes into `shapes_`, by hash

  // Of the last `find`.
  std::string_view line_;
  std::string_view key_;  // the line with a zero for each of its variables, padded to whole strides
  uint64_t hash_ = 0;
  size_t slot_ = 0;
  std::array<char, kLongestLine + 2 * kStride> key_letters_;
  std::array<std::string_view, kLongestLine / 2> variables_;
  size_t variable_count_ = 0;
};

}  // namespace remir
