#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "targets/mc/ir_types.h"

// The constants of IR as bytes and addresses. These functions throw InputError.
namespace remir::mc {

// `plus - minus + offset`. The two are globals as `global_name` gives them, or empty.
struct IrAddress {
  std::string plus, minus;
  int64_t offset = 0;
};

struct IrData {
  struct Pointer {
    uint64_t start, size;
    IrAddress address;
  };

  const IrType* type = nullptr;
  uint64_t given_alignment = 0;  // 0 if it has none
  std::string section;
  std::string bytes;              // zeros follow up to the type's size; empty if all are zero
  std::vector<Pointer> pointers;  // in order; their bytes are zero
};

// With its initializer, if it is defined.
IrData read_variable_data(const IrSymbol& variable, IrTypes& types);

struct IrAlias {
  IrAddress address;
  bool is_function = false;
};
IrAlias read_alias(const IrSymbol& alias, IrTypes& types);

// The most bytes of one variable that are written to an object.
inline constexpr uint64_t kMostDataBytes = 1U << 28;

}  // namespace remir::mc
