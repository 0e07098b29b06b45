#include "tools/remir/reduce/pass_failure.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "engine/base/count_of.h"
#include "engine/base/text.h"
#include "engine/validate/validate.h"
#include "tools/remir/io/interrupt.h"
#include "tools/remir/io/ordered_tasks.h"

namespace remir::reduce {
namespace {

// What stays the same of a failure as its function shrinks; empty if there is none.
std::string gist_of(const FunctionResult& result) {
  if (result.exit == Exit::kCheckFailed) {
    std::string_view report = result.verification->difference;
    report.remove_prefix(std::min(report.find("by rule "), report.size()));
    return fmt::format("differs {}", take_until(report, ':'));
  }
  const auto error = std::ranges::find(result.diagnostics, Severity::kError, &Diagnostic::severity);
  if (error == result.diagnostics.end()) return "";
  std::string gist = "fails " + error->message.substr(0, error->message.find('\n'));
  std::erase_if(gist, is_digit);
  return gist;
}

}  // namespace

PassFailure::PassFailure(const Session& session, const Dump& dump) : session_(session) {
  std::vector<size_t> order;
  std::vector<Diagnostic> reasons;
  for (size_t index = 0; index < dump.functions.size(); ++index) {
    Function* function = dump.functions[index].get();
    if (function == nullptr ||
        (!session.functions.empty() && std::ranges::count(session.functions, function->name()) == 0))
      continue;
    if (std::string why = session.why_unfit(function->subtarget()); !why.empty()) {
      if (reasons.empty())
        reasons.emplace_back(Severity::kError, *dump.file, std::string_view(), std::move(why));
    } else if (find_faults(*function, Scrutiny::kStructure).empty()) {
      order.push_back(index);
    }
  }
  std::ranges::sort(order, {},
                    [&](size_t index) { return std::pair(dump.functions[index]->instr_count(), index); });

  std::atomic<bool> is_found = false;
  size_t started = 0, undecided = 0;
  run_ordered_tasks(0, [&]() -> std::optional<Task> {
    if (is_found || is_interrupted() || started == order.size()) return std::nullopt;
    const size_t index = order[started++];
    const auto result = std::make_shared<FunctionResult>();
    return Task{
        [&, index, result] { *result = session.rewrite(dump.module, index, Form::kText, UINT64_MAX); },
        [&, index, result] {
          undecided += result->exit == Exit::kUndecided ? 1 : 0;
          if (is_found || gist_of(*result).empty()) return;
          gist_ = gist_of(*result);
          is_found = true;
          index_ = index;
          function_ = result->name;
        }};
  });
  if (is_found) return;
  if (is_interrupted()) throw InputError("interrupted before a failure was found");
  std::ranges::copy(dump.faults, std::back_inserter(reasons));
  reasons.emplace_back(Severity::kError,
                       fmt::format("nothing to reduce: of {} tried, none fails or differs{}",
                                   count_of(order.size(), "function"),
                                   undecided == 0 ? "" : fmt::format("; {} undecided", undecided)));
  throw InputError(std::move(reasons));
}

std::vector<Diagnostic> PassFailure::messages_in(const Dump& dump) const {
  for (size_t index = 0; index < dump.functions.size(); ++index) {
    if (dump.functions[index] == nullptr || dump.functions[index]->name() != function_) continue;
    FunctionResult result = session_.rewrite(dump.module, index, Form::kText, UINT64_MAX);
    if (gist_of(result) == gist_) return std::move(result.diagnostics);
  }
  return {};
}

}  // namespace remir::reduce
