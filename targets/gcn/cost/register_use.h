#pragma once

#include <cstdint>
#include <string_view>

#include "engine/mir/function.h"

namespace remir::gcn {

// How many registers of each file some code needs.
struct RegisterUse {
  // Takes in a physical register, by its name in lower case.
  void add(std::string_view name);
  // Those that hold $vcc, $flat_scr and $xnack_mask, above the others.
  int64_t special_sgprs(const Subtarget& subtarget) const;

  int64_t vgprs = 0, agprs = 0, sgprs = 0;
  bool has_vcc = false, has_flat_scratch = false;
};

// Up to the highest physical register of each file, or the most that its virtual ones hold at once.
RegisterUse register_use(const Function& function);

}  // namespace remir::gcn
