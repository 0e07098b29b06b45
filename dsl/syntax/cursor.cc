#include "dsl/syntax/cursor.h"

#include <fmt/core.h>

#include <algorithm>

namespace remir::syntax {
namespace {

constexpr size_t kMaxErrors = 20;

bool is_word_char(char c) {
  const int lower = c | 0x20;
  return (lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

Diagnostic syntax_error(const ParseState& state) {
  const std::string_view rest(state.furthest, state.end);
  const std::string_view found = rest.substr(0, std::max<size_t>(word_length(rest), 1));
  std::vector<std::string> choices;
  std::vector<std::string_view> keywords;
  for (const Expectation& expected : state.expected) {
    std::string choice =
        expected.is_literal ? fmt::format("'{}'", expected.what) : std::string(expected.what);
    if (std::ranges::count(choices, choice) == 0) choices.push_back(std::move(choice));
    if (expected.is_literal && word_length(expected.what) > 1) keywords.push_back(expected.what);
  }
  std::string message = choices.empty() ? "this does not belong here" : "expected ";
  for (size_t i = 0; i < choices.size(); ++i) {
    message += (i == 0 ? "" : i + 1 == choices.size() ? " or " : ", ") + choices[i];
  }
  if (rest.empty()) {
    message += ", but the file ends; is it cut off?";
  } else if (rest[0] == '\n') {
    message += ", but the line ends";
  } else if (static_cast<unsigned char>(rest[0]) >= 0x80) {
    message += ", not a character outside ASCII, such as a curly quote or a no-break space";
  } else if (rest[0] == '#' || rest[0] == ';') {
    message += "; a comment starts with '//'";
  } else if (found.size() > 2) {
    message += did_you_mean(found, keywords);
  }
  return {Severity::kError, state.file, found, message};
}

const char* next_item(const char* from, const char* end) {
  const std::string_view rest(from, end);
  for (size_t at = rest.find('\n'); at != std::string_view::npos; at = rest.find('\n', at + 1)) {
    if (word_length(rest.substr(at + 1)) != 0) return from + at + 1;
  }
  return end;
}

}  // namespace

void Nesting::deepen(const Cursor& at) {
  if (++state_.nesting <= 2 * kMaxNesting && state_.steps_left-- != 0) return;
  throw InputError(state_.file, at.rest().substr(0, 1),
                   fmt::format("this expression nests deeper than the limit of {}", kMaxNesting));
}

size_t word_length(std::string_view text) {
  size_t length = 0;
  while (length < text.size()) {
    if (!is_word_char(text[length])) {
      if (!text.substr(length).starts_with("${")) break;
      size_t close = length + 2;
      while (close < text.size() && is_word_char(text[close])) ++close;
      if (close == text.size() || text[close] != '}') break;
      length = close;
    }
    ++length;
  }
  return length;
}

void Cursor::skip_more() {
  while (at != state->end) {
    if (*at == ' ' || *at == '\t' || *at == '\r' || (*at == '\n' && skips_newlines)) {
      ++at;
    } else if (*at == '/' && rest().starts_with("//")) {
      at = std::find(at, state->end, '\n');
    } else {
      break;
    }
  }
}

Node& Cursor::push(Syntax kind, std::string_view source) {
  if (state->nodes.size() != nodes) state->nodes.resize(nodes);
  ++nodes;
  Node& node = state->nodes.emplace_back();
  node.kind = kind;
  node.source = source;
  return node;
}

void Cursor::close(Syntax kind, Cursor start) {
  start.skip();
  const std::string_view source(std::min(start.at, at), at);
  if (nodes == start.nodes) {
    push(kind, source).text = source;
    return;
  }
  // It takes the place of its first child.
  Node& node = state->nodes[start.nodes];
  std::vector<Node> children(std::make_move_iterator(&node),
                             std::make_move_iterator(state->nodes.data() + nodes));
  nodes = start.nodes + 1;
  node.kind = kind;
  node.source = source;
  node.text.clear();
  node.children = std::move(children);
}

void Cursor::expect(std::string_view what, bool is_literal) const {
  if (at > state->furthest) {
    state->furthest = at;
    state->expected.clear();
  }
  if (at == state->furthest && !what.empty()) state->expected.push_back({what, is_literal});
}

bool Cursor::literal(std::string_view text) {
  Cursor next = *this;
  next.skip();
  const std::string_view ahead = next.rest();
  if (!ahead.starts_with(text[0]) || !ahead.starts_with(text) ||
      (is_word_char(text.back()) && word_length(ahead.substr(text.size())) != 0)) {
    return next.fail(text, true);
  }
  at = next.at + text.size();
  return true;
}

bool Cursor::leaf(Syntax kind, size_t (*length)(std::string_view), std::string_view what) {
  Cursor next = *this;
  next.skip();
  const std::string_view token = next.rest().substr(0, length(next.rest()));
  if (token.empty()) return next.fail(what);
  at = next.at + token.size();
  push(kind, token).text.append(token);
  return true;
}

bool Cursor::line_end() {
  Cursor next = *this;
  next.skips_newlines = false;
  next.skip();
  return next.rest().empty() || *next == '\n' || *next == '}' || next.fail("the end of the line");
}

std::vector<Node> parse_items(const SourceFile& file, Grammar item, std::vector<Diagnostic>& errors) {
  std::string_view text = file.text();
  if (text.size() > kMaxFileBytes) {
    errors.emplace_back(Severity::kError, file, text.substr(0, 1),
                        "the file is larger than the limit of 16 MiB");
    return {};
  }
  if (text.find('\0') != std::string_view::npos) {
    errors.emplace_back(Severity::kError, file, text.substr(0, 0),
                        "the file is binary or UTF-16; save it as UTF-8");
    return {};
  }
  if (text.find('\r') != std::string_view::npos && text.find('\n') == std::string_view::npos) {
    errors.emplace_back(Severity::kError, file, text.substr(0, 0),
                        "its lines end in CR alone; save it with LF or CRLF");
    return {};
  }
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  ParseState state{.file = file, .end = text.data() + text.size(), .steps_left = 16 * text.size() + 10000};
  Cursor cursor{.at = text.begin(), .state = &state};
  while (errors.size() < kMaxErrors) {
    cursor.skips_newlines = true;
    cursor.skip();
    cursor.skips_newlines = false;
    if (cursor.at == state.end) break;
    state.furthest = cursor.at;
    state.expected.clear();
    const size_t steps_before = state.steps_left;
    const auto take_item = [&](bool explains) {
      state.is_explaining = explains;
      state.nesting = 0;
      state.steps_left = steps_before;
      Cursor next = cursor;
      return item(next) && next.line_end() && next.at != cursor.at && (cursor = next, true);
    };
    try {
      if (take_item(false) || take_item(true)) continue;
      errors.push_back(syntax_error(state));
    } catch (const InputError& error) {
      errors.push_back(error.diagnostics().front());
      break;
    }
    const Cursor start = cursor;
    for (int words = 0; words < 2; ++words) cursor.leaf(Syntax::kName, word_length, "");
    cursor.at = next_item(std::max(start.at, state.furthest - 1), state.end);
    cursor.close(Syntax::kBroken, start);
  }
  state.nodes.resize(cursor.nodes);
  return std::move(state.nodes);
}

}  // namespace remir::syntax
