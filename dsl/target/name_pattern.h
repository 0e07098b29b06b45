#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dsl/target/script.h"

namespace remir::describe {

// A name with `*` for any text and `[A|B]` for alternatives.
class NamePattern {
 public:
  NamePattern(const Script& script, const Node& term);

  bool matches(std::string_view name) const;
  // One for each choice of alternatives.
  const std::vector<std::string>& globs() const { return globs_; }

 private:
  std::vector<std::string> globs_;
};

// The names of a table's entries, for patterns to choose from.
class NameList {
 public:
  // `what` is "opcode". Each name is spelt with `prefix` before it.
  template <class Entries>
  NameList(const Script& script, std::string what, const Entries& entries, const std::string& prefix = "")
      : script_(script), what_(std::move(what)) {
    for (const auto& entry : entries) sorted_.emplace_back(prefix + entry.name, sorted_.size());
    sort();
  }

  // The sorted numbers of what matches a pattern and none after `except`. `none` chooses nothing.
  std::vector<uint32_t> select(Terms patterns) const;
  // The number of the entry that `term` names.
  uint32_t one(const Node& term) const;
  // -1 if there is none.
  int64_t find(std::string_view name) const;

 private:
  void sort();
  std::vector<uint32_t> matching(const Node& term) const;
  [[noreturn]] void fail_unknown(const Node& term) const;

  const Script& script_;
  std::string what_;
  std::vector<std::pair<std::string, uint32_t>> sorted_;
};

}  // namespace remir::describe
