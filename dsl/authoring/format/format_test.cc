#include "dsl/authoring/format/format.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <random>
#include <utility>

#include "dsl/rules/grammar.h"
#include "engine/base/text.h"

namespace remir {
namespace {

std::string formatted(std::string_view text) {
  return format_rules(SourceFile("a.rules", std::string(text)));
}

std::string without_blanks(std::string_view text) {
  std::string rest(text);
  std::erase_if(rest, [](char letter) { return is_blank(letter) || letter == '\n'; });
  return rest;
}

// The MIR of a test stands as it is, up to the blanks before its closing brace.
void write_tree(const Node& node, std::string& out) {
  const std::string_view text =
      node.is(Syntax::kMir) ? node.source.substr(0, node.source.size() - 1) : node.text;
  const bool is_empty_brackets =
      !node.is(Syntax::kMir) && !node.is(Syntax::kType) && text.find_first_of("([{") == 0;
  out.append("(")
      .append(std::to_string(static_cast<int>(node.kind)))
      .append(is_empty_brackets ? "" : trim(text));
  for (const Node& child : node.children) write_tree(child, out);
  out += ')';
}

// All that later stages read of a file; nothing if it has a syntax error.
std::optional<std::string> meaning_of(const std::string& text) {
  const SourceFile file("a.rules", text);
  std::vector<Diagnostic> errors;
  std::string meaning;
  for (const Node& item : syntax::parse_items(file, syntax::rules_item, errors)) {
    meaning += without_blanks(doc_comment(file.text(), item));
    write_tree(item, meaning);
  }
  return errors.empty() ? std::optional(meaning) : std::nullopt;
}

// Each with what stands above it. One test stands for those of a file.
std::vector<std::string> items_of_project() {
  std::vector<std::string> items;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(".")) {
    if (entry.path().extension() != ".rules") continue;
    const auto file = SourceFile::open(entry.path());
    std::vector<Diagnostic> errors;
    const char* start = file->text().begin();
    bool has_test = false;
    for (const Node& item : syntax::parse_items(*file, syntax::rules_item, errors)) {
      if (!item.is(Syntax::kTest) || !std::exchange(has_test, true))
        items.emplace_back(start, item.source.end());
      start = item.source.end();
    }
  }
  std::ranges::sort(items);
  return items;
}

// Adds and removes blanks, line breaks and comments anywhere but inside a word. That may change the meaning.
std::string disturbed(std::string text, std::mt19937& random) {
  constexpr std::string_view kFillers[] = {"",   "",         " ",         "   ",       "\t",
                                           "\n", "\n\n\n  ", " // é {\n", "\n/// \"\n"};
  for (size_t left = 1 + random() % 6; left > 0; --left) {
    size_t at = random() % text.size();
    at += syntax::word_length(std::string_view(text).substr(at));
    const size_t end = std::min(text.find_first_not_of(" \n", at), text.size());
    text.replace(at, end - at, kFillers[random() % std::size(kFillers)]);
  }
  if (random() % 4 != 0) return text;
  std::string with_crlf;
  for (const char letter : text) with_crlf.append(letter == '\n' ? "\r" : "") += letter;
  return with_crlf;
}

}  // namespace

TEST_CASE("formatting keeps the meaning and every letter, and a second time changes nothing") {
  std::mt19937 random(19);
  size_t checked = 0, refused = 0;
  for (const std::string& item : items_of_project()) {
    for (int round = 0; round < 12; ++round) {
      const std::string text = round == 0 ? item : disturbed(item, random);
      const std::optional<std::string> meaning = meaning_of(text);
      if (!meaning) continue;
      INFO(text);
      std::string once;
      try {
        once = formatted(text);
      } catch (const InputError&) {
        // As for a flag at the end of a line, which is one only by the blank after it.
        REQUIRE(round != 0);
        ++refused;
        continue;
      }
      REQUIRE(meaning_of(once) == meaning);
      REQUIRE(without_blanks(once) == without_blanks(text));
      REQUIRE(formatted(once) == once);
      ++checked;
    }
  }
  MESSAGE(checked, " texts");
  CHECK(checked > 5000);
  CHECK(refused < 5);
}

TEST_CASE("a cramped file gets the layout of the shipped ones") {
  CHECK(formatted(R"(

target   gcn
fn fits (k,n)=k>=0&&k<1<<n
/// Doc.
rule a for(X,Y) in[(1,2),
(3,4)]
priority 2
{

match
i:%d=V_ADD_U32_e64{src0:%x,src1 :const k,..} where small:fits( k,8 )&&
k!=0
    // Why.
 other: one_user(%x)
emit if k==1{%d=%x}
else{
%d=(op(k)){
src0:-%x,src1:|%x|
}
} }
pattern p(k)=
const k
| COPY $zero
where k=0
fn f(a)=
if a then 1
else if b then 2
else 3
pass q{
once a,
b with repair
}


)") == R"(target gcn
fn fits(k, n) = k >= 0 && k < 1 << n

/// Doc.
rule a for (X, Y) in [(1, 2),
                      (3, 4)]
    priority 2 {
  match i: %d = V_ADD_U32_e64 { src0: %x, src1: const k, .. }
  where small: fits(k, 8) &&
               k != 0
        // Why.
        other: one_user(%x)
  emit  if k == 1 { %d = %x }
        else {
          %d = (op(k)) {
            src0: -%x, src1: |%x|
          }
        }
}

pattern p(k) =
    const k
  | COPY $zero
      where k = 0
fn f(a) =
  if a then 1
  else if b then 2
  else 3
pass q {
  once a,
       b with repair
}
)");
}

TEST_CASE("a column that is begun is finished") {
  CHECK(formatted(R"(rule a {
  match def: %x = A %y // one
          %r = B %x   // two
  where a:  true
        long: true
  emit  %a  = A %y
        %mid = A %a
        %longer = A %mid
        %r = B %longer
}

table t(k) {
  1 => A
  100 => B
}
)") == R"(rule a {
  match def: %x = A %y  // one
             %r = B %x  // two
  where a:    true
        long: true
  emit  %a      = A %y
        %mid    = A %a
        %longer = A %mid
        %r = B %longer
}

table t(k) {
  1 => A
  100 => B
}
)");
}

TEST_CASE("the MIR of a test stays as it is") {
  CHECK(formatted("test \"t\"  on a,b{given{\n\t%0:x =  A 1,2 ; } // c  \n\n\n     }stops  at a.b}") ==
        "test \"t\" on a, b {\n  given {\n\t%0:x =  A 1,2 ; } // c  \n\n\n  }\n  stops at a.b\n}\n");
}

TEST_CASE("a byte-order mark and CRLF stay") {
  CHECK(formatted("\xef\xbb\xbf// a \r\ntarget  gcn\r\n\r\n\r\nlist a = [\r\n1]") ==
        "\xef\xbb\xbf// a\r\ntarget gcn\r\n\r\nlist a = [\r\n  1]\r\n");
  CHECK(formatted("") == "");
}

TEST_CASE("a file is refused if a blank would change its meaning") {
  CHECK_THROWS_WITH_AS(formatted("macro %d = m() {%d = exact}"),
                       doctest::Contains("a.rules:1:1: error: this would read"), InputError);
}

}  // namespace remir
