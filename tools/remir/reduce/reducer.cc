#include "tools/remir/reduce/reducer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/count_of.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/interrupt.h"

namespace remir::reduce {
namespace {

// First those that make the tests quicker.
constexpr std::array kCuts{drop_functions, drop_ir_bodies,     drop_metadata,
                           drop_unused_ir, join_all_blocks,    drop_unreachable_blocks,
                           return_early,   keep_first_edges,   keep_last_edges,
                           merge_blocks,   drop_instructions,  bypass_instructions,
                           drop_outputs,   drop_live_ins,      drop_comments,
                           drop_keys,      drop_ir_parameters, drop_attributes};

size_t count_offered(Cut* cut, const Dump& dump) {
  Choice none;
  cut(dump, none);
  return none.offered();
}

}  // namespace

bool Reducer::attempt(Cut* cut, Choice choice) {
  std::unique_ptr<Dump> candidate;
  try {
    std::string text = cut(*best_, choice);
    if (text == best_->text() || !tried_.insert(std::hash<std::string>()(text)).second) return false;
    candidate = std::make_unique<Dump>(std::make_unique<SourceFile>(best_->file->path(), std::move(text)),
                                       best_->target);
  } catch (const InputError&) {
    return false;
  }
  if (candidate->functions.empty() || candidate->size >= best_->size ||
      candidate->soundness < best_->soundness)
    return false;
  show_status(fmt::format("{}, after {}", best_->size.text(), count_of(tests_++, "test")));
  // The interrupt reaches a command too, whose exit code then says nothing.
  if (!test_(*candidate) || is_interrupted()) return false;
  best_ = std::move(candidate);
  return true;
}

// All at once, then halves, quarters and so on. From the end, so that what is yet to be tried keeps its
// place.
bool Reducer::exhaust(Cut* cut) {
  bool has_kept = false;
  size_t count = count_offered(cut, *best_);
  for (size_t step = count; step > 0; step = step == 1 ? 0 : (std::min(step, count) + 1) / 2) {
    for (size_t end = count; end > 0 && !is_interrupted();) {
      const size_t begin = end - std::min(step, end);
      if (attempt(cut, {begin, end})) {
        has_kept = true;
        count = count_offered(cut, *best_);
      }
      end = std::min(begin, count);
    }
  }
  return has_kept;
}

void Reducer::run() {
  for (bool has_kept = true; std::exchange(has_kept, false);) {
    for (Cut* cut : kCuts) has_kept |= !is_interrupted() && exhaust(cut);
  }
  clear_progress();
}

}  // namespace remir::reduce
