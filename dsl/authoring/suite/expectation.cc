#include "dsl/authoring/suite/expectation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace remir {
namespace {

constexpr std::string_view kLiveIns = "liveins:";
constexpr std::string_view kSuccessors = "successors:";
// Past this many pairs of lines, they are paired by position.
constexpr size_t kMostPairsWeighed = 1U << 24;

std::string_view margin_of(std::string_view line) {
  return {line.begin(), skip_blanks(line.begin(), line.end())};
}

struct OldLine {
  std::string_view whole;                  // without its ending
  std::optional<std::string_view> margin;  // none on the line of the brace
  std::string_view code, comment;
  size_t block = 0;

  bool is_label() const { return code.starts_with("bb."); }
  std::string_view heading() const {
    return code.starts_with(kLiveIns) ? kLiveIns : code.starts_with(kSuccessors) ? kSuccessors : "";
  }
};

struct OldBody {
  std::string_view text;                   // from the end of the line of `body:`, or all of `expect`
  std::optional<std::string_view> margin;  // that of `body:`
  std::vector<OldLine> lines;
};

OldBody read_body(std::string_view mir) {
  OldBody body{.text = mir};
  const bool is_document = is_whole_document(mir);
  size_t labels = 0;
  for (std::string_view rest = mir; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    const bool is_at_brace = line.begin() == mir.begin();
    if (line.ends_with('\r')) line.remove_suffix(1);
    const auto [code, comment] = split_comment(line, ';');
    if (is_document && !body.margin) {
      if (code.starts_with("body:")) body = {line.substr(line.size()), margin_of(line)};
      continue;
    }
    if (is_document && !code.empty() && margin_of(line).size() <= body.margin->size()) break;
    if (is_at_brace && trim(line).empty()) continue;
    labels += code.starts_with("bb.") ? 1 : 0;
    body.lines.push_back({line, is_at_brace ? std::nullopt : std::optional(margin_of(line)), code, comment,
                          std::max<size_t>(labels, 1) - 1});
  }
  // What follows the last line of a document's body belongs to the next key.
  const auto is_outside = [&](const OldLine& line) {
    return trim(line.whole).empty() || (is_document && line.margin->size() <= body.margin->size());
  };
  while (!body.lines.empty() && is_outside(body.lines.back())) body.lines.pop_back();
  if (is_document && !body.lines.empty()) body.text = {body.text.begin(), body.lines.back().whole.end()};
  return body;
}

std::string heading_of(const Function& function, size_t block, std::string_view heading) {
  if (block >= function.blocks().size()) return "";
  std::vector<std::string> names;
  if (heading == kSuccessors) {
    for (const Block* next : function.blocks()[block]->successors)
      names.push_back(fmt::format("%bb.{}", next->number));
  } else {
    for (const auto& [reg, lane_mask] : function.blocks()[block]->live_ins)
      names.push_back(
          fmt::format("{}{}{}", function.register_name(reg), lane_mask.empty() ? "" : ":", lane_mask));
  }
  std::ranges::sort(names);
  std::string line(heading);
  for (const std::string& name : names) line += (&name == names.data() ? " " : ", ") + name;
  return line;
}

struct NewLine {
  std::string code;
  size_t depth = 0;  // in a bundle
};

// The result's body, with the labels and headings that the old one has.
std::vector<NewLine> new_lines(const OldBody& old, const Snippet* expected, const Snippet& actual) {
  const Function& function = actual.function();
  const bool has_several = function.blocks().size() > 1;
  const bool has_labels = has_several || old.margin || std::ranges::any_of(old.lines, &OldLine::is_label);
  std::vector<NewLine> lines;
  size_t block = 0;
  const auto open_block = [&] {
    const uint32_t number = function.blocks()[block]->number;
    if (has_labels) lines.push_back({fmt::format("bb.{}:", number)});
    for (const OldLine& line : old.lines) {
      if (line.block != block) continue;
      const std::string_view name = line.code.substr(0, line.code.find_first_of(". (:", 3));
      if (line.is_label() && name == fmt::format("bb.{}", number)) lines.back().code = line.code;
      if (line.heading().empty()) continue;
      std::string now = heading_of(function, block, line.heading());
      const bool holds =
          expected != nullptr && heading_of(expected->function(), block, line.heading()) == now;
      lines.push_back({holds ? std::string(line.code) : std::move(now)});
    }
    ++block;
  };
  if (!has_several && !function.blocks().empty()) open_block();
  const std::string body = actual.body();
  for (std::string_view rest = body; !rest.empty();) {
    const std::string_view line = take_until(rest, '\n');
    if (line.starts_with("bb.")) {
      open_block();
    } else {
      lines.push_back({std::string(trim(line)), margin_of(line).size() - (has_several ? 2 : 0)});
    }
  }
  return lines;
}

// What tells whether two lines stand for the same thing.
struct Likeness {
  explicit Likeness(std::string_view code) {
    kind = code.starts_with("bb.")         ? 'b'
           : code.starts_with(kLiveIns)    ? 'l'
           : code.starts_with(kSuccessors) ? 's'
                                           : 'i';
    bool is_in_name = false;
    for (const char letter : code) {
      is_in_name = letter == '%' || (is_in_name && (std::isalnum(letter & 0xff) != 0 || letter == '_'));
      if (!is_in_name && letter != ' ') unnamed += letter;
    }
    while (!code.empty() && (opcode.empty() || std::isupper(opcode[0] & 0xff) == 0))
      opcode = take_until(code, ' ');
  }

