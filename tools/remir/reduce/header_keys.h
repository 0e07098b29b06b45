#pragma once

#include <functional>

#include "engine/mir/function.h"
#include "engine/mir/yaml.h"
#include "tools/remir/reduce/edits.h"

// The keys of a function's document.
namespace remir::reduce {

YamlNode document_of(const Function& function);

// `path` is as in `frameInfo.stackSize`. An item of a list has the list's.
using KeyFilter = std::function<bool(std::string_view path, const YamlNode& value)>;
// Adds the edits that drop the keys and list items that `goes` picks, and the maps and lists left empty.
void drop_keys_if(const Function& function, const KeyFilter& goes, Edits& edits);

// The unquoted value of a key of a list's item; empty if it has none.
std::string item_field(const YamlNode& item, std::string_view key);

}  // namespace remir::reduce
