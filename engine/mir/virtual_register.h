#pragma once

#include <cstdint>
#include <span>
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
  Instr* front() const { return last_->next->instr; }
  Instr* only() const { return size_ == 1 ? last_->instr : nullptr; }
  bool ends_among(std::span<const Mention> mentions) const {
    return reinterpret_cast<uintptr_t>(last_) - reinterpret_cast<uintptr_t>(mentions.data()) <
           mentions.size_bytes();
  }

  void append(Mention& mention, Instr& instr) {
    Mention* const last = size_++ == 0 ? &mention : last_;
    mention = {&instr, this, last, &mention};
    mention.next = std::exchange(last->next, &mention);
    mention.next->previous = last_ = &mention;
  }
  void remove(Mention& mention) {
    --size_;
    mention.previous->next = mention.next;
    mention.next->previous = mention.previous;
    if (last_ == &mention) last_ = mention.previous;
  }
  // The list must not change meanwhile.
  template <class Visit>
  void for_each(Visit visit) const {
    const Mention* mention = last_;
    for (uint32_t left = size_; left != 0; --left) visit((mention = mention->next)->instr);
  }
  std::vector<Instr*> instrs() const {
    std::vector<Instr*> instrs;
    instrs.reserve(size_);
    for_each([&](Instr* instr) { instrs.push_back(instr); });
    return instrs;
  }

 private:
  Mention* last_ = nullptr;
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