  uint32_t to(const Likeness& other) const {
    return kind != other.kind ? 0 : unnamed == other.unnamed ? 8 : opcode == other.opcode ? 4 : 1;
  }

  char kind;
  std::string unnamed;  // without the names of virtual registers
  std::string_view opcode;
};

// For each old line, the new one that takes its place, in order and most alike; else `lines.size()`.
std::vector<size_t> pair_up(std::span<const OldLine> old, std::span<const NewLine> lines) {
  std::vector<size_t> partners(old.size(), lines.size());
  std::vector<Likeness> from, to;
  for (const OldLine& line : old) from.emplace_back(line.code);
  for (const NewLine& line : lines) to.emplace_back(line.code);
  const auto weight = [&](size_t row, size_t column) {
    return old[row].code.empty() ? 0 : from[row].to(to[column]);
  };
  const bool weighs = old.size() * lines.size() <= kMostPairsWeighed;
  const size_t width = lines.size() + 1;
  // The best total weight of the lines from a row and a column on.
  std::vector<uint32_t> best(weighs ? (old.size() + 1) * width : 0);
  for (size_t row = weighs ? old.size() : 0; row-- > 0;) {
    for (size_t column = lines.size(); column-- > 0;) {
      const size_t at = row * width + column;
      best[at] = std::max({best[at + 1], best[at + width], best[at + width + 1] + weight(row, column)});
    }
  }
  for (size_t row = 0, column = 0; row < old.size() && column < lines.size();) {
    const size_t at = row * width + column;
    const uint32_t alike = weight(row, column);
    if (alike != 0 && (!weighs || best[at] == best[at + width + 1] + alike)) {
      partners[row++] = column++;
    } else {
      ++(!weighs || best[at] == best[at + width] ? row : column);
    }
  }
  return partners;
}

// The comments of an old line that are not in its new code, each after a blank.
std::string comments_to_keep(const OldLine& old, std::string_view code) {
  std::string kept;
  for (size_t at = old.code.find("/*"); at != std::string_view::npos; at = old.code.find("/*", at + 2)) {
    const std::string_view rest = old.code.substr(at);
    const std::string_view comment = rest.substr(0, std::min(rest.find("*/"), rest.size()) + 2);
    if (code.find(comment) == std::string_view::npos) kept += fmt::format(" {}", comment);
  }
  if (!old.comment.empty()) kept += std::string_view(old.code.end(), old.comment.end());
  return kept;
}

struct Margins {
  Margins(const RuleTest& test, const OldBody& old, bool has_labels)
      : brace(margin_of(test.file->line_at(test.outcome_source.begin()))),
        label(margin_of(test.file->line_at(trim(test.given).begin()))) {
    if (old.margin) {
      label = std::string(*old.margin) + "  ";
    } else if (label.size() <= brace.size()) {
      label = brace + (brace.starts_with('\t') ? "\t" : "  ");
    }
    const auto first = [&](bool wants_label) {
      const auto found = std::ranges::find_if(old.lines, [&](const OldLine& line) {
        return line.margin && !line.code.empty() && line.is_label() == wants_label;
      });
      return found == old.lines.end() ? std::nullopt : found->margin;
    };
    label = first(true).value_or(first(false).value_or(std::string_view(label)));
    instr = has_labels && !(first(true) && first(false)) ? label + "  "
                                                         : std::string(first(false).value_or(label));
  }

