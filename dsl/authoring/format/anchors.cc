#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "dsl/authoring/format/layout.h"

namespace remir::format {
namespace {

constexpr size_t kStep = 2;
constexpr size_t kSectionWidth = std::string_view("match ").size();

// Collects runs of tokens with their anchors. Each token gets that of the shortest run that holds it.
class Anchoring {
 public:
  Anchoring(Tokens& tokens, std::span<const Node> items) : tokens_(tokens) {
    for (const Node& item : items) continue_under(tokens.first(item), item, kStep);
    for_each_node(items, [&](const Node& node) { add_node(node); });
    add_brackets();
  }

  void apply() {
    std::ranges::sort(runs_, {}, [](const Run& run) { return std::tuple(run.begin - run.end, run.order); });
    for (const Run& run : runs_) {
      for (Token& token : std::span(run.begin, run.end)) token.anchor = run.anchor;
    }
  }

 private:
  struct Run {
    Token *begin, *end;
    Token::Anchor anchor;
    size_t order;  // of two that are equally long, the later wins
  };

  void add(Token* begin, Token* end, Token::Anchor anchor) {
    if (begin < end) runs_.push_back({begin, end, anchor, runs_.size()});
  }
  // What follows `start` in the node.
  void continue_under(Token* start, const Node& node, size_t offset = 0) {
    add(start + 1, tokens_.last(node) + 1, {start, offset});
  }

  void add_node(const Node& node) {
    Token* first = tokens_.first(node);
    switch (node.kind) {
      case Syntax::kRule:
      case Syntax::kTest:
      case Syntax::kTable: return add_header(node);
      case Syntax::kMatch:
      case Syntax::kWhere:
      case Syntax::kEmit: return add_section(node);
      case Syntax::kPattern: return add_alternatives(node);
      case Syntax::kChoice:
      case Syntax::kIf: return add_choice(node);
      case Syntax::kLoop: return add_body(node.children.back(), first);
      case Syntax::kBinary:
      case Syntax::kLet: return continue_under(first, node);
      case Syntax::kRefuse:
      case Syntax::kOn: return continue_under(tokens_.after(first), node);
      case Syntax::kStep:
        continue_under(first, node, kStep);
        return node.children.size() > 1 ? continue_under(tokens_.first(node[1]), node) : void();
      case Syntax::kClause:
      case Syntax::kBinding:
      case Syntax::kAlternative:
      case Syntax::kLine:
      case Syntax::kRow: return continue_under(first, node, kStep);
      default: return;
    }
  }

  // A header that goes on stands further in than the body.
  void add_header(const Node& item) {
    Token* first = tokens_.first(item);
    const auto is_body = [](const Node& part) {
      return part.is(Syntax::kMatch) || part.is(Syntax::kGiven) || part.is(Syntax::kBody);
    };
    Token* inside = tokens_.first(*std::ranges::find_if(item.children, is_body));
    Token* brace = item.is(Syntax::kTable) ? inside : tokens_.before(inside);
    add(first + 1, brace, {first, 2 * kStep});
    add(brace, brace + 1, {first});
    owners_[brace] = first;
  }

  void add_section(const Node& section) {
    Token* keyword = tokens_.first(section);
    continue_under(keyword, section, kSectionWidth);
    Token* first = tokens_.after(keyword);
    first->sets_margin = true;
    if (first->newlines == 0) first->padding = kSectionWidth - keyword->text.size() - 1;
  }

  void add_alternatives(const Node& pattern) {
    const std::vector<const Node*> alternatives = pattern.all(Syntax::kAlternative);
    Token* first = tokens_.first(*alternatives[0]);
    if (alternatives.size() > 1) add(first, first + 1, {tokens_.first(pattern), 2 * kStep});
    for (const Node* alternative : alternatives) {
      if (const Node* clause = alternative->find(Syntax::kClause))
        continue_under(tokens_.first(*clause), *alternative);
    }
  }

  // Each `else` of a chain stands under its first `if`.
  void add_choice(const Node& choice) {
    Token* first = tokens_.first(choice);
    Token* head = heads_.try_emplace(first, first).first->second;
    continue_under(first, choice, kStep);
    runs_.back().anchor.token = head;
    for (const Node& branch : std::span(choice.children).subspan(1)) {
      add_body(branch, head);
      Token* keyword = tokens_.before(tokens_.first(branch));
      while (keyword->is("(") && choice.is(Syntax::kIf)) keyword = tokens_.before(keyword);
      if (keyword->kind != Token::kKeyword) continue;
      add(keyword, keyword + 1, {head});
      if (keyword->text == "else" && tokens_.after(keyword)->text == "if")
        heads_[tokens_.after(keyword)] = head;
    }
  }

  void add_body(const Node& body, const Token* owner) {
    if (body.is(Syntax::kBody)) owners_[tokens_.first(body)] = owner;
  }

  // What starts on a bracket's line goes on under its start. What starts below it is a step in.
  void add_brackets() {
    std::vector<Token*> open;
    for (Token& token : tokens_) {
      if (token.opens()) open.push_back(&token);
      if (!token.closes()) continue;
      Token* bracket = open.back();
      open.pop_back();
      const auto owner = owners_.find(bracket);
      const Token* base = owner == owners_.end() ? bracket : owner->second;
      Token* first = tokens_.after(bracket);
      const bool hangs = first->newlines != 0 || first == &token;
      add(bracket + 1, &token, hangs ? Token::Anchor{base, kStep, true} : Token::Anchor{first});
      add(&token, &token + 1, {base, 0, true});
    }
  }

  Tokens& tokens_;
  std::vector<Run> runs_;
  std::unordered_map<const Token*, const Token*>
      owners_;                                      // of a body's brace: the start of what has the body
  std::unordered_map<const Token*, Token*> heads_;  // of an `if`: the first of its chain
};

}  // namespace

void set_anchors(Tokens& tokens, std::span<const Node> items) { Anchoring(tokens, items).apply(); }

}  // namespace remir::format
