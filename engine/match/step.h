#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "engine/match/decision_tree.h"

// A pass of rules as plain tables, which the generator prints and the interpreter builds in memory.
namespace remir {

class Match;
struct Pass;

enum class Strategy : uint8_t { kOnce, kBottomUp, kFixpoint, kSpread, kRun, kFinishSelection };

enum class Stage : uint8_t { kAny, kSsa, kAllocated };

struct StepOptions {
  bool commutes = false;
  bool repairs = false;
  Stage stage = Stage::kAny;  // of the functions that a kRun step is for
};

struct RuleEntry {
  std::string_view name;
  // One attempt: whether it committed a rewrite.
  bool (*attempt)(Match& match);
  const void* context = nullptr;  // for the interpreter, the Rule
  bool refuses = false;
  uint32_t fingerprint = 0;  // of a compiled rule
};

struct Step {
  Strategy strategy;
  StepOptions options;
  std::span<const RuleEntry> rules;  // in the order in which they are tried
  DecisionTree tree;
  std::string_view pass_name;  // for kRun: `pass`, or else the registry's of this name
  const Pass* pass = nullptr;
};

}  // namespace remir
