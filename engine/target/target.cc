#include "engine/target/target.h"

#include <bit>

namespace remir {
namespace {

// Calls `holds` with the attribute of the mode, or else with that of each CPU, until it says no.
template <class Predicate>
bool holds_everywhere(const Subtarget& subtarget, std::string_view name, Predicate holds) {
  if (!subtarget.is_supported()) return false;
  const Description& description = subtarget.description();
  if (const Attribute* of_mode = find_attribute(description.modes[subtarget.mode].attributes, name)) {
    return holds(*of_mode);
  }
  for (CpuMask rest = subtarget.cpus; rest != 0; rest &= rest - 1) {
    const size_t cpu = std::countr_zero(rest);
    if (cpu >= description.cpus.size()) break;
    const Attribute* attribute = find_attribute(description.cpus[cpu].attributes, name);
    if (attribute == nullptr || !holds(*attribute)) return false;
  }
  return true;
}

}  // namespace

const Attribute* Subtarget::attribute(std::string_view name) const {
  const Attribute* first = nullptr;
  const bool agree = holds_everywhere(*this, name, [&](const Attribute& attribute) {
    if (first == nullptr) first = &attribute;
    return attribute.number == first->number && attribute.word == first->word.view();
  });
  return agree ? first : nullptr;
}

bool Subtarget::has(std::string_view name) const {
  return holds_everywhere(*this, name, [](const Attribute& attribute) {
    return attribute.number != 0 || !attribute.word.empty();
  });
}

}  // namespace remir
