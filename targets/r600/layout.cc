#include "targets/r600/layout.h"

#include <algorithm>
#include <initializer_list>

#include "targets/r600/registers.h"
#include "targets/r600/tables.h"

namespace remir::r600 {
namespace {

// The enumerator at the place that the attribute's word has in `words`.
template <class Enum>
Enum attribute_among(const OpcodeInfo& opcode, std::string_view name,
                     std::initializer_list<std::string_view> words) {
  const Attribute* attribute = find_attribute(opcode.attributes, name);
  if (attribute == nullptr) return Enum{};
  return static_cast<Enum>(std::ranges::find(words, attribute->word.view()) - words.begin());
}

Layout make_layout(const OpcodeInfo& opcode) {
  Layout layout{
      .clause = attribute_among<ClauseKind>(opcode, "clause", {"none", "alu", "fetch", "control"}),
      .unit = attribute_among<Unit>(opcode, "unit", {"any", "vector", "trans", "x", "all"}),
  };
  for (int index = 0; index < static_cast<int>(opcode.operands.size()); ++index) {
    const OperandInfo& operand = opcode.operands[index];
    const std::string_view name = operand.name.view();
    if (operand.owner >= 0) {
      // A source's `rel` comes before its `sel`.
      if (name.find("_rel") != std::string_view::npos) layout.sources.push_back({operand.owner, index, -1});
      if (operand.is_part_of_value) layout.sources.back().selector = index;
    }
    if (name == "write") layout.write = index;
    if (name == "dst_rel") layout.dst_rel = index;
    if (name == "last") layout.last = index;
    if (name == "pred_sel" || name == "pred_sel_X") layout.pred_sel = index;
    if (name == "literal" || name == "literal0") layout.literal = index;
    if (name == "bank_swizzle") layout.bank_swizzle = index;
  }
  return layout;
}

}  // namespace

const SourceLayout* Layout::source_at(int index) const {
  const auto found = std::ranges::find(sources, index, &SourceLayout::value);
  return found == sources.end() ? nullptr : &*found;
}

const Layout& layout_of(const OpcodeInfo& opcode) {
  static const std::vector<Layout> layouts = [] {
    std::vector<Layout> all;
    all.reserve(description().opcodes.size());
    for (const OpcodeInfo& each : description().opcodes) all.push_back(make_layout(each));
    return all;
  }();
  return layouts[opcode.id];
}

const Layout& layout_of(const Instr& instr) {
  static const Layout opaque;
  return instr.info == nullptr ? opaque : layout_of(*instr.info);
}

const Operand& operand_named(const Instr& instr, std::string_view name) {
  return instr.operands[instr.info->operand_index(name)];
}

bool is_scheduled(const Function& function) {
  if (function.blocks().size() != 1) return false;
  // Only the ends are looked at, since this is asked for every rewrite. A store looks the same before
  // scheduling, so a program that opens with one is known by its last instruction, which is never a return.
  const Block& block = *function.blocks()[0];
  if (block.first == nullptr || layout_of(*block.first).clause != ClauseKind::kControl) return false;
  return !block.first->is(kMayStore) || !block.last->is(kTerminator | kMayStore);
}

bool is_code(const Instr& instr) {
  return !instr.is_debug && instr.opcode != "KILL" && instr.opcode != "IMPLICIT_DEF" &&
         instr.opcode != "BUNDLE" && !instr.opcode.starts_with("LIFETIME_");
}

bool ends_group(const Instr& instr) {
  const int last = layout_of(instr).last;
  return last < 0 || is_set(instr, last);
}

bool is_predicated(const Instr& instr) {
  const int pred_sel = layout_of(instr).pred_sel;
  return pred_sel >= 0 && instr.operands[pred_sel].reg != special().always;
}

bool is_masked(const Instr& instr) {
  const int write = layout_of(instr).write;
  if (write < 0 || is_set(instr, write)) return false;
  // These two are written by the operation itself, and `write` is off to spare a general register.
  const Reg result = instr.operands[0].reg;
  return result != special().address && result != special().predicate;
}

const Operand* relative_source(const Instr& instr) {
  for (const SourceLayout& source : layout_of(instr).sources) {
    if (is_set(instr, source.relative)) return &instr.operands[source.value];
  }
  return nullptr;
}

bool ConstantReads::add(int64_t selector) {
  for (int64_t& pair : pairs_) {
    if (pair < 0) pair = selector / 2;
    if (pair == selector / 2) return true;
  }
  return false;
}

int ConstantReads::add(const Instr& instr) {
  for (const SourceLayout& source : layout_of(instr).sources) {
    const bool is_constant = instr.operands[source.value].reg == special().constant;
    if (is_constant && !add(instr.operands[source.selector].value)) return source.value;
  }
  return -1;
}

}  // namespace remir::r600
