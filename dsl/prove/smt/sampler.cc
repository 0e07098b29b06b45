#include "dsl/prove/smt/sampler.h"

#include <array>
#include <cstdint>
#include <utility>

#include "engine/expr/float_format.h"

namespace remir::prove {
namespace {

constexpr int kTries = 200;

uint64_t edge_float(FloatFormat format, std::mt19937_64& random) {
  const uint64_t one = static_cast<uint64_t>(format.bias()) << format.fraction_bits;
  const uint64_t step = format.smallest_normal();
  const std::array<uint64_t, 12> sizes = {0,
                                          1,
                                          step - 1,
                                          step,
                                          one,
                                          one - step,
                                          one + (random() % 16 * step / 4),
                                          one - (4 * step) + (random() % (12 * step)),
                                          format.infinity() - 1,
                                          format.infinity(),
                                          format.infinity() + 1,
                                          format.quiet_nan()};
  const uint64_t size = sizes[random() % sizes.size()];
  return random() % 2 == 0 ? size : size | format.sign();
}

}  // namespace

UInt128 edge_pattern(unsigned width, std::mt19937_64& random) {
  const uint64_t kind = random() % 8;
  const UInt128 high = random();
  if (kind == 0) return high << 64 | random();
  if (kind == 1) return static_cast<UInt128>(static_cast<Int128>(high % 41) - 8);
  if (kind == 2) return (UInt128{1} << (high % width)) - (random() % 2);
  if (kind == 3 && width >= 32) {
    const UInt128 upper = edge_pattern(width / 2, random) << (width / 2);
    return upper | Value::bits(width / 2, edge_pattern(width / 2, random)).raw();
  }
  if (width < 16) return high;
  return edge_float(FloatFormat(FloatFormat::exists(width) ? width : 32), random);
}

Sampler::Sampler(Term condition)
    : condition_(condition), runner_({&condition, 1}), random_(runner_.terms().size()) {
  for (const Term term : runner_.terms()) {
    if (term->kind == TermNode::kVariable) variables_.push_back(term);
  }
}

bool Sampler::holds(const Assignment& assignment) {
  runner_.run(assignment);
  return runner_[condition_].is_true();
}

void Sampler::simplify(Assignment& assignment) {
  for (auto& [variable, value] : assignment) {
    const unsigned width = variable->shape.width;
    std::vector<UInt128> plainer = {0};
    if (FloatFormat::exists(width)) {
      plainer.insert(plainer.end(), {round_double(width, 1).raw(), round_double(width, -0.5).raw(), 1, 2});
    }
    for (const UInt128 pattern : plainer) {
      const Value before = std::exchange(value, value_for(variable, pattern));
      if (holds(assignment)) break;
      value = before;
    }
  }
}

std::optional<Assignment> Sampler::search(const Assignment& start) {
  Assignment assignment = start;
  for (int i = 0; !holds(assignment); ++i) {
    if (i == kTries) return std::nullopt;
    assignment = start;
    for (const Term variable : variables_) {
      if (start.empty() || random_() % 4 == 0) {
        assignment[variable] = value_for(variable, edge_pattern(variable->shape.width, random_));
      }
    }
  }
  simplify(assignment);
  return assignment;
}

}  // namespace remir::prove
