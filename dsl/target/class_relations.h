#pragma once

#include "dsl/target/model.h"

namespace remir::describe {

// Works out what follows from the members of MC's classes: subclasses, the classes of parts, and each
// register's smallest class and width.
void relate_classes(TargetModel& model);

}  // namespace remir::describe
