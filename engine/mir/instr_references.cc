#include "engine/mir/instr_references.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/mir/function_state.h"

namespace remir {
namespace {

constexpr std::string_view kSubstitutions = "debugValueSubstitutions";

// LLVM reads the symbols first, each as `<mcsymbol NAME>`, and the name may be quoted.
std::string_view take_symbol(std::string_view& text, std::string_view keyword) {
  if (!text.starts_with(keyword)) return {};
  size_t end = 0;
  for (bool is_quoted = false; end < text.size() && (is_quoted || text[end] != ','); ++end)
    is_quoted ^= text[end] == '"';
  const std::string_view symbol = trim(text.substr(0, end));
  text = trim(text.substr(std::min(end + 1, text.size())));
  return symbol;
}

uint64_t number_at(const YamlNode& item, std::string_view key) {
  const std::optional<YamlNode> node = item.find(key);
  return node ? parse_number<uint64_t>(node->scalar()).value_or(0) : 0;
}

uint64_t greatest_debug_number(const Function& function) {
  constexpr std::string_view kReference = "dbg-instr-ref(";
  uint64_t greatest = 0;
  const auto note = [&](uint64_t number) { greatest = std::max(greatest, number); };
  for (const Instr* instr : function.state().instrs_as_read) {
    note(parse_number<uint64_t>(function.text(instr->debug_number)).value_or(0));
    for (const Operand& operand : instr->is_debug ? instr->operands : std::span<Operand>()) {
      // The second operand of a DBG_PHI is its number.
      if (operand.is_imm() && instr->is(Common::kDebugPhi)) note(operand.value);
      std::string_view text = function.text(operand.name);
      if (!text.starts_with(kReference)) continue;
      text.remove_prefix(kReference.size());
      note(parse_number<uint64_t>(trim(take_until(text, ','))).value_or(0));
    }
  }
  if (const std::optional<YamlNode> list = function.state().header.find(kSubstitutions)) {
    for (YamlChildren item(*list); item.next();)
      note(std::max(number_at(item.value, "srcinst"), number_at(item.value, "dstinst")));
  }
  return greatest;
}

// Where each call now stands in its block, by the text that it came from.
std::unordered_map<const char*, size_t> offsets_of_calls(const Function& function) {
  std::unordered_map<const char*, size_t> offsets;
  for (const Block* block : function.blocks()) {
    size_t offset = 0;
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next, ++offset) {
      if (instr->info == nullptr || instr->is(kCall)) offsets[instr->source.data()] = offset;
    }
  }
  return offsets;
}

// Each item of the list names a call by its block and its offset there. That of a call that is gone goes too.
void follow_calls(const Function& function, Header& header, std::string_view key) {
  const std::optional<YamlNode> list = header.find(key);
  if (!list || !YamlChildren(*list).next()) return;
  const Function::State& state = function.state();
  const std::unordered_map<const char*, size_t> offsets = offsets_of_calls(function);
  std::vector<TextEdit> edits;
  std::vector<std::string> kept;
  bool has_lost_one = false;
  for (YamlChildren item(*list); item.next();) {
    const Block* block = function.block_numbered(static_cast<int64_t>(number_at(item.value, "bb")));
    const uint64_t offset = number_at(item.value, "offset");
    const BlockText* text = block == nullptr ? nullptr : &state.block_texts[block->index];
    if (text == nullptr || offset >= text->instr_count)
      item.value.fail(item.value.content(), "there is no instruction at this block and offset");
    const auto now = offsets.find(state.instrs_as_read[text->first_instr + offset]->source.data());
    has_lost_one |= now == offsets.end();
    if (now == offsets.end()) continue;
    edits.push_back(header.edit_to_set(item.value, "offset", std::to_string(now->second)));
    apply_edits(item.value.content(), std::span(edits).last(1), kept.emplace_back());
  }
  if (!has_lost_one) return header.edit_list(key, std::move(edits), {});
  header.set(key, "[]");
  header.edit_list(key, {}, kept);
}

}  // namespace

Annotations::Annotations(const Function& function, NameId id) : others(function.text(id)) {
  symbol_before = take_symbol(others, "pre-instr-symbol");
  symbol_after = take_symbol(others, "post-instr-symbol");
}

NameId Annotations::joined(Function& function) const {
  std::string text;
  for (const std::string_view part : {symbol_before, symbol_after, others}) {
    if (!part.empty()) (text += text.empty() ? "" : ", ") += part;
  }
  return function.intern(text);
}

NameId new_debug_number(Function& function) {
  uint64_t& last = function.state().last_debug_number;
  if (last == 0) last = greatest_debug_number(function);
  return function.intern(std::to_string(++last));
}

void substitute_debug_value(Function& function, DebugValue from, DebugValue to) {
  std::vector<std::string>& items = function.state().added_substitutions;
  function.state().on_roll_back([&items] { items.pop_back(); });
  items.push_back(fmt::format("{{ srcinst: {}, srcop: {}, dstinst: {}, dstop: {}, subreg: 0 }}",
                              function.text(from.number), from.operand, function.text(to.number),
                              to.operand));
}

void update_instr_references(const Function& function, Header& header) {
  follow_calls(function, header, "callSites");
  follow_calls(function, header, "calledGlobals");
  header.edit_list(kSubstitutions, {}, function.state().added_substitutions);
}

}  // namespace remir
