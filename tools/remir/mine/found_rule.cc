#include "tools/remir/mine/found_rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "dsl/prove/symbolic/prover.h"
#include "engine/strategy/rule_pass.h"
#include "tools/library/remir.h"
#include "tools/remir/mine/example.h"
#include "tools/remir/mine/generalise.h"
#include "tools/remir/mine/gpu.h"
#include "tools/remir/mine/rule_text.h"

namespace remir::mine {
namespace {

// Far below the limit of `remir prove`, so that a found rule passes that on a slower machine too.
constexpr std::chrono::seconds kProofTime{2};

std::unique_ptr<LoadedRules> load(const Draft& draft) {
  return LoadedRules::of(rule_text(draft, "candidate"));
}

bool is_proved(const Draft& draft) {
  const std::unique_ptr<LoadedRules> loaded = load(draft);
  if (loaded == nullptr || !loaded->fires_in(draft.tree)) return false;
  thread_local Prover prover(*loaded->program->target);
  const auto believe = [](const Witness& /*witness*/) { return Confirmation{.is_different = true}; };
  return prover.prove(*loaded->program->rules.front(), kProofTime, believe).kind == Verdict::kProved;
}

Draft with_clauses(Draft draft, const std::vector<WhereClause>& more) {
  draft.clauses.insert(draft.clauses.end(), more.begin(), more.end());
  return draft;
}

// The flags and modes that the draft needs; empty if it is not proved with all of them.
std::optional<std::vector<WhereClause>> needed_clauses(const Draft& draft) {
  std::vector<WhereClause> clauses = float_clauses(draft.tree.shape);
  if (!is_proved(with_clauses(draft, clauses))) return std::nullopt;
  if (clauses.empty() || is_proved(draft)) return std::vector<WhereClause>();
  for (size_t index = clauses.size(); index-- > 0;) {
    std::vector<WhereClause> fewer = clauses;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(index));
    if (is_proved(with_clauses(draft, fewer))) clauses = std::move(fewer);
  }
  return clauses;
}

}  // namespace

std::string LoadedRules::file_text(std::string_view rules) {
  return fmt::format(
      "target gcn\n\npass found {{\nfixpoint mined with commute, repair\n}}\n\ngroup mined\n\n{}", rules);
}

std::unique_ptr<LoadedRules> LoadedRules::of(std::string_view rules) try {
  auto loaded = std::make_unique<LoadedRules>(RuleFiles(built_in()));
  loaded->program = &loaded->files.load(std::make_unique<SourceFile>("found.rules", file_text(rules)));
  loaded->pass = loaded->files.default_passes(*loaded->program).front();
  return loaded;
} catch (const InputError&) {
  return nullptr;
}

std::string LoadedRules::rewritten(const Tree& tree) const try {
  const Example example(tree);
  const Snippet snippet(example.given, example.options);
  PassRun run{.registry = &built_in()};
  run_pass(*pass, snippet.function(), run);
  return run.fired.empty() ? "" : snippet.body();
} catch (const InputError&) {
  return "";
}

bool LoadedRules::fires_in(const Tree& tree) const { return !rewritten(tree).empty(); }

std::optional<FoundRule> FoundRule::from(const Tree& tree, const Code& replacement) {
  const std::optional<std::vector<WhereClause>> needed = needed_clauses(literal_draft(tree, replacement));
  if (!needed) return std::nullopt;
  for (const Draft& general : general_drafts(tree, replacement)) {
    FoundRule found{with_clauses(general, *needed)};
    ask_for_gain(found.draft);
    if (!is_proved(found.draft)) continue;
    const Shape& shape = tree.shape;
    found.loaded = load(found.draft);
    found.saving = shape.gpu->price(shape.code(tree.numbers.constants), shape.inputs);
    found.saving.add(shape.gpu->price(replacement, shape.inputs), -1);
    return found;
  }
  return std::nullopt;
}

}  // namespace remir::mine
