#include "engine/emulate/meaning_cache.h"

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

namespace remir {
namespace {

using Answer = std::tuple<int, UInt128, std::string>;

Answer answer_of(const std::optional<Value>& value) {
  if (!value) return {-1, 0, ""};
  if (value->kind() == Value::kWord) return {value->kind(), 0, std::string(value->as_word())};
  return {value->kind(), value->raw(), ""};
}

// The compiler's questions depend only on the answers so far, so they form a tree with meanings as leaves.
struct Question {
  Port port;
  std::map<Answer, std::unique_ptr<Question>> next;
  bool is_leaf = false;
  std::optional<Meaning> meaning;
};

}  // namespace

const Meaning* cached_meaning(const Meanings& meanings, const MeaningQuery& query, const KnownPorts& known) {
  using Key = std::tuple<const OpcodeInfo*, const Meanings*, CpuMask, const FeatureSwitches*, uint8_t, bool,
                         std::string>;
  thread_local std::map<Key, Question> roots;
  Question* const root = &roots[{&query.opcode, &meanings, query.subtarget.cpus, query.subtarget.switches,
                                 query.subtarget.mode, query.on_entry, std::string(query.intrinsic)}];
  Question* at = root;
  while (!at->next.empty()) {
    const auto found = at->next.find(answer_of(known(at->port)));
    if (found == at->next.end()) break;
    at = found->second.get();
  }
  if (!at->is_leaf) {
    at = root;
    std::optional<Meaning> meaning = meanings.compile(query, [&](const Port& port) {
      const std::optional<Value> value = known(port);
      at->port = port;
      std::unique_ptr<Question>& next = at->next[answer_of(value)];
      if (next == nullptr) next = std::make_unique<Question>();
      at = next.get();
      return value;
    });
    at->meaning = std::move(meaning);
    at->is_leaf = true;
  }
  return at->meaning ? &*at->meaning : nullptr;
}

}  // namespace remir
