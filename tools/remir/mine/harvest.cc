#include "tools/remir/mine/harvest.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "engine/builtins/bit_finder.h"
#include "engine/emulate/machine.h"
#include "engine/match/operands.h"
#include "engine/match/users.h"
#include "tools/library/remir.h"
#include "tools/remir/mine/gpu.h"

namespace remir::mine {
namespace {

// An operand of a real instruction.
struct Source {
  Argument::Kind kind = Argument::kSetting;
  uint64_t number = 0;  // a setting, a constant, or an input's known zeros
  Sort sort;
  Operand operand;
  const Instr* def = nullptr;
  bool is_only_user = false;
};

struct Line {
  Node node;  // without its arguments
  std::vector<Source> sources;
};

using Chosen = std::vector<const Instr*>;

class Harvester {
 public:
  Harvester(Function& function, bool wants_known_bits)
      : function_(function), gpu_(Gpu::of(function)), wants_known_bits_(wants_known_bits) {}

  void harvest(const Block& block, const std::function<void(Tree, const Instr&)>& visit) {
    lines_.clear();
    for (const Instr* instr = block.first; instr != nullptr; instr = instr->next) {
      std::optional<Line> line = line_of(*instr);
      if (!line) continue;
      lines_.emplace(instr, std::move(*line));
      for (const Chosen& chosen : choices_under(*instr)) visit(tree_of(chosen), *instr);
    }
  }

 private:
  bool only_gives_first_result(const Instr& instr) {
    return std::ranges::all_of(instr.operands.subspan(1), [&](const Operand& operand) {
      return !operand.is_def() || operand.has(Operand::kDead) ||
             users_of(rewriter_, instr, operand.reg, 1).is_none();
    });
  }

  Sort sort_of(const Operand& operand, ValueType type) const {
    const Machine& machine = *function_.subtarget().target->machine;
    return {function_.bits(operand), rewriter_.hooks.is_per_lane(function_, operand.reg),
            type.kind == ValueType::kLaneMask ||
                (operand.is_virtual() && machine.holds_lane_mask(function_, operand.reg))};
  }

  std::optional<Source> source_of(const Instr& instr, const Operand& operand, const OperandInfo& info) {
    if (info.kind != OperandKind::kSource && info.kind != OperandKind::kRegister)
      return operand.is_imm()
                 ? std::optional<Source>({Argument::kSetting, static_cast<uint64_t>(operand.value)})
                 : std::nullopt;
    const unsigned bits = read_width(function_, operand, info.type);
    if (info.kind == OperandKind::kSource && bits <= kWidestKnown) {
      if (const std::optional<uint64_t> constant = constant_of(rewriter_, instr, operand, bits))
        return Source{Argument::kConstant, *constant & low_bits(bits), {bits}};
    }
    if (!operand.is_reg() || operand.reg == Reg{}) return std::nullopt;
    if (operand.reg == gpu_.active_lanes()) return Source{Argument::kActiveLanes};
    Source source{Argument::kInput, 0, sort_of(operand, info.type), operand,
                  definition_of(rewriter_, instr, operand.reg)};
    if (wants_known_bits_ && source.sort.bits == 32)
      source.number = static_cast<uint64_t>(BitFinder(rewriter_).find(instr, operand, 0, 32).zeros);
    if (lines_.contains(source.def) && operand.subreg == 0 && source.def->operands[0].reg == operand.reg) {
      const Users users = users_of(rewriter_, *source.def, operand.reg, 1);
      source.is_only_user = users.count == 1 && !users.may_be_more;
    }
    return source;
  }

  std::optional<Line> line_of(const Instr& instr) {
    if (!instr.is(kNamedOperands) || instr.is(kMove | kMayLoad | kGeneric | kVariadic) ||
        instr.results == 0 || instr.in_bundle || instr.explicit_count != operand_infos(instr).size() ||
        !is_removable(rewriter_, instr) || instr.operands[0].reg == gpu_.active_lanes() ||
        !only_gives_first_result(instr))
      return std::nullopt;
    const OpcodeInfo* longer = gpu_.long_form(*instr.info);
    const OpcodeInfo& opcode = longer != nullptr ? *longer : *instr.info;
    Line line{{&opcode,
               {},
               sort_of(instr.operands[0], opcode.operands[0].type),
               instr.flags & (kNoNans | kNoInfs | kNoSignedZeros | kAllowContract | kNoFpException)}};
    for (size_t index = opcode.results; index < opcode.operands.size(); ++index) {
      const OperandInfo& info = opcode.operands[index];
      const int own =
          longer != nullptr ? instr.info->operand_index(info.name.view()) : static_cast<int>(index);
      const std::optional<Source> source =
          source_of(instr, own < 0 ? Operand::immediate(info.neutral) : instr.operands[own], info);
      if (!source) return std::nullopt;
      line.sources.push_back(*source);
    }
    return line;
  }

