#include "tools/remir/cost/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <tuple>
#include <utility>

namespace remir {
namespace {

constexpr size_t kMostMovers = 5;

using Pair = Comparison::Pair;

std::pair<gcn::Cost, gcn::Cost> totals_of(const Comparison& comparison) {
  gcn::Cost before, after;
  for (const Pair& pair : comparison.pairs) {
    add_to_total(pair.before.cost, before);
    add_to_total(pair.after, after);
  }
  for (const FunctionCost& each : comparison.only_before) add_to_total(each.cost, before);
  for (const FunctionCost& each : comparison.only_after) add_to_total(each.cost, after);
  return {before, after};
}

// Below zero for a gain. Occupancy weighs most, then bytes.
auto loss_of(const Pair& pair) {
  const gcn::Cost &before = pair.before.cost, &after = pair.after;
  return std::tuple(before.occupancy - after.occupancy, after.work.bytes - before.work.bytes,
                    after.work.cycles - before.work.cycles,
                    after.work.instructions - before.work.instructions, after.vgprs - before.vgprs,
                    after.agprs - before.agprs, after.sgprs - before.sgprs);
}

std::string signed_text(int64_t change) { return change == 0 ? "0" : fmt::format("{:+}", change); }

std::string bar_of_change(Stream stream, int64_t change, int64_t most) {
  return is_terminal(stream) ? paint(stream, change < 0 ? Colour::kGreen : Colour::kRed, bar(change, most))
                             : "";
}

std::string totals_text(const gcn::Cost& before, const gcn::Cost& after, Stream stream) {
  Rows rows{{"before", "after", "change", "", ""}};
  for (const Figure& figure : kFigures) {
    const int64_t old = figure.of(before), now = figure.of(after);
    if (old == 0 && now == 0) continue;
    const double share = old == 0 ? 0 : 100.0 * static_cast<double>(now - old) / static_cast<double>(old);
    const Colour colour = (now < old) != figure.is_better_higher ? Colour::kGreen : Colour::kRed;
    rows.push_back({fmt::format("{}{}", before.is_estimate ? "~" : "", old),
                    fmt::format("{}{}", after.is_estimate ? "~" : "", now), signed_text(now - old),
                    share == 0 ? "" : fmt::format("{:+.2f}%", share),
                    now == old ? std::string(figure.heading) : paint(stream, colour, figure.heading)});
  }
  return table_text(rows);
}

std::string rules_text(const std::map<std::string_view, RuleGain>& rules, Stream stream) {
  std::vector<std::pair<std::string_view, RuleGain>> sorted(rules.begin(), rules.end());
  std::ranges::sort(sorted, {}, [](const auto& rule) {
    return std::pair(-std::abs(rule.second.change.bytes), rule.first);
  });
  if (is_terminal(stream)) sorted.resize(std::min(sorted.size(), kRowsOnTerminal));
  Rows rows{{"rewrites", "instructions", "bytes", "cycles", "rule"}};
  for (const auto& [name, gain] : sorted) {
    rows.push_back({std::to_string(gain.rewrites), signed_text(gain.change.instructions),
                    signed_text(gain.change.bytes), signed_text(gain.change.cycles),
                    bar_of_change(stream, gain.change.bytes, std::abs(sorted[0].second.change.bytes)) +
                        std::string(name)});
  }
  return rules.empty() ? "" : '\n' + table_text(rows);
}

std::string movers_text(std::string_view heading, std::vector<const Pair*> movers, Stream stream) {
  movers.resize(std::min(movers.size(), kMostMovers));
  int64_t most = 0;
  for (const Pair* pair : movers) most = std::max(most, std::abs(std::get<1>(loss_of(*pair))));
  Rows rows(1);
  for (const Figure& figure : kFigures) {
    const auto has_it = [&](const Pair* pair) {
      return figure.of(pair->before.cost) + figure.of(pair->after) != 0;
    };
    if (std::ranges::none_of(movers, has_it)) continue;
    rows.resize(movers.size() + 1);
    rows[0].emplace_back(figure.heading);
    for (size_t index = 0; index < movers.size(); ++index)
      rows[index + 1].push_back(
          signed_text(figure.of(movers[index]->after) - figure.of(movers[index]->before.cost)));
  }
  rows[0].emplace_back(heading);
  for (size_t index = 0; index < movers.size(); ++index)
    rows[index + 1].push_back(bar_of_change(stream, std::get<1>(loss_of(*movers[index])), most) +
                              movers[index]->before.label());
  return movers.empty() ? "" : '\n' + table_text(rows);
}

std::string lone_text(std::string_view side, const std::vector<FunctionCost>& functions) {
  if (functions.empty()) return "";
  return fmt::format("{} only {}, such as {}\n", count_of(functions.size(), "function"), side,
                     functions[0].label());
}

}  // namespace

Comparison Comparison::of(const std::vector<FunctionCost>& before, const std::vector<FunctionCost>& after) {
  std::map<std::string, std::deque<const FunctionCost*>> unpaired;
  for (const FunctionCost& each : after) unpaired[each.label()].push_back(&each);
  Comparison comparison;
  for (const FunctionCost& each : before) {
    std::deque<const FunctionCost*>& namesakes = unpaired[each.label()];
    if (namesakes.empty()) {
      comparison.only_before.push_back(each);
    } else {
      comparison.pairs.push_back({each, namesakes.front()->cost});
      namesakes.pop_front();
    }
  }
  for (const auto& [label, namesakes] : unpaired) {
    for (const FunctionCost* each : namesakes) comparison.only_after.push_back(*each);
  }
  return comparison;
}

std::string Comparison::text(Stream stream) const {
  const auto [before, after] = totals_of(*this);
  std::vector<const Pair*> gained, lost;
  for (const Pair& pair : pairs) {
    const auto loss = loss_of(pair);
    if (loss != decltype(loss)()) (loss < decltype(loss)() ? gained : lost).push_back(&pair);
  }
  const auto loss = [](const Pair* pair) { return std::pair(loss_of(*pair), pair); };
  std::ranges::sort(gained, std::less(), loss);
  std::ranges::sort(lost, std::greater(), loss);
  return totals_text(before, after, stream) + rules_text(rules, stream) +
         movers_text("gained most", gained, stream) + movers_text("lost most", lost, stream) +
         fmt::format("\n{}: {} gained, {} lost, {} the same\n", count_of(pairs.size(), "function"),
                     gained.size(), lost.size(), pairs.size() - gained.size() - lost.size()) +
         lone_text("before", only_before) + lone_text("after", only_after) +
         std::string(before.is_estimate || after.is_estimate ? kEstimateNote : "");
}

Json Comparison::json() const {
  const auto [before, after] = totals_of(*this);
  Json functions = Json::array(), by_rule = Json::object();
  const auto add = [&](const FunctionCost& function, const Json& old, const Json& now) {
    Json json = Json::object({{"name", function.name}, {"before", old}, {"after", now}});
    if (!function.file.empty()) json.set("file", function.file);
    functions.push_back(json);
  };
  for (const Pair& pair : pairs) add(pair.before, json_of(pair.before.cost), json_of(pair.after));
  for (const FunctionCost& each : only_before) add(each, json_of(each.cost), {});
  for (const FunctionCost& each : only_after) add(each, {}, json_of(each.cost));
  for (const auto& [name, gain] : rules) {
    by_rule.set(name, Json::object({{"rewrites", gain.rewrites},
                                    {"instructions", gain.change.instructions},
                                    {"bytes", gain.change.bytes},
                                    {"cycles", gain.change.cycles}}));
  }
  Json json =
      Json::object({{"before", json_of(before)}, {"after", json_of(after)}, {"functions", functions}});
  if (!rules.empty()) json.set("rules", by_rule);
  return json;
}

}  // namespace remir
