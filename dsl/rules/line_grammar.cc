#include <algorithm>
#include <cctype>
#include <initializer_list>

#include "dsl/rules/grammar.h"
#include "dsl/syntax/grammar.h"
#include "engine/mir/instr.h"

namespace remir::syntax {
namespace {

using Words = std::initializer_list<std::string_view>;

std::string_view word_at(std::string_view text) { return text.substr(0, name_length(text)); }
bool is_among(std::string_view word, Words words) { return std::ranges::count(words, word) != 0; }

std::string_view ahead(Cursor at) { return at.skip(), at.rest(); }

bool is_keyword(std::string_view word) {
  return is_among(word, {"where", "emit", "refuse", "with", "as", "is", "else"});
}

// A prefix is one only before an operand, so that `imm` and `write` can be names too.
size_t prefix_length(std::string_view text, Words own) {
  std::string_view word = word_at(text);
  for (const std::string_view hyphenated : {"implicit-def", "early-clobber", "debug-use"}) {
    if (text.starts_with(hyphenated)) return hyphenated.size();
  }
  if (!is_among(word, own) && !is_among(word, {"implicit", "killed", "undef", "dead", "renamable", "internal",
                                               "i1", "i8", "i16", "i32", "i64", "half", "float", "double"}))
    return 0;
  const size_t next = text.find_first_not_of(" \t", word.size());
  if (next == word.size() || next == std::string_view::npos) return 0;
  const std::string_view after = text.substr(next);
  const bool starts_operand = (word_length(after) != 0 && !is_keyword(word_at(after))) ||
                              after.starts_with("..") ||
                              (after.substr(0, 1).find_first_of("%$-|(") == 0 && after.substr(1, 1) != " ");
  return starts_operand ? word.size() : 0;
}

size_t pattern_prefix_length(std::string_view text) {
  return prefix_length(text, {"src", "bare", "const", "imm"});
}
size_t emit_prefix_length(std::string_view text) {
  return prefix_length(text, {"overwrite", "read", "write"});
}

size_t flag_length(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-_"));
  return text.substr(word.size()).starts_with(' ') && (word == "keep_flags" || instr_flag_named(word) != 0)
             ? word.size()
             : 0;
}

size_t type_length(std::string_view text) {
  const size_t close = text.starts_with('(') ? text.find_first_of(")\n") : std::string_view::npos;
  return close != std::string_view::npos && text[close] == ')' ? close + 1 : 0;
}

size_t opcode_length(std::string_view text) {
  const std::string_view word = word_at(text);
  if (word.empty() || is_keyword(word) || text.substr(word.size()).starts_with('(')) return 0;
  if (std::islower(static_cast<unsigned char>(word[0])) == 0) return word.size();
  // A label or a family's variable, unless it starts an expression.
  const size_t next = std::min(text.find_first_not_of(" \t", word.size()), text.size());
  return emit_prefix_length(text) != 0 || text.substr(next, 1).find_first_of("-|[") == 0 ? 0 : word.size();
}

// `V_ADD_*`. With a `*` that is not beside a `_`, and more after it, it is a product such as `K*2`.
size_t glob_length(std::string_view text) {
  size_t length = 0;
  while (const size_t more = text.substr(length).starts_with('*') ? 1 : word_length(text.substr(length)))
    length += more;
  const size_t star = text.substr(0, length).find('*');
  if (star == std::string_view::npos || std::islower(static_cast<unsigned char>(text[0])) != 0) return 0;
  const std::string_view after = text.substr(std::min(text.find_first_not_of(" \t", star + 1), text.size()));
  const bool has_factor =
      (word_length(after) != 0 && !after.starts_with('_') && !is_keyword(word_at(after))) ||
      after.substr(0, 1).find_first_of("(-~") == 0;
  return star != 0 && text[star - 1] != '_' && has_factor ? 0 : length;
}

// What llc prints after the operands, which a pattern pasted from a dump may keep.
size_t pasted_tail_length(std::string_view text) {
  const std::string_view rest = text.substr(std::min(text.find_first_not_of(", "), text.size()));
  const bool is_tail = rest.starts_with(":: (") || rest.starts_with("debug-location") ||
                       rest.starts_with("debug-instr-number");
  return is_tail ? std::min(text.find_first_of("\r\n"), text.size()) : 0;
}

// A family's variable may stand for a key if it starts with a capital.
size_t variable_key_length(std::string_view text) {
  return !text.empty() && std::isupper(static_cast<unsigned char>(text[0])) != 0 ? name_length(text) : 0;
}

bool touching(Cursor& at, char next) { return at.rest().starts_with(next); }

bool annotations(Cursor& at) {
  if (touching(at, ':') && !at.rest().starts_with("::"))
    run(at, lit(":") >> node(Syntax::kClass, name | brackets("(", call(expression), ")")));
  while (touching(at, '(') &&
         at.leaf(at.rest().starts_with("(tied-def") ? Syntax::kTie : Syntax::kType, type_length, "a type")) {
  }
  if (at.rest().starts_with("...")) run(at, node(Syntax::kMany, lit("...")));
  return true;
}

bool equals_sign(Cursor& at) { return !ahead(at).starts_with("==") && at.literal("="); }

bool key(Cursor& at) {
  return at.leaf(Syntax::kName, variable_key_length, "") ||
         at.leaf(Syntax::kKey, name_length, "an operand's name");
}

constexpr auto field(auto key, Grammar operand) {
  return node(Syntax::kField, key >> -node(Syntax::kOptional, lit("?")) >> lit(":") >> call(operand));
}

constexpr auto fields(auto field) {
  return node(Syntax::kFields, brackets("{", comma_list(field | mark(Syntax::kRest, "..")), "}"));
}

constexpr auto kFlags = *token(Syntax::kFlag, flag_length, "");
constexpr auto kOpcode = token(Syntax::kName, opcode_length, "an opcode");
constexpr auto kGlob = token(Syntax::kName, glob_length, "");
constexpr auto kPastedTail = token(Syntax::kIgnored, pasted_tail_length, "");

bool starts_instr(Cursor at) {
  if (label(at)) return true;
  const std::string_view text = ahead(at);
  Cursor after_name = at;
  return variable_key_length(text) != 0 || flag_length(text) != 0 || text.starts_with('[') ||
         text.starts_with('*') || text.starts_with("${") ||
         (after_name.leaf(Syntax::kName, name_length, "") &&
          !is_among(word_at(text), {"src", "bare", "const", "imm"}) &&
          ahead(after_name).substr(0, 1).find_first_of("{%") == 0);
}

bool pattern_instr(Cursor& at) {
  const auto opcodes = mark(Syntax::kAny, "any") |
                       node(Syntax::kList, brackets("[", comma_list(kGlob | name), "]")) | kGlob | kOpcode;
  const auto operand =
      !kPastedTail >> call(no_keyword) >> (mark(Syntax::kRest, "..") | call(pattern_operand));
  return run(at, node(Syntax::kInstr, kFlags >> opcodes >>
                                          -(fields(field(call(key), pattern_operand)) >> -lit(",")) >>
                                          -(operand % lit(",")) >> -kPastedTail));
}

bool resultless_line(Cursor& at) {
  const Nesting nesting(at);
  return starts_instr(at) && run(at, node(Syntax::kLine, -call(label) >> call(pattern_instr)));
}

bool nested_line(Cursor& at) {
  return ahead(at).starts_with('(') && run(at, brackets("(", call(resultless_line), ")"));
}

bool results(Cursor& at) {
  const auto result = node(
      Syntax::kOperand, *token(Syntax::kPrefix, emit_prefix_length, "") >> call(term) >> call(annotations));
  return variable_key_length(ahead(at)) == 0 &&
         run(at, node(Syntax::kResults, result % lit(",")) >> call(equals_sign));
}

bool loop_head(Cursor& at) {
  return run(at,
             lit("for") >> node(Syntax::kVariables, (name | value) % lit(",")) >> lit("in") >> call(term));
}

bool emit_operand(Cursor& at) {
  const Nesting nesting(at);
  const auto loop =
      node(Syntax::kLoop,
           call(loop_head) >> node(Syntax::kBody, brackets("{", comma_list(call(emit_operand)), "}")));
  if (word_at(ahead(at)) == "for") return run(at, loop);
  return run(at,
             node(Syntax::kOperand, *token(Syntax::kPrefix, emit_prefix_length, "") >>
                                        (mark(Syntax::kRest, "..") | call(expression)) >> call(annotations)));
}

constexpr auto kComputed = node(Syntax::kComputed, brackets("(", call(expression), ")"));

bool emit_field(Cursor& at) {
  const Nesting nesting(at);
  if (word_at(ahead(at)) == "for")
    return run(at, node(Syntax::kLoop, call(loop_head) >> fields(call(emit_field))));
  return run(at, field(kComputed | call(key), emit_operand));
}

bool emit_instr(Cursor& at) {
  const auto operand = !kPastedTail >> call(no_keyword) >> call(emit_operand);
  const auto edit = -node(Syntax::kAs, lit("as") >> (name | kComputed)) >> -lit("with");
  const auto memory = kPastedTail | node(Syntax::kMemory, lit("::") >> call(expression));
  return run(at, node(Syntax::kInstr, kFlags >> (kOpcode | kComputed >> !line_end) >> edit >>
                                          -(fields(call(emit_field)) >> -lit(",")) >>
                                          -(operand % -lit(",")) >> -memory));
}

bool choice(Cursor& at) {
  const Nesting nesting(at);
  const auto body = node(Syntax::kBody, block(call(emit_line)));
  return run(at, node(Syntax::kChoice,
                      lit("if") >> call(expression) >> body >>
                          -(on_any_line(lit("else")) >> (body | node(Syntax::kBody, call(choice))))));
}

}  // namespace

bool no_keyword(Cursor& at) { return !is_keyword(word_at(ahead(at))); }

bool label(Cursor& at) {
  const std::string_view text = ahead(at);
  const std::string_view after = text.substr(name_length(text));
  return after.starts_with(':') && !after.starts_with("::") && at.leaf(Syntax::kLabel, name_length, "") &&
         at.literal(":");
}

bool binding(Cursor& at) {
  const auto variable = token(Syntax::kKey, name_length, "") | token(Syntax::kValue, value_length, "");
  return run(at, node(Syntax::kBinding, -lit("let") >> variable >> call(equals_sign) >>
                                            on_any_line(call(expression)) >> !lit(";")));
}

bool pattern_operand(Cursor& at) {
  return run(at, node(Syntax::kOperand, *token(Syntax::kPrefix, pattern_prefix_length, "") >>
                                            (call(nested_line) | call(term)) >> call(annotations) >>
                                            -(lit("as") >> node(Syntax::kAlias, value))));
}

bool pattern_alternative(Cursor& at) { return resultless_line(at) || pattern_operand(at); }

bool pattern_line(Cursor& at) {
  return run(at, node(Syntax::kLine, -call(label) >> -call(results) >> call(pattern_instr)));
}

bool emit_line(Cursor& at) {
  const Nesting nesting(at);
  const std::string_view first = word_at(ahead(at));
  if (first == "nothing") return run(at, mark(Syntax::kNothing, "nothing"));
  if (first == "let") return binding(at);
  if (first == "if") return choice(at);
  if (first == "for")
    return run(at, node(Syntax::kLoop, call(loop_head) >> node(Syntax::kBody, block(call(emit_line)))));
  return run(at, node(Syntax::kLine, -call(results) >> (call(emit_instr) >> line_end | call(emit_operand))));
}

}  // namespace remir::syntax
