#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "dsl/prove/symbolic/register_types.h"
#include "engine/emulate/meaning.h"
#include "engine/mir/target_hooks.h"

namespace remir::prove {

using OpcodeSet = std::vector<const OpcodeInfo*>;

// What the proofs for one target share.
class Catalog {
 public:
  using Answer = std::function<std::string(const OpcodeInfo&)>;

  explicit Catalog(const Target& target);

  // Those that some CPU has.
  const OpcodeSet& all_opcodes() const { return all_; }
  const OpcodeSet& only(const OpcodeInfo& opcode);
  // The members of `set` by their answers. `question` names `answer`, which is only called the first time.
  const std::deque<OpcodeSet>& split(const OpcodeSet& set, const std::string& question, const Answer& answer);
  // Equal for opcodes whose operands a pattern cannot tell apart.
  std::string layout_of(const OpcodeInfo& opcode) const;
  // As Meanings::compile, remembered; null if there is none.
  const Meaning* meaning(const MeaningQuery& query, const KnownPorts& known);
  // As in Datum::banks.
  uint32_t bank_bit(std::string_view name) const;
  // Whether the target has a meaning with this quoted name.
  bool has_convention(const std::string& name);
  // The name of the meaning that says what the register holds; empty if there is none.
  const std::string& convention_of(PhysRegId reg);

  const Target& target;
  const std::vector<RegisterType> types;
  const std::string_view mask_bank;
  std::map<PhysRegId, Value> constant_registers;
  uint32_t per_lane_banks = 0, uniform_banks = 0;  // as in Datum::banks
  std::vector<unsigned> subreg_offsets;
  bool has_wide_truth = false;  // an s1 fills its register: it is 0 or -1

 private:
  // The questions that a compilation asks, as a tree by their answers.
  struct Compiled {
    bool is_explored = false;
    std::optional<Port> question;
    std::map<std::string, Compiled> by_answer;
    std::optional<Meaning> meaning;
    std::string failure;
  };

  OpcodeSet all_;
  std::map<std::string, bool> conventions_;
  std::map<PhysRegId, std::string> register_conventions_;
  std::map<OpcodeId, OpcodeSet> singles_;
  std::map<std::pair<const OpcodeSet*, std::string>, std::deque<OpcodeSet>> splits_;
  std::map<std::tuple<OpcodeId, std::string, CpuMask, int>, Compiled> compiled_;
};

}  // namespace remir::prove