  std::string brace, label, instr;
};

}  // namespace

bool is_whole_document(std::string_view mir) {
  while (!mir.empty()) {
    if (trim(take_until(mir, '\n')).starts_with("body:")) return true;
  }
  return false;
}

std::string listed_headings(const RuleTest& test, const Function& function) {
  std::string lines;
  for (const OldLine& line : read_body(test.expected).lines) {
    if (!line.heading().empty())
      lines += fmt::format("block {} {}\n", line.block, heading_of(function, line.block, line.heading()));
  }
  return lines;
}

TextEdit body_edit(const RuleTest& test, const Snippet* expected, const Snippet& actual) {
  const OldBody old = read_body(test.expected);
  const std::vector<NewLine> lines = new_lines(old, expected, actual);
  const std::vector<size_t> partners = pair_up(old.lines, lines);
  const Margins margins(test, old, !lines.empty() && lines[0].code.starts_with("bb."));
  const std::string_view newline = line_ending_of(test);

  std::string text;
  size_t next = 0;
  const auto add_new_lines_up_to = [&](size_t end) {
    for (; next < end; ++next) {
      const auto& [code, depth] = lines[next];
      text += fmt::format("{}{}{:{}}{}", newline, code.starts_with("bb.") ? margins.label : margins.instr, "",
                          depth, code);
    }
  };
  // Comment lines speak of what follows them, so a new line goes above them.
  std::string comments;
  for (size_t index = 0; index < old.lines.size(); ++index) {
    const OldLine& line = old.lines[index];
    if (partners[index] != lines.size()) {
      add_new_lines_up_to(partners[index]);
      text += std::exchange(comments, "");
      add_new_lines_up_to(next + 1);
      text += comments_to_keep(line, lines[next - 1].code);
    } else if (line.code.empty() && line.margin) {
      (comments += newline) += line.whole;
    } else if (const std::string kept = comments_to_keep(line, ""); !kept.empty()) {
      const std::string_view comment = trim(kept);
      comments +=
          fmt::format("{}{}{}{}", newline, margins.instr, comment.starts_with("/*") ? "; " : "", comment);
    }
  }
  text += comments;
  add_new_lines_up_to(lines.size());
  if (!old.margin) (text += newline) += margins.brace;
  return {old.text, std::move(text)};
}

std::string_view line_ending_of(const RuleTest& test) {
  const std::string_view text = test.file->text();
  const size_t first_newline = text.find('\n', test.source.data() - text.data());
  return first_newline != std::string_view::npos && text[first_newline - 1] == '\r' ? "\r\n" : "\n";
}

CommentedLine split_comment(std::string_view line, char mark) {
  line = trim(line);
  if (line.starts_with("//") || line.starts_with('#')) return {line.substr(0, 0), line};
  char quote = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    if (quote == 0 && line[at] == mark) return {trim(line.substr(0, at)), line.substr(at)};
    const bool is_quote = line[at] == '"' || (line[at] == '\'' && mark == '#');
    if (is_quote && (quote == 0 || quote == line[at])) quote = quote == 0 ? line[at] : '\0';
  }
  return {line, line.substr(line.size())};
}

std::string with_margin(std::string_view text, std::string_view margin) {
  std::string out;
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    out += trim(line).empty() ? "\n" : fmt::format("{}{}\n", margin, line);
  }
  return out;
}

}  // namespace remir
