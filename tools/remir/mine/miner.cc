#include "tools/remir/mine/miner.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <tuple>

#include "tools/remir/io/console.h"
#include "tools/remir/io/interrupt.h"
#include "tools/remir/io/ordered_tasks.h"
#include "tools/remir/mine/search.h"

namespace remir::mine {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kCostOfPairs = 8;  // beside a search for one instruction
constexpr size_t kMostProofs = 6;   // of one tree's candidates

struct Job {
  const Shape* shape;
  const Census::Variants::value_type* variant;
  bool wants_pairs;
  double promise;
};

// A rule for one variant mostly serves the others of its shape, so each further one promises less.
std::vector<Job> jobs_of(const Census& census) {
  std::vector<Job> jobs;
  for (const auto& [shape, variants] : census.shapes) {
    std::vector<const Census::Variants::value_type*> ordered;
    double total = 0;
    for (const auto& variant : variants) {
      ordered.push_back(&variant);
      total += static_cast<double>(variant.second.count);
    }
    std::ranges::sort(ordered, std::greater(), [](const auto* variant) { return variant->second.count; });
    double rank = 0;
    for (const auto* variant : ordered) {
      ++rank;
      const double promise = std::max(static_cast<double>(variant->second.count), total / (rank * rank));
      jobs.push_back({&shape, variant, false, promise});
      if (shape.nodes.size() > 1) jobs.push_back({&shape, variant, true, promise / kCostOfPairs});
    }
  }
  std::ranges::sort(jobs, {},
                    [](const Job& job) { return std::tuple(-job.promise, job.shape->nodes.size()); });
  return jobs;
}

bool have_same_opcodes(const Shape& first, const Shape& second) {
  return std::ranges::equal(first.nodes, second.nodes, {}, &Node::opcode, &Node::opcode);
}

class Miner {
 public:
  Miner(const Census& census, Clock::time_point deadline)
      : census_(census), deadline_(deadline), jobs_(jobs_of(census)) {}

  void work() {
    while (!is_over()) {
      const size_t index = next_++;
      if (index >= jobs_.size()) return;
      search(jobs_[index]);
      const std::shared_lock lock(mutex_);
      show_status(fmt::format("{} of {} searches, {}, {} s left", index + 1, jobs_.size(),
                              count_of(rules_.size(), "rule"),
                              std::chrono::ceil<std::chrono::seconds>(deadline_ - Clock::now()).count()));
    }
  }

  Yield finish() {
    clear_progress();
    for (FoundRule& rule : rules_) count_places(rule);
    std::ranges::sort(rules_, std::greater(), [](const FoundRule& rule) {
      const auto count = static_cast<int64_t>(rule.count);
      return std::tuple(count * rule.saving.bytes, count * rule.saving.cycles);
    });
    const size_t searches = std::min(next_.load(), jobs_.size());
    return {std::move(rules_), searches, jobs_.size() - searches};
  }

 private:
  bool is_over() const { return is_interrupted() || Clock::now() >= deadline_; }

  bool is_covered(const Tree& tree) const {
    return std::ranges::any_of(rules_, [&](const FoundRule& rule) {
      const auto is_its_root = [&](const Node& node) {
        return node.opcode == rule.draft.tree.shape.root().opcode;
      };
      return std::ranges::any_of(tree.shape.nodes, is_its_root) && rule.loaded->fires_in(tree);
    });
  }

  void search(const Job& job) {
    const Tree tree{*job.shape, job.variant->first};
    const std::vector<Code> candidates = candidates_for(tree, job.wants_pairs);
    if (const std::shared_lock lock(mutex_); candidates.empty() || is_covered(tree)) return;
    for (size_t index = 0; index < std::min(candidates.size(), kMostProofs) && !is_over(); ++index) {
      std::optional<FoundRule> found = FoundRule::from(tree, candidates[index]);
      if (!found) continue;
      found->place = job.variant->second.first;
      const std::lock_guard lock(mutex_);
      if (is_covered(tree)) return;
      std::erase_if(rules_, [&](const FoundRule& rule) { return found->loaded->fires_in(rule.draft.tree); });
      return rules_.push_back(std::move(*found));
    }
  }

  void count_places(FoundRule& rule) const {
    for (const auto& [shape, variants] : census_.shapes) {
      if (!have_same_opcodes(shape, rule.draft.tree.shape)) continue;
      for (const auto& [numbers, sightings] : variants)
        rule.count += rule.loaded->fires_in({shape, numbers}) ? sightings.count : 0;
    }
  }

  const Census& census_;
  Clock::time_point deadline_;
  std::vector<Job> jobs_;
  std::atomic<size_t> next_ = 0;
  std::shared_mutex mutex_;  // for the rules
  std::vector<FoundRule> rules_;
};

}  // namespace

Yield mine_rules(const Census& census, Clock::time_point deadline, uint64_t threads) {
  Miner miner(census, deadline);
  uint64_t workers = threads != 0 ? threads : std::max(std::thread::hardware_concurrency(), 1U);
  run_ordered_tasks(workers, [&]() -> std::optional<Task> {
    if (workers == 0) return std::nullopt;
    --workers;
    return Task{[&] { miner.work(); }, [] {}};
  });
  return miner.finish();
}

}  // namespace remir::mine
