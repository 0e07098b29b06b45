#include "engine/expr/lasting.h"

#include <deque>
#include <mutex>
#include <string>
#include <unordered_set>

#include "engine/base/short_text.h"

namespace remir {

std::string_view lasting(std::string_view text) {
  static std::mutex mutex;
  static auto* const texts = new std::unordered_set<std::string_view, QuickHash>;
  static auto* const copies = new std::deque<std::string>;
  const std::scoped_lock lock(mutex);
  const auto found = texts->find(text);
  return found != texts->end() ? *found : *texts->insert(copies->emplace_back(text)).first;
}

}  // namespace remir
