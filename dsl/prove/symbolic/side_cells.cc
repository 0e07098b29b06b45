#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "dsl/prove/symbolic/side.h"

// Registers that are reached by a computed index. Those that stand for private memory are cells, and a read
// or a write of one is a load or a store.
namespace remir::prove {

// As Wave::read_at.
Term Side::read_at(Line& line, Datum& datum, Term offset, unsigned width) {
  Datum* whole = datum.whole != nullptr ? &Scene::identity(*datum.whole) : &datum;
  if (whole->kinds != Datum::kVirtual && std::ranges::count(line.listed_uses, whole) == 0) whole = &datum;
  if (!line.is_draft && !s_.layout(line).is(kGeneric))
    throw Undecided("a matched instruction may index past its operand");
  const unsigned start = whole == &datum ? 0 : datum.offset;
  const unsigned size = s_.size(*whole) - start;
  const unsigned step = std::min(width, 32U);
  gaps.emplace_back(
      g_.holds(g_.apply("ne", {g_.apply("bit_and", {offset, g_.integer(step - 1)}), g_.integer(0)})),
      "an index reaches into the middle of an element");
  Term value = g_.undefined();
  for (unsigned low = 0; low + width <= size; low += step)
    value = g_.choose(g_.equal(offset, g_.integer(low)), read(*whole, start + low, width), value);
  return value;
}

Access Side::cell_access(Term address) {
  Access cell = access({*running_}, g_.word("private"), address, g_.truth(true));
  cell.is_cell = true;
  return cell;
}

Term Side::load_cell(Term address) { return load(*running_, cell_access(address), kCellBits); }

Term Side::read_cell(Datum& datum) {
  if (running_ == nullptr) throw Undecided("the rule looks into a cell");
  const Term moved = relative_cell(datum);
  if (moved == nullptr) return load_cell(datum.cell);
  const std::vector<Datum*> listed = virtual_among(running_->listed_uses);
  if (listed.empty()) return load_cell(moved);
  if (std::ranges::all_of(listed, &Datum::cell)) return load_cell(listed_cell(moved, listed));
  std::vector<Term> dwords;
  for (Datum* each : listed) {
    for (unsigned low = 0; low < s_.size(*each); low += kCellBits)
      dwords.push_back(read(*each, low, kCellBits));
  }
  return listed_item(moved, dwords);
}

void Side::write_cell(Datum& datum, Term value) {
  Term address = relative_cell(datum);
  const std::vector<Datum*> before = virtual_among(running_->listed_uses);
  const std::vector<Datum*> after = virtual_among(running_->listed_defs);
  if (address == nullptr) {
    address = datum.cell;
  } else if (!before.empty() || !after.empty()) {
    if (!std::ranges::all_of(after, &Datum::cell) ||
        !std::ranges::equal(before, after, {}, &Datum::cell, &Datum::cell))
      throw Undecided("a relative write defines other cells than it uses");
    address = listed_cell(address, after);
    has_written_listed_ = true;
  }
  store(cell_access(address), value);
}

// Null if the running instruction takes the cell as it is.
Term Side::relative_cell(Datum& datum) {
  Line& line = *running_;
  const auto is_it = [&](const auto& slot) { return slot.second.datum == &datum; };
  const auto slot = std::ranges::find_if(line.slots, is_it);
  const OperandInfo* info = slot == line.slots.end() ? nullptr : s_.operand_info(line, slot->first);
  const std::string name = fmt::format("any.relative.{}", info == nullptr ? "" : info->name.view());
  if (!s_.catalog.has_convention(name)) return nullptr;
  if (std::ranges::count_if(line.slots, is_it) > 1) throw Undecided("one instruction names a cell twice");
  Views views;
  look(line, *meaning_of(line, name), views);
  if (views.empty()) return nullptr;
  return by_convention("cell.relative", datum.name,
                       {&s_.new_number(datum.cell), &s_.new_number(views.begin()->second[0])});
}

// Physical registers are only listed to keep them live.
std::vector<Datum*> Side::virtual_among(std::vector<Datum*> listed) {
  std::erase_if(listed, [](const Datum* each) { return each->kinds == Datum::kPhysical; });
  const bool makes_virtual = s_.assumptions.resolved(g_.variable("is_allocated", 0))->is(false);
  for (const Datum* each : listed) {
    if (each->kinds != Datum::kVirtual && !(each->is_fresh && makes_virtual))
      throw Undecided("a listed register may be virtual or physical");
  }
  return listed;
}

Term Side::listed_cell(Term address, const std::vector<Datum*>& listed) {
  std::vector<Term> cells(listed.size());
  std::ranges::transform(listed, cells.begin(), &Datum::cell);
  return listed_item(address, cells);
}

Term Side::listed_item(Term address, const std::vector<Term>& items) {
  const Term number = by_convention("cell.listed", "a list", {&s_.new_number(address)});
  gaps.emplace_back(g_.apply("ge", {number, g_.integer(items.size())}),
                    "an index is outside the listed cells");
  Term item = items[0];
  for (size_t index = 1; index < items.size(); ++index)
    item = g_.choose(g_.equal(number, g_.integer(index)), items[index], item);
  return item;
}

}  // namespace remir::prove
