#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "engine/mir/instr.h"
#include "engine/mir/register_kind.h"

namespace remir {

class MentionList;

// An instruction's entry in one of a register's lists.
struct Mention {
  Instr* instr;
  MentionList* list;
  Mention* previous;
  Mention* next;
};

// A ring, so that appending and removing take constant time however long it is.
class MentionList {
 public:
  uint32_t size() const { return size_; }
  Instr* front() const { return first_->instr; }
  Instr* only() const { return size_ == 1 ? front() : nullptr; }
  bool ends_with(const Instr& instr) const { return size_ != 0 && first_->previous->instr == &instr; }

  void append(Mention& mention, Instr& instr) {
    if (size_++ == 0) {
      mention = {&instr, this, &mention, &mention};
      first_ = &mention;
      return;
    }
    Mention* const last = std::exchange(first_->previous, &mention);
    mention = {&instr, this, last, first_};
    last->next = &mention;
  }
  void remove(Mention& mention) {
    --size_;
    mention.previous->next = mention.next;
    mention.next->previous = mention.previous;
    if (first_ == &mention) first_ = mention.next;
  }
  // The list must not change meanwhile.
  template <class Visit>
  void for_each(Visit visit) const {
    const Mention* mention = first_;
    for (uint32_t left = size_; left != 0; --left) visit(std::exchange(mention, mention->next)->instr);
  }
  std::vector<Instr*> instrs() const {
    std::vector<Instr*> instrs;
    instrs.reserve(size_);
    for_each([&](Instr* instr) { instrs.push_back(instr); });
    return instrs;
  }

 private:
  Mention* first_ = nullptr;
  uint32_t size_ = 0;
};

struct VirtualRegister {
  RegisterKind kind;
  RegisterKind kind_as_read;  // empty for a new register
  NameId name = 0;            // if it has one instead of a number
  uint32_t number = 0;
  MentionList defs, users, debug_users;
  bool may_be_killed = false;
  bool is_new = false;
  bool is_declared = false;  // `registers:` lists it; see read_declarations
  // Where the text spells its class, which tells the printer what lines a change makes untrue.
  bool has_class_on_use = false;
  bool has_def_without_class = false;
  bool has_lost_mention = false;

  bool is_mentioned() const { return defs.size() + users.size() + debug_users.size() != 0; }
};

}  // namespace remir
