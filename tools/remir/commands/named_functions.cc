#include "tools/remir/commands/named_functions.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "engine/session/verify.h"

namespace remir {

NamedFunctions::NamedFunctions(const std::string& path, const TargetOptions& target)
    : file_(SourceFile::open(path)), module_(*file_, target) {
  for (size_t i = 0; i < module_.function_count(); ++i) names_.emplace_back(parse(i)->name());
  if (names_.empty()) throw InputError(fmt::format("{} has no machine function", path));
}

std::vector<size_t> NamedFunctions::select(const std::vector<std::string>& wanted) const {
  std::vector<size_t> indices(names_.size());
  std::iota(indices.begin(), indices.end(), 0);
  const std::set<std::string_view> known(names_.begin(), names_.end());
  for (const std::string& name : wanted) {
    if (known.contains(name)) continue;
    throw InputError(fmt::format("{} has no function '{}'{}", file_->path(), name,
                                 did_you_mean(name, {known.begin(), known.end()})));
  }
  if (!wanted.empty())
    std::erase_if(indices, [&](size_t index) { return std::ranges::count(wanted, names_[index]) == 0; });
  return indices;
}

std::unique_ptr<Function> NamedFunctions::parse(size_t index) const {
  std::unique_ptr<Function> function = read_again(module_, index);
  if (function->subtarget().target == nullptr) {
    throw InputError(
        fmt::format("{} names no target that remir knows: give --mtriple and --mcpu", file_->path()));
  }
  if (!function->subtarget().is_supported()) {
    throw InputError(
        fmt::format("{}: the CPU '{}' is not supported", file_->path(), function->subtarget().cpu_name));
  }
  return function;
}

}  // namespace remir
