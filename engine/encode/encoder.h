#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/mir/module.h"

namespace remir {

enum class CodeFormat : uint8_t {
  kAssembly,  // text, with each instruction's offset and bytes beside it
  kBinary,    // the `.text` section
  kObject,    // ELF
};

// Turns one target's allocated MIR into machine code.
class Encoder {
 public:
  virtual ~Encoder() = default;
  // Every function is of its target and has a supported CPU. Throws InputError.
  virtual std::string encode(const Module& module, std::span<const Function* const> functions,
                             CodeFormat format, std::vector<Diagnostic>& warnings) const = 0;
};

// The whole output for these functions of `module`, laid out in this order. Throws InputError, with the
// line, for a target or CPU that has no encoder and for an instruction that has no encoding.
// What the output lacks in order to run is appended to `warnings`.
std::string encode(const Module& module, std::span<const Function* const> functions, CodeFormat format,
                   std::vector<Diagnostic>& warnings);

}  // namespace remir
