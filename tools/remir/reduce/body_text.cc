#include "tools/remir/reduce/body_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/mir/edges.h"
#include "engine/mir/printer.h"
#include "tools/remir/reduce/header_keys.h"
#include "tools/remir/reduce/references.h"

namespace remir::reduce {
namespace {

std::optional<BodyLine> jump_to(const Function& function, const Block& target) {
  for (const Block* block : function.blocks()) {
    const Instr* last = block->last;
    if (last == nullptr || !last->is(kBranch) || !last->is(kBarrier) || last->in_bundle ||
        last->explicit_count != 1 || last->operands[0].kind != Operand::kBlock)
      continue;
    BodyLine jump(*last);
    jump.operands[0].value = target.number;
    return jump;
  }
  return std::nullopt;
}

std::string printed(const Function& function, BodyLine line) {
  line.instr.operands = line.operands;
  return print_instr(function, line.instr);
}

std::string printed_live_ins(const Function& function, std::span<const LiveIn> live_ins) {
  std::string text;
  for (const LiveIn& live_in : live_ins) {
    text += fmt::format("{}{}{}{}", text.empty() ? "liveins: " : ", ", function.register_name(live_in.reg),
                        live_in.lane_mask.empty() ? "" : ":", live_in.lane_mask);
  }
  return text;
}

// `next` is the block that now follows it, or null.
std::optional<std::string> printed(const Function& function, const BodyBlock& block, const Block* next,
                                   std::string_view margin) {
  std::vector<const BodyLine*> lines;
  for (const BodyLine& line : block.lines) {
    if (!line.is_dropped) lines.push_back(&line);
  }
  std::optional<BodyLine> jump;
  if (block.falls_to != nullptr && block.falls_to != next) {
    if (jump = jump_to(function, *block.falls_to); !jump) return std::nullopt;
    lines.push_back(&*jump);
  }
  std::string text = fmt::format("{}{}:\n", margin, block.source->label);
  const auto add = [&](std::string_view line) { text += fmt::format("{}  {}\n", margin, line); };
  // Without the list, llc would take the next block for a successor.
  const bool seems_to_go_on = next != nullptr && (lines.empty() || !lines.back()->instr.is(kBarrier));
  if (!block.edges.empty() || seems_to_go_on) add(print_edges(block.edges));
  if (!block.live_ins.empty()) add(printed_live_ins(function, block.live_ins));
  for (size_t index = 0; index < lines.size(); ++index) {
    const bool is_member = lines[index]->instr.bundled_with_previous;
    const bool has_more = index + 1 < lines.size() && lines[index + 1]->instr.bundled_with_previous;
    add((is_member ? "  " : "") + printed(function, *lines[index]) + (has_more && !is_member ? " {" : ""));
    if (is_member && !has_more) add("}");
  }
  return text;
}

bool is_stale(std::string_view path, const YamlNode& value, const References& named) {
  if (path == "registers") {
    return value.shape() != YamlNode::kFlowList && !named.contains("%" + item_field(value, "id"));
  }
  if (path == "liveins") {
    const std::string copy = value.shape() == YamlNode::kFlowList ? "" : item_field(value, "virtual-reg");
    return !copy.empty() && !named.contains(copy);
  }
  // These name instructions by their place.
  return path == "callSites" || path == "calledGlobals";
}

}  // namespace

void write_body(const Body& body, Edits& edits) {
  const Function& function = body.function;
  const YamlNode document = document_of(function);
  const std::string_view old = document.find("body")->text();
  References in_header = references_in({function.source().begin(), old.begin()});
  in_header.merge(references_in({old.end(), function.source().end()}));

  std::vector<const BodyBlock*> kept;
  for (const BodyBlock& block : body.blocks) {
    if (block.is_dropped && in_header.contains(fmt::format("%bb.{}", block.source->number))) return;
    if (!block.is_dropped) kept.push_back(&block);
  }
  const std::string margin(document.column() + 2, ' ');
  std::string text = " |";
  for (size_t index = 0; index < kept.size(); ++index) {
    const Block* next = index + 1 < kept.size() ? kept[index + 1]->source : nullptr;
    const std::optional<std::string> block = printed(function, *kept[index], next, margin);
    if (!block) return;
    text += '\n' + *block;
  }

  const References named = references_in(text);
  const auto goes = [&](std::string_view path, const YamlNode& value) {
    if (is_stale(path, value, named)) return true;
    // A hint may name a register that is gone.
    const bool is_register = path == "registers" && value.shape() != YamlNode::kFlowList;
    const std::string hint = is_register ? item_field(value, "preferred-register") : "";
    if (hint.starts_with('%') && !named.contains(hint))
      edits.push_back({value.find("preferred-register")->scalar(), "''"});
    return false;
  };
  drop_keys_if(function, goes, edits);
  edits.push_back({old, text});
}

}  // namespace remir::reduce
