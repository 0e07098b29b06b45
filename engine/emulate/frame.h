#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "engine/mir/function.h"

namespace remir {

// Where a function's stack objects lie in each lane's private memory.
class Frame {
 public:
  struct Object {
    int64_t index;
    uint64_t address;
    uint64_t size;
    bool is_spill_slot;
  };

  // An object that has no offset yet takes its place from `other`, the function's other version, so that
  // addresses can be compared.
  Frame(const Function& function, const Function& other, uint32_t base, bool has_callers = true);

  // The same objects far apart, so that an access past one does not land in the next.
  Frame spread_out() const;
  bool can_spread() const { return !is_laid_out_ && objects_.size() > 1; }

  // Throws Undecided if there is no such object.
  uint64_t address_of(int64_t index) const;
  // Null if no object holds the byte.
  const Object* object_at(uint64_t address) const;
  // Within an object, in a caller's frame, or among the arguments of a call.
  bool allows(uint64_t address, uint64_t bytes) const;
  bool is_laid_out() const { return is_laid_out_; }
  bool is_laid_out_in_both() const { return is_laid_out_ && is_other_laid_out_; }
  bool makes_calls() const { return makes_calls_; }
  bool is_callers(uint64_t address) const { return objects_.empty() || (has_callers_ && address < base_); }

 private:
  void index_addresses();

  std::vector<Object> objects_;  // by index
  // From each address on, the place in `objects_` of the first that holds it, or else their number.
  std::vector<std::pair<uint64_t, size_t>> by_address_;
  uint32_t base_;
  bool has_callers_;
  bool is_laid_out_;
  bool is_other_laid_out_ = false;
  bool makes_calls_ = false;
};

}  // namespace remir
