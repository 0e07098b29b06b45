#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/emulate/meaning.h"
#include "engine/mir/snippet.h"
#include "targets/gcn/cost/cost.h"
#include "tools/remir/mine/tree.h"

namespace remir::mine {

// Whether `first` is better in bytes or in cycles, and worse in neither.
bool is_cheaper(const gcn::Work& first, const gcn::Work& second);

// A CPU with a wave size and a float mode. Any thread may use one.
class Gpu {
 public:
  // The one for this function, which lasts as long as the program.
  static const Gpu& of(const Function& function);
  explicit Gpu(SnippetOptions options);

  const Subtarget& subtarget() const { return blank_.function().subtarget(); }
  const Meanings& meanings() const;
  unsigned wave_size() const;
  // `$exec` or `$exec_lo`.
  Reg active_lanes() const;
  bool mode(const ModeField& field) const;
  bool is_inline(uint64_t constant, ValueType type) const;
  // What is left of it after llc has chosen short encodings and literals; an estimate.
  gcn::Work price(const Code& code, const std::vector<Sort>& inputs) const;
  // The least that an instruction with this opcode costs.
  gcn::Work least_price(const OpcodeInfo& opcode) const;
  // Its 32-bit encoding, or null.
  const OpcodeInfo* short_form(const OpcodeInfo& opcode) const;
  // The other way, if the short form has no implicit operand in the place of an explicit one.
  const OpcodeInfo* long_form(const OpcodeInfo& opcode) const { return long_forms_[opcode.id]; }

  const SnippetOptions options;

 private:
  gcn::Work work_of(const OpcodeInfo& opcode) const;

  Snippet blank_;
  std::vector<const OpcodeInfo*> long_forms_;
};

}  // namespace remir::mine
