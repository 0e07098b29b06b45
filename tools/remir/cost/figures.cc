#include "tools/remir/cost/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace remir {

void add_to_total(const gcn::Cost& cost, gcn::Cost& total) {
  total.work.add(cost.work);
  total.vgprs = std::max(total.vgprs, cost.vgprs);
  total.agprs = std::max(total.agprs, cost.agprs);
  total.sgprs = std::max(total.sgprs, cost.sgprs);
  if (cost.occupancy != 0 && (total.occupancy == 0 || cost.occupancy < total.occupancy))
    total.occupancy = cost.occupancy;
  total.is_estimate |= cost.is_estimate;
}

Json json_of(const gcn::Cost& cost) {
  Json json = Json::object();
  for (const Figure& figure : kFigures) json.set(figure.key, figure.of(cost));
  if (cost.occupancy == 0) json.set("occupancy", Json());
  json.set("estimate", cost.is_estimate);
  return json;
}

std::string table_text(const Rows& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column + 1 < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t column = 0; column + 1 < row.size(); ++column)
      text += fmt::format("{:>{}}  ", row[column], widths[column]);
    text += row.back();
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string bar(int64_t value, int64_t most) {
  constexpr int64_t kCells = 12;
  const int64_t cells = most == 0 ? 0 : std::min(kCells, ((std::abs(value) * kCells) + most - 1) / most);
  return fmt::format("{:█<{}}{:{}} ", "", cells, "", kCells - cells);
}

}  // namespace remir
