#include "tools/remir/mine/search.h"

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <tuple>

#include "tools/remir/mine/gpu.h"
#include "tools/remir/mine/palette.h"
#include "tools/remir/mine/stock.h"

namespace remir::mine {
namespace {

constexpr size_t kSamples = 512;
constexpr size_t kQuickSamples = 12;
constexpr size_t kMostCandidates = 64;
constexpr int64_t kMostTries = 400'000;

using Results = std::array<uint64_t, kQuickSamples>;

// A value that an instruction of a candidate may read.
struct Piece {
  Argument argument;
  Sort sort;            // a constant has no bits, and fits any source
  uint32_t inputs = 0;  // a bit for each that it is made of
  Results results{};
};

struct Sample {
  Inputs inputs;
  uint64_t result;
};

class Search {
 public:
  Search(const Tree& tree, Runner runner)
      : tree_(tree),
        shape_(tree.shape),
        gpu_(*shape_.gpu),
        runner_(std::move(runner)),
        price_(gpu_.price(runner_.code, shape_.inputs)) {}

  std::vector<Code> run(bool wants_pairs) {
    if (!draw_samples()) return {};
    gather_pieces(/*derives_constants=*/!wants_pairs);
    if (wants_pairs) {
      try_pairs();
    } else {
      try_values();
      if (found_.empty()) try_last_instructions(kNoInner);
    }
    std::ranges::sort(found_, {}, [&](const Code& code) {
      const gcn::Work work = gpu_.price(code, shape_.inputs);
      const auto is_new = [&](const Node& node) {
        return std::ranges::count(shape_.nodes, node.opcode, &Node::opcode) == 0;
      };
      return std::tuple(work.bytes, work.cycles, std::ranges::count_if(code.nodes, is_new),
                        code.constants.size());
    });
    return std::move(found_);
  }

 private:
  static constexpr uint32_t kInner = 1U << 31, kNoInner = 0;

  // Samples with new results come first, as they tell most candidates apart.
  bool draw_samples() {
    std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
    std::set<uint64_t> seen;
    for (size_t count = 0; count < kSamples; ++count) {
      Inputs inputs = draw_inputs(shape_, tree_.numbers, random);
      const std::optional<uint64_t> result = runner_(inputs);
      if (!result) continue;
      for (size_t index = 0; index < inputs.size(); ++index) {
        if ((needed_ >> index & 1) != 0) continue;
        Inputs other = inputs;
        other[index] = draw_inputs(shape_, tree_.numbers, random)[index];
        if (!will_do(shape_, *result, runner_(other))) needed_ |= 1U << index;
      }
      samples_.push_back({std::move(inputs), *result});
      if (seen.size() < kQuickSamples && seen.insert(*result).second)
        std::swap(samples_[seen.size() - 1], samples_.back());
    }
    return samples_.size() >= kSamples / 2;
  }

  void add_constant(uint64_t value) {
    if (std::ranges::count(constants_, value) != 0) return;
    pieces_.push_back({{Argument::kConstant, std::ssize(constants_)}});
    pieces_.back().results.fill(value);
    constants_.push_back(value);
  }

  void gather_pieces(bool derives_constants) {
    for (size_t index = 0; index < shape_.inputs.size(); ++index) {
      if ((needed_ >> index & 1) == 0) continue;
      Piece piece{{Argument::kInput, static_cast<int64_t>(index)}, shape_.inputs[index], 1U << index};
      for (size_t each = 0; each < kQuickSamples; ++each) piece.results[each] = samples_[each].inputs[index];
      pieces_.push_back(piece);
    }
    if (std::ranges::any_of(shape_.nodes, [](const Node& node) { return node.sort.is_mask; })) {
      pieces_.push_back({{Argument::kActiveLanes}, {gpu_.wave_size(), false, true}});
      pieces_.back().results.fill(kFirstLane);
    }
    const uint64_t all = low_bits(shape_.root().sort.bits);
    for (const uint64_t value : tree_.numbers.constants) add_constant(value);
    for (const uint64_t value : {uint64_t{0}, uint64_t{1}, all}) add_constant(value);
    // The constant of a sum, a product or a bitwise operation is its result for one of these.
    for (const uint64_t probe : {uint64_t{0}, uint64_t{1}, all})
      add_constant(runner_(Inputs(shape_.inputs.size(), probe)).value_or(0));
    if (!derives_constants || shape_.has_flag(kFloatArithmetic)) return;
    for (const Formula& formula : formulas_for(shape_)) add_constant(formula.value(tree_.numbers));
  }

  void consider(std::vector<Node> nodes, Argument result) {
    Code code{std::move(nodes), {}, result};
    const auto own_constant = [&](Argument& argument) {
      if (argument.kind != Argument::kConstant) return;
      code.constants.push_back(constants_[argument.number]);
      argument.number = std::ssize(code.constants) - 1;
    };
    for (Node& node : code.nodes) std::ranges::for_each(node.arguments, own_constant);
    own_constant(code.result);
    if (!is_cheaper(gpu_.price(code, shape_.inputs), price_)) return;
    const std::optional<Runner> runner = Runner::of(gpu_, code);
    const auto agrees = [&](const Sample& sample) {
      return will_do(shape_, sample.result, (*runner)(sample.inputs));
    };
    if (runner && std::ranges::all_of(samples_, agrees)) found_.push_back(std::move(code));
  }

  bool gives_result(const Sort& sort) const {
    const Sort& wanted = shape_.root().sort;
    return sort.bits == wanted.bits && (wanted.is_per_lane ? !sort.is_mask : !sort.is_per_lane);
  }

