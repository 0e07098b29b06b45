#include "engine/emulate/trace.h"

#include <fmt/core.h>

#include <utility>

#include "engine/emulate/input.h"

namespace remir {

void Trace::add(Entry entry) {
  entry.events_before = events_;
  if (!entry.is_hint) ++events_;
  uint64_t key = mix(mix(hash_text(entry.name), entry.words_stored), entry.events_before);
  for (const uint64_t operand : entry.operands) key = mix(key, operand);
  ++entries_.try_emplace(key, std::move(entry)).first->second.times;
}

uint32_t Trace::times(uint64_t key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? 0 : found->second.times;
}

std::string Trace::describe(uint64_t key) const {
  const Entry& entry = entries_.at(key);
  std::string operands;
  for (const uint64_t operand : entry.operands)
    operands += fmt::format("{}{:#x}", operands.empty() ? "" : ", ", operand);
  return fmt::format("{}({}) after {} event{} and {} stored word{}", entry.name, operands,
                     entry.events_before, entry.events_before == 1 ? "" : "s", entry.words_stored,
                     entry.words_stored == 1 ? "" : "s");
}

}  // namespace remir
