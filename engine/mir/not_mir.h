#pragma once

#include <string_view>

#include "engine/base/source_file.h"

// Messages that name what a file is when it is not MIR. Both throw InputError or do nothing.
namespace remir {

// `text` is the whole file.
void refuse_other_encodings(const SourceFile& file, std::string_view text);
// `document` is the first one, and no `---` stands before it.
void refuse_other_formats(const SourceFile& file, std::string_view document);

}  // namespace remir
