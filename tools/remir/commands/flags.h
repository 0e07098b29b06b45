#pragma once

#include "tools/remir/batch/batch.h"
#include "tools/remir/commands/command.h"

// The flags that several commands share.
namespace remir {

// `flags`, then `--mtriple`, `--mcpu` and `--mattr`, which fill `options`. Its targets become all of them.
std::vector<Flag> with_target_flags(std::vector<Flag> flags, TargetOptions& options);

// Those of `rewrite` and `encode`. `formats` are the choices of `--emit`.
std::vector<Flag> batch_flags(RewriteOptions& options, std::vector<std::string> formats,
                              std::string_view emit_help);

struct PassSelection {
  // `flags`, then `--passes`, `--rules` and `--disable-rule`.
  std::vector<Flag> with_flags(std::vector<Flag> flags, Session& session);
  // Adds the built-in passes, then those of the rule files; none for `--passes none`. Throws InputError if
  // neither flag was given, or a name is unknown.
  void load(Session& session) const;

  std::vector<std::string> pass_names;
  std::vector<std::string> rule_paths;
};

}  // namespace remir
