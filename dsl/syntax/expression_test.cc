#include "dsl/syntax/expression.h"

#include <doctest/doctest.h>

#include <map>

#include "dsl/syntax/family.h"

namespace remir {
namespace {

std::string shape(const Node& node) {
  if (node.children.empty()) return node.text;
  static const std::map<Syntax, std::string> kNames{{Syntax::kBinary, "binary"}, {Syntax::kUnary, "unary"},
                                                    {Syntax::kCall, "call"},     {Syntax::kMember, "member"},
                                                    {Syntax::kList, "list"},     {Syntax::kIf, "if"},
                                                    {Syntax::kLet, "let"},       {Syntax::kTuple, "tuple"},
                                                    {Syntax::kIndex, "index"},   {Syntax::kRule, "rule"}};
  std::string text = "(" + kNames.at(node.kind);
  for (const Node& child : node.children) text += " " + shape(child);
  return text + ")";
}

std::string parsed(const std::string& text) {
  const SourceFile file("a.rules", text);
  std::vector<Diagnostic> errors;
  std::string shapes;
  for (const Node& item : syntax::parse_items(file, syntax::expression, errors))
    shapes += item.is(Syntax::kBroken) ? "" : shape(item) + ";";
  for (const Diagnostic& error : errors)
    shapes += std::to_string(error.position.line) + ": " + error.message + ";";
  return shapes;
}

TEST_CASE("operators bind by strength, then from the left") {
  CHECK(parsed("a - b - c * 2") == "(binary (binary a - b) - (binary c * 2));");
  CHECK(parsed("k & 1 == 0 && !%x") == "(binary (binary (binary k & 1) == 0) && (unary ! %x));");
  CHECK(parsed("mem(i).slice(1, 2.5e-3) in [.a]") ==
        "(binary (member (call mem i) (call slice 1 2.5e-3)) in (list .a));");
}

TEST_CASE("a newline ends an expression unless more must follow") {
  CHECK(parsed("a\n-b") == "a;(unary - b);");
  CHECK(parsed("\xef\xbb\xbf(a\r\n- b) // why\r\n && c") == "(binary (binary a - b) && c);");
  CHECK(parsed("let x = 1;\n if x then y\n else z") == "(let x 1 (if x y z));");
}

TEST_CASE("parsing goes on after a syntax error") {
  CHECK(parsed("f(1 2)\nb\nc +") ==
        "b;1: expected ',' or ')';3: expected an expression, but the file ends; is it cut off?;");
  CHECK(parsed(std::string(100000, '(')) == "1: this expression nests deeper than the limit of 100;");
}

TEST_CASE("a family fills in names and splices") {
  const SourceFile file("a.rules", "for (T, k) in [(F32, 1), (F64, 2)]");
  std::vector<Diagnostic> errors;
  Node item{.kind = Syntax::kRule, .children = syntax::parse_items(file, syntax::family, errors)};
  item.children.push_back({.kind = Syntax::kName, .text = "V_${T}_e64"});
  item.children.push_back({.kind = Syntax::kName, .text = "k"});
  const std::vector<FamilyMember> members = expand_family(file, item);
  REQUIRE(members.size() == 2);
  CHECK(shape(members[1].node) == "(rule V_F64_e64 2)");
  CHECK(members[1].label == "T = F64, k = 2");
}

}  // namespace
}  // namespace remir