  void try_values() {
    for (const Piece& piece : pieces_) {
      const bool fits = piece.argument.kind == Argument::kConstant ? needed_ == 0 : gives_result(piece.sort);
      if (fits && will_do(shape_, samples_[0].result, piece.results[0])) consider({}, piece.argument);
    }
  }

  bool suits(const Tool& tool, const gcn::Work& spent) const {
    gcn::Work least = spent;
    least.add(tool.least_price);
    return is_cheaper(least, price_) &&
           (!tool.node.opcode->is(kFloatArithmetic) || shape_.has_flag(kFloatArithmetic));
  }

  bool fits_source(const Tool& tool, size_t source, const Piece& piece) const {
    const ValueType type = tool.node.operand(tool.sources[source]).type;
    if (type.kind == ValueType::kLaneMask) return piece.sort.is_mask;
    if (piece.argument.kind == Argument::kConstant) return piece.results[0] <= low_bits(type.bits());
    return piece.sort.bits == type.bits() && (tool.is_scalar ? !piece.sort.is_per_lane : !piece.sort.is_mask);
  }

  using Choice = std::vector<const Piece*>;

  // Visits each choice of sources that reads all of `missing`.
  void choose(const Tool& tool, uint32_t missing, Choice& choice, const auto& visit) {
    if (choice.size() == tool.sources.size()) return visit(choice);
    const bool is_last = choice.size() + 1 == tool.sources.size();
    for (const Piece& piece : pieces_) {
      if (tries_ > kMostTries || found_.size() >= kMostCandidates) return;
      if ((is_last && (missing & ~piece.inputs) != 0) || !fits_source(tool, choice.size(), piece)) continue;
      choice.push_back(&piece);
      choose(tool, missing & ~piece.inputs, choice, visit);
      choice.pop_back();
    }
  }

  std::optional<uint64_t> result_of(const Tool& tool, const Choice& choice, size_t sample) {
    ++tries_;
    arguments_.assign(tool.node.arguments.size(), 0);
    for (size_t index = 0; index < choice.size(); ++index)
      arguments_[tool.sources[index]] = choice[index]->results[sample];
    return tool.apply(arguments_);
  }

  static Node node_of(const Tool& tool, const Choice& choice) {
    Node node = tool.node;
    for (size_t index = 0; index < choice.size(); ++index) {
      node.arguments[tool.sources[index]] = choice[index]->argument;
      node.sort.is_mask |= tool.is_scalar && choice[index]->sort.is_mask;
    }
    return node;
  }

  void try_last_instructions(uint32_t inner) {
    for (const Tool& tool : palette_of(gpu_)) {
      if (!gives_result(tool.node.sort) || !suits(tool, inner_price_)) continue;
      Choice start;
      choose(tool, needed_ | inner, start, [&](const Choice& choice) {
        for (size_t sample = 0; sample < kQuickSamples; ++sample) {
          if (!will_do(shape_, samples_[sample].result, result_of(tool, choice, sample))) return;
        }
        std::vector<Node> nodes = inner_;
        nodes.push_back(node_of(tool, choice));
        consider(std::move(nodes), {Argument::kNode, std::ssize(inner_)});
      });
    }
  }

  void try_pairs() {
    std::set<Results> seen;
    for (const Piece& piece : pieces_) seen.insert(piece.results);
    std::vector<std::tuple<gcn::Work, Node, Piece>> firsts;
    for (const Tool& tool : palette_of(gpu_)) {
      if (!suits(tool, {1, 4, 1})) continue;
      Choice start;
      choose(tool, 0, start, [&](const Choice& choice) {
        Piece piece{{Argument::kNode}, {}, kInner};
        for (const Piece* source : choice) piece.inputs |= source->inputs;
        // With one input, a third source only multiplies the constants to try.
        if (piece.inputs == kInner || (choice.size() > 2 && std::popcount(piece.inputs) < 3)) return;
        for (size_t sample = 0; sample < kQuickSamples; ++sample)
          piece.results[sample] = result_of(tool, choice, sample).value_or(0);
        if (!seen.insert(piece.results).second) return;
        Node node = node_of(tool, choice);
        piece.sort = node.sort;
        firsts.emplace_back(tool.least_price, std::move(node), piece);
      });
    }
    std::ranges::sort(firsts, {}, [](const auto& first) { return std::get<gcn::Work>(first).bytes; });
    for (const auto& [price, node, piece] : firsts) {
      inner_ = {node};
      inner_price_ = price;
      pieces_.push_back(piece);
      try_last_instructions(kInner);
      pieces_.pop_back();
    }
  }

  const Tree& tree_;
  const Shape& shape_;
  const Gpu& gpu_;
  Runner runner_;
  gcn::Work price_;
  std::vector<Sample> samples_;
  uint32_t needed_ = 0;  // a bit for each input on which the result depends
  std::vector<uint64_t> constants_;
  std::vector<Piece> pieces_;
  std::vector<Node> inner_;  // the first instruction of a pair
  gcn::Work inner_price_;
  std::vector<uint64_t> arguments_;
  int64_t tries_ = 0;
  std::vector<Code> found_;
};

}  // namespace

std::vector<Code> candidates_for(const Tree& tree, bool wants_pairs) {
  const Shape& shape = tree.shape;
  const auto is_whole = [](const Sort& sort) { return sort.bits == 32 || sort.bits == 64; };
  if (!std::ranges::all_of(shape.inputs, is_whole) ||
      !std::ranges::all_of(shape.nodes, is_whole, &Node::sort))
    return {};
  std::optional<Runner> runner = Runner::of(*shape.gpu, shape.code(tree.numbers.constants));
  return runner ? Search(tree, std::move(*runner)).run(wants_pairs) : std::vector<Code>();
}

}  // namespace remir::mine
