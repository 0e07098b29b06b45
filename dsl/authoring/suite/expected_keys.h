#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/base/text.h"
#include "engine/mir/snippet.h"
#include "engine/mir/yaml.h"

namespace remir {

// The YAML keys that an `expect` lists, wherever they stand, beside the result's.
struct KeyComparison {
  // A `path: value` line for each. The texts are equal if the keys agree.
  std::string expected, actual;
  // To the rule file: they give the listed keys the result's values. A key that it lacks stays.
  std::vector<TextEdit> edits;
};

// `newline` is the rule file's.
KeyComparison compare_keys(const Snippet& expected, const Snippet& actual, std::string_view newline);

// The top-level map of a function's document.
YamlNode keys_of_document(const SourceFile& file, std::string_view document);

}  // namespace remir
