#pragma once

#include <span>

#include "dsl/target/model.h"
#include "engine/base/source_file.h"

namespace remir::describe {

// Joins the `.target` files of one target with what MC knows of it. Throws InputError where they disagree.
TargetModel describe_target(std::span<const SourceFile* const> files, MachineFacts& facts);

}  // namespace remir::describe
