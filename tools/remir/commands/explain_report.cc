#include "tools/remir/commands/explain_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "tools/remir/io/console.h"

namespace remir {
namespace {

constexpr std::array<std::string_view, 4> kKindNames{"missed", "fired", "taken back", "refused"};
constexpr size_t kMostPatternRows = 12;

std::string painted(Colour colour, std::string_view text) { return paint(Stream::kResults, colour, text); }

std::string joined(const std::vector<std::string>& notes) {
  std::string text;
  for (const std::string& note : notes) text += (text.empty() ? "" : "; ") + note;
  return text;
}

std::string family_note(std::string_view member) {
  return member.empty() ? "" : fmt::format(" (for {})", member);
}

std::string miss_text(const Miss& miss) {
  const std::string clause = miss.clause();
  std::string text = fmt::format(
      "  {}{} stops at {}{}{}\n", miss.name, family_note(miss.rule == nullptr ? "" : miss.rule->member),
      painted(Colour::kYellow, miss.stop.label), clause.empty() ? "" : ": ", clause);
  for (const std::string& note : miss.stop.notes) text += fmt::format("    {}\n", note);
  return text;
}

Json array_of(const std::vector<std::string>& lines) {
  Json array = Json::array();
  for (const std::string& line : lines) array.push_back(line);
  return array;
}

}  // namespace

Interest interest_of(const Finding& finding) {
  if (finding.kind != Finding::kMissed) return Interest::kRewrite;
  const Nearness nearness = nearness_of(finding.misses[0]);
  if (nearness == Nearness::kPastPattern) return Interest::kNearMiss;
  return nearness == Nearness::kInPattern ? Interest::kInPattern : Interest::kOnlyCounted;
}

std::string reason_of(const Finding& finding) {
  if (finding.kind != Finding::kMissed) return fmt::format("{} {}", finding.rule, kKindNames[finding.kind]);
  const Miss& miss = finding.misses[0];
  const std::string reason = fmt::format("{} stops at {}", miss.name, miss.stop.label);
  if (nearness_of(miss) == Nearness::kOtherProducer) return reason + ": the producer is another opcode";
  return miss.stage == Miss::kInPattern ? fmt::format("{}: {}", reason, miss.clause()) : reason;
}

std::string finding_text(std::string_view path, std::string_view stage, const Finding& finding) {
  std::string text =
      fmt::format("{} {}{}{}\n", painted(Colour::kBold, fmt::format("{}:{}:", path, finding.line)), stage,
                  stage.empty() ? "" : ": ", finding.instr);
  for (const Miss& miss : finding.misses) text += miss_text(miss);
  if (finding.kind == Finding::kMissed) return text;
  const std::string verb =
      painted(finding.kind == Finding::kFired ? Colour::kGreen : Colour::kRed,
              finding.kind == Finding::kTakenBack ? "fired and was taken back" : kKindNames[finding.kind]);
  text += fmt::format("  {}{} {}{}{}\n", finding.rule, family_note(finding.member), verb,
                      finding.reason.empty() ? "" : ": ", finding.reason);
  for (const std::string& line : finding.before)
    text += fmt::format("    {}\n", painted(Colour::kRed, "- " + line));
  for (const std::string& line : finding.after)
    text += fmt::format("    {}\n", painted(Colour::kGreen, "+ " + line));
  return text;
}

Json finding_json(std::string_view path, std::string_view function, const Finding& finding) {
  Json stops = Json::array();
  for (const Miss& miss : finding.misses) {
    stops.push_back(Json::object({{"rule", miss.name},
                                  {"label", miss.stop.label},
                                  {"clause", miss.clause()},
                                  {"notes", array_of(miss.stop.notes)}}));
  }
  Json json = Json::object({{"path", path},
                            {"line", finding.line},
                            {"function", function},
                            {"instruction", finding.instr},
                            {"outcome", kKindNames[finding.kind]},
                            {"stops", stops}});
  if (finding.kind == Finding::kMissed) return json;
  json.set("rule", finding.rule);
  json.set("before", array_of(finding.before));
  json.set("after", array_of(finding.after));
  if (!finding.reason.empty()) json.set("reason", finding.reason);
  return json;
}

void ExplainSummary::add(std::string_view path, const Finding& finding) {
  const std::string reason = reason_of(finding);
  Row& row = rows_[reason];
  if (row.count++ != 0) return;
  const bool is_missed = finding.kind == Finding::kMissed;
  row = {finding.kind,
         interest_of(finding),
         1,
         reason,
         std::string(path),
         finding.line,
         is_missed ? joined(finding.misses[0].stop.notes) : finding.reason};
}

std::vector<const ExplainSummary::Row*> ExplainSummary::sorted() const {
  std::vector<const Row*> rows;
  rows.reserve(rows_.size());
  for (const auto& entry : rows_) rows.push_back(&entry.second);
  std::ranges::sort(rows, {}, [](const Row* row) {
    return std::tuple(row->kind != Finding::kFired, row->interest, ~row->count,
                      std::string_view(row->reason));
  });
  return rows;
}

std::string ExplainSummary::text() const {
  std::string text;
  size_t pattern_rows = 0;
  uint64_t left_out = 0;
  for (const Row* row : sorted()) {
    if (row->interest >= Interest::kInPattern && ++pattern_rows > kMostPatternRows) {
      left_out += row->count;
      continue;
    }
    text += fmt::format("{:7}  {}\n", row->count,
                        row->kind == Finding::kFired ? painted(Colour::kGreen, row->reason) : row->reason);
    if (row->kind != Finding::kFired && row->interest != Interest::kOnlyCounted)
      text += fmt::format("           first at {}:{}{}{}\n", row->path, row->line,
                          row->detail.empty() ? "" : ": ", row->detail);
  }
  if (left_out != 0)
    text += fmt::format("{:7}  stop at {} of patterns\n", left_out,
                        count_of(pattern_rows - kMostPatternRows, "other part"));
  return text;
}

Json ExplainSummary::json() const {
  Json rows = Json::array();
  for (const Row* row : sorted())
    rows.push_back(Json::object(
        {{"reason", row->reason}, {"count", row->count}, {"path", row->path}, {"line", row->line}}));
  return rows;
}

}  // namespace remir
