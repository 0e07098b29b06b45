#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <vector>

#include "dsl/syntax/node.h"
#include "engine/base/diagnostic.h"

namespace remir::syntax {

inline constexpr unsigned kMaxNesting = 100;
inline constexpr size_t kMaxFileBytes = size_t{16} << 20;

struct Expectation {
  std::string_view what;
  bool is_literal;
};

struct ParseState {
  const SourceFile& file;
  const char* end;
  std::vector<Node> nodes;
  bool is_explaining = false;  // an item with a syntax error is parsed again, to fill in the next two
  const char* furthest = nullptr;
  std::vector<Expectation> expected;
  unsigned nesting = 0;
  size_t steps_left = 0;  // so that no input makes backtracking take long
};

// X3's iterator. It counts the nodes made so far, so that X3's backtracking also takes nodes back.
struct Cursor {
  using iterator_category = std::forward_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at = nullptr;
  ParseState* state = nullptr;
  uint32_t nodes = 0;
  bool skips_newlines = false;

  const char& operator*() const { return *at; }
  Cursor& operator++() { return ++at, *this; }
  bool operator==(const Cursor& other) const { return at == other.at; }

  std::string_view rest() const { return {at, state->end}; }
  // Past blanks and `//` comments. The zeros after the file end a run of spaces.
  void skip() {
    while (*at == ' ') ++at;
    if (*at < ' ' || *at == '/') skip_more();
  }
  void skip_more();
  Node& push(Syntax kind, std::string_view source);
  // Makes a node of those made since `start`; with none, a leaf.
  void close(Syntax kind, Cursor start);
  // Notes what would have been right here, for the syntax error. Returns false.
  bool fail(std::string_view what, bool is_literal = false) const {
    if (state->is_explaining) expect(what, is_literal);
    return false;
  }
  void expect(std::string_view what, bool is_literal) const;

  // Each of these skips first, and moves only if it matches.
  bool literal(std::string_view text);
  // `length` measures the token at the start of its argument; 0 if there is none.
  bool leaf(Syntax kind, size_t (*length)(std::string_view), std::string_view what);
  bool line_end();
};

// Every later stage recurses over the tree, so its height is limited here.
class Nesting {
 public:
  explicit Nesting(const Cursor& at) : state_(*at.state), outer_(state_.nesting) { deepen(at); }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { state_.nesting = outer_; }

  // Throws InputError.
  void deepen(const Cursor& at);

 private:
  ParseState& state_;
  unsigned outer_;
};

using Grammar = bool (*)(Cursor&);

// Letters, digits, `_` and `${NAME}`.
size_t word_length(std::string_view text);

// Parses `item` again and again to the end of the file. An item with a syntax error becomes a kBroken, up to
// the next line that starts with a letter, so that one run reports several and the rest of the tree stands.
std::vector<Node> parse_items(const SourceFile& file, Grammar item, std::vector<Diagnostic>& errors);

}  // namespace remir::syntax
