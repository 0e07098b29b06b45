#pragma once

#include <array>
#include <string>

#include "tools/remir/lsp/findings.h"
#include "tools/remir/lsp/outline.h"

// What the user may ask for on a rule or a test.
namespace remir::lsp {

struct Report {
  Severity severity;  // a note if all is well
  std::string summary;
  Findings findings;             // for what is not
  std::string source = "tests";  // a later report from the same one takes their place
};

struct Action {
  std::string_view command, title;
  bool (*is_for)(const OutlineItem& item);
  // `name` is the item's, and the file has no error. Throws InputError.
  Report (*run)(const CheckedFile& file, const std::string& name);
};

extern const std::array<Action, 3> kActions;

}  // namespace remir::lsp
