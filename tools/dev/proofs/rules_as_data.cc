// The shipped passes without their compiled matchers: the rules are those below ./passes. A program with
// these does not change when a rule does.

#include <filesystem>
#include <set>

#include "engine/base/source_file.h"
#include "engine/base/text.h"
#include "engine/expr/lasting.h"
#include "engine/match/registry.h"

namespace remir {

// The `adds` of the `remir_rules` in passes/.
using Adder = void(Registry&);
namespace allocate {
Adder add_pass;
}
namespace gcn {
Adder add_assign_pass, add_block_start, add_frame_base, add_is_quiet, add_lapses, add_lasting_ieee_mode,
    add_merging, add_placing, add_readers, add_uniformity;
}
namespace r600 {
Adder add_externs, add_live_ids, add_scheduling;
}

void add_built_in_passes(Registry& registry) {
  for (Adder* add :
       {allocate::add_pass, gcn::add_assign_pass, gcn::add_block_start, gcn::add_frame_base,
        gcn::add_is_quiet, gcn::add_lapses, gcn::add_lasting_ieee_mode, gcn::add_merging, gcn::add_placing,
        gcn::add_readers, gcn::add_uniformity, r600::add_externs, r600::add_live_ids, r600::add_scheduling})
    add(registry);

  constexpr std::string_view kTop = "passes/";
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(kTop)) {
    if (entry.path().extension() == ".rules") paths.insert(entry.path());
  }
  for (const std::string& path : paths)
    registry.files.push_back({lasting(path.substr(kTop.size())), lasting(SourceFile::open(path)->text())});
  // A pass's name and file are enough for RuleFiles to interpret it.
  for (const ShippedFile& file : registry.files) {
    for (std::string_view rest = file.text; !rest.empty() && !file.path.ends_with("_tests.rules");) {
      std::string_view line = take_until(rest, '\n');
      if (take_until(line, ' ') == "pass") registry.add({.name = take_until(line, ' '), .file = &file});
    }
  }
}

}  // namespace remir
