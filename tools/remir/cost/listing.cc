#include "tools/remir/cost/listing.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/count_of.h"

namespace remir {
namespace {

gcn::Cost total_of(const std::vector<FunctionCost>& functions) {
  gcn::Cost total;
  for (const FunctionCost& each : functions) add_to_total(each.cost, total);
  return total;
}

}  // namespace

std::string listing_text(std::vector<FunctionCost> functions, bool is_for_terminal) {
  const gcn::Cost total = total_of(functions);
  std::vector<Figure> shown(kFigures.begin(), kFigures.end());
  std::erase_if(shown, [&](const Figure& figure) { return figure.key == "agprs" && total.agprs == 0; });
  Rows rows(1);
  for (const Figure& figure : shown) rows[0].emplace_back(figure.heading);
  rows[0].emplace_back("function");
  const auto add_row = [&](const gcn::Cost& cost, std::string label) {
    std::vector<std::string>& row = rows.emplace_back();
    for (const Figure& figure : shown) {
      const bool is_none = figure.is_better_higher && figure.of(cost) == 0;
      row.push_back(is_none ? "-" : fmt::format("{}{}", cost.is_estimate ? "~" : "", figure.of(cost)));
    }
    row.push_back(std::move(label));
  };
  const size_t count = functions.size();
  if (is_for_terminal) {
    std::ranges::sort(functions, {}, [](const FunctionCost& each) {
      return std::pair(-each.cost.work.bytes, each.label());
    });
    functions.resize(std::min(count, kRowsOnTerminal));
  }
  for (const FunctionCost& each : functions)
    add_row(each.cost,
            (is_for_terminal ? bar(each.cost.work.bytes, functions[0].cost.work.bytes) : "") + each.label());
  add_row(total, fmt::format("total of {}{}", count_of(count, "function"),
                             functions.size() < count ? "; --json lists each" : ""));
  return table_text(rows) + std::string(total.is_estimate ? kEstimateNote : "");
}

Json listing_json(const std::vector<FunctionCost>& functions) {
  Json all = Json::array();
  for (const FunctionCost& each : functions) {
    Json json = json_of(each.cost);
    json.set("name", each.name);
    if (!each.file.empty()) json.set("file", each.file);
    all.push_back(json);
  }
  return Json::object({{"totals", json_of(total_of(functions))}, {"functions", all}});
}

}  // namespace remir