  // The root comes first in each.
  std::vector<Chosen> choices_under(const Instr& root) const {
    std::vector<Chosen> all{{&root}};
    for (size_t next = 0; next < all.size() && all[next].size() < kMostNodes; ++next) {
      const Chosen smaller = all[next];
      for (const Instr* user : smaller) {
        for (const Source& source : lines_.at(user).sources) {
          if (!source.is_only_user || std::ranges::count(smaller, source.def) != 0) continue;
          Chosen larger = smaller;
          larger.push_back(source.def);
          const auto is_same = [&](const Chosen& other) {
            return std::ranges::is_permutation(larger, other);
          };
          if (std::ranges::none_of(all, is_same)) all.push_back(std::move(larger));
        }
      }
    }
    return all;
  }

  static bool is_node(const Source& source, const Chosen& chosen) {
    return source.is_only_user && std::ranges::count(chosen, source.def) != 0;
  }

  // Nodes first, then inputs, then constants. A source takes its modifiers along.
  std::vector<Source> in_fixed_order(const Line& line, const Chosen& chosen) const {
    const OpcodeInfo& opcode = *line.node.opcode;
    std::vector<Source> sources = line.sources;
    if (opcode.commutes[0] < 0 || opcode.commuted != opcode.id) return sources;
    std::array<std::vector<size_t>, 2> sides;
    for (size_t index = opcode.results; index < opcode.operands.size(); ++index) {
      for (size_t side = 0; side < sides.size(); ++side) {
        if (std::cmp_equal(index, opcode.commutes[side]) ||
            opcode.operands[index].owner == opcode.commutes[side])
          sides[side].push_back(index - opcode.results);
      }
    }
    const auto rank = [&](int operand) {
      const Source& source = sources[operand - opcode.results];
      const bool is_one = is_node(source, chosen);
      return std::tuple(!is_one, is_one ? lines_.at(source.def).node.opcode->id : 0, source.kind,
                        !source.sort.is_per_lane);
    };
    if (sides[0].size() != sides[1].size() || rank(opcode.commutes[0]) <= rank(opcode.commutes[1]))
      return sources;
    for (size_t each = 0; each < sides[0].size(); ++each)
      std::swap(sources[sides[0][each]], sources[sides[1][each]]);
    return sources;
  }

  struct Growth {
    Tree tree;
    std::vector<Source> inputs;
    std::vector<const Instr*> instrs;  // of the nodes
  };

  static int64_t add_input(const Source& source, Growth& growth) {
    const auto found = std::ranges::find_if(growth.inputs, [&](const Source& other) {
      return other.def == source.def && other.operand.same_value(source.operand);
    });
    if (found != growth.inputs.end()) return found - growth.inputs.begin();
    growth.inputs.push_back(source);
    growth.tree.shape.inputs.push_back(source.sort);
    growth.tree.numbers.zeros.push_back(source.number);
    return std::ssize(growth.inputs) - 1;
  }

  int64_t add_node(const Instr& instr, const Chosen& chosen, Growth& growth) const {
    if (const auto found = std::ranges::find(growth.instrs, &instr); found != growth.instrs.end())
      return found - growth.instrs.begin();
    auto& [shape, numbers] = growth.tree;
    Node node = lines_.at(&instr).node;
    for (const Source& source : in_fixed_order(lines_.at(&instr), chosen)) {
      if (is_node(source, chosen)) {
        node.arguments.push_back({Argument::kNode, add_node(*source.def, chosen, growth)});
      } else if (source.kind == Argument::kInput) {
        node.arguments.push_back({source.kind, add_input(source, growth)});
      } else if (source.kind == Argument::kConstant) {
        node.arguments.push_back({source.kind, std::ssize(numbers.constants)});
        numbers.constants.push_back(source.number);
        shape.constant_bits.push_back(source.sort.bits);
      } else {
        node.arguments.push_back({source.kind, static_cast<int64_t>(source.number)});
      }
    }
    shape.nodes.push_back(std::move(node));
    growth.instrs.push_back(&instr);
    return std::ssize(shape.nodes) - 1;
  }

  Tree tree_of(const Chosen& chosen) const {
    Growth growth{{{&gpu_}}};
    add_node(*chosen.front(), chosen, growth);
    return std::move(growth.tree);
  }

  Function& function_;
  const Gpu& gpu_;
  bool wants_known_bits_;
  PassRun run_{.registry = &built_in()};
  Rewriter rewriter_{function_, run_};
  std::map<const Instr*, Line> lines_;  // of the block so far
};

}  // namespace

void harvest(Function& function, bool wants_known_bits,
             const std::function<void(Tree tree, const Instr& root)>& visit) {
  Harvester harvester(function, wants_known_bits);
  for (const Block* block : function.blocks()) harvester.harvest(*block, visit);
}

}  // namespace remir::mine
