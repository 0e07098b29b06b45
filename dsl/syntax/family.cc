#include "dsl/syntax/family.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "engine/base/diagnostic.h"

namespace remir {
namespace {

// So that a large item cannot be copied as often as a small one.
constexpr size_t kMaxExpandedBytes = size_t{8} << 20;

std::string spelling(const Node& element) {
  if (element.is(Syntax::kString)) return unquoted(element);
  if (element.is(Syntax::kWord)) return element.text.substr(1);
  return element.children.empty() ? element.text : std::string(element.source);
}

class Expander {
 public:
  Expander(const SourceFile& file, const NamedLists& lists) : file_(file), lists_(lists) {}

  void expand(Node item, const std::string& label) {
    const auto clause_at = std::ranges::find(item.children, Syntax::kFor, &Node::kind);
    if (clause_at == item.children.end()) {
      if (members.size() == kMaxFamily || members.size() * item.source.size() > kMaxExpandedBytes)
        too_large(item);
      members.push_back({std::move(item), label});
      return;
    }
    const Node clause = std::move(*clause_at);
    item.children.erase(clause_at);
    const std::vector<Node>& variables = clause[0].children;
    for (const Node& element : elements(clause[1])) {
      if (variables.size() > 1 &&
          (!element.is(Syntax::kTuple) || element.children.size() != variables.size())) {
        throw InputError(file_, element.source, fmt::format("expected a tuple of {}", variables.size()));
      }
      Node member = item;
      std::string member_label = label;
      for (size_t i = 0; i < variables.size(); ++i) {
        const Node& part = variables.size() == 1 ? element : element[i];
        substitute(member, variables[i].text, part);
        member_label += fmt::format("{}{} = {}", member_label.empty() ? "" : ", ", variables[i].text,
                                    part.children.empty() ? part.text : part.source);
      }
      expand(std::move(member), member_label);
    }
  }

  std::vector<FamilyMember> members;

 private:
  [[noreturn]] void too_large(const Node& where) const {
    throw InputError(file_, where.source,
                     fmt::format("this family passes the limit of {} members or 8 MiB of text", kMaxFamily));
  }

  size_t bound(const Node& number) const {
    size_t value = 0;
    const char* end = number.text.data() + number.text.size();
    if (!number.is(Syntax::kNumber) || std::from_chars(number.text.data(), end, value).ptr != end) {
      throw InputError(file_, number.source, "a range's bound is a whole number");
    }
    return value;
  }

  std::vector<Node> elements(const Node& over) const {
    std::vector<Node> found;
    if (over.is(Syntax::kList)) {
      found = over.children;
    } else if (over.is(Syntax::kCall) && over[0].text == "range" && over.children.size() == 3) {
      for (size_t i = bound(over[1]), end = bound(over[2]); i < end; ++i) {
        if (found.size() == kMaxFamily) too_large(over);
        found.push_back({.kind = Syntax::kNumber, .source = over.source, .text = std::to_string(i)});
      }
    } else if (const Node* named = over.is(Syntax::kName) && lists_ ? lists_(over) : nullptr) {
      found = named->children;
    }
    if (found.empty()) {
      throw InputError(file_, over.source,
                       "expected a list that is not empty, its name, or range(FROM, END)");
    }
    return found;
  }

  const SourceFile& file_;
  const NamedLists& lists_;
};

}  // namespace

void substitute(Node& item, const std::string& variable, const Node& element) {
  if (item.is(Syntax::kName) && item.text == variable) {
    const std::string_view place = item.source;
    item = element;
    if (item.children.empty()) item.source = place;
    return;
  }
  if (item.children.empty() && item.text.find('$') != std::string::npos) {
    const std::string splice = "${" + variable + "}";
    const std::string text = spelling(element);
    for (size_t at = item.text.find(splice); at != std::string::npos;
         at = item.text.find(splice, at + text.size())) {
      item.text.replace(at, splice.size(), text);
    }
  }
  for (Node& child : item.children) {
    const bool follows_dot = item.is(Syntax::kMember) && &child != item.children.data();
    if (!follows_dot || child.text != variable) substitute(child, variable, element);
  }
}

std::vector<FamilyMember> expand_family(const SourceFile& file, const Node& item, const NamedLists& lists) {
  constexpr size_t kMaxClauses = 12;
  if (item.all(Syntax::kFor).size() > kMaxClauses) {
    throw InputError(file, item.source, fmt::format("a family has at most {} `for` clauses", kMaxClauses));
  }
  Expander expander(file, lists);
  expander.expand(item, "");
  return std::move(expander.members);
}

}  // namespace remir
