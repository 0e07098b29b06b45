// rulegen OUTPUT.cc FUNCTION RULES… -- IMPORTS…
// Compiles the passes of the RULES files and embeds their text, for FUNCTION to add to a registry.
#include <algorithm>
#include <cstdio>
#include <fstream>

#include "dsl/codegen/generate.h"
#include "dsl/rules/load.h"
#include "engine/base/diagnostic.h"
#include "targets/targets.h"

namespace remir {
namespace {

// A shipped file is known by its path below `passes/`.
std::string_view import_path(std::string_view path) {
  const size_t folder = path.rfind("passes/");
  return folder == std::string_view::npos ? path : path.substr(folder + 7);
}

// A pass in a file of tests is only for them.
bool defines_pass(const LibraryFile& file) {
  return !file.shipped.path.ends_with("_tests.rules") &&
         file.shipped.text.find("\npass ") != std::string_view::npos;
}

void generate(const std::vector<std::string>& arguments) {
  const auto separator = std::ranges::find(arguments, "--");
  std::vector<std::unique_ptr<SourceFile>> texts;
  const auto shipped = [&](const std::string& path) {
    return ShippedFile{import_path(path), texts.emplace_back(SourceFile::open(path))->text()};
  };
  std::vector<ShippedFile> library;
  for (auto path = separator + 1; path < arguments.end(); ++path) library.push_back(shipped(*path));
  std::vector<LibraryFile> own;
  for (auto path = arguments.begin() + 2; path < separator; ++path) own.push_back({shipped(*path)});
  // Where some files have passes, the others are their parts, and are checked with them.
  const bool has_passes = std::ranges::any_of(own, defines_pass);
  std::vector<std::unique_ptr<Program>> programs;
  for (size_t index = 0; index < own.size(); ++index) {
    if (has_passes && !defines_pass(own[index])) continue;
    programs.push_back(load_rules(SourceFile::open(arguments[index + 2]), {all_targets(), library}));
    own[index].program = programs.back().get();
  }
  if (!(std::ofstream(arguments[0]) << generate_library(arguments[1], own) << std::flush))
    throw InputError("cannot write " + arguments[0]);
}

}  // namespace
}  // namespace remir

int main(int count, char** arguments) {
  try {
    remir::generate({arguments + 1, arguments + count});
  } catch (const remir::InputError& error) {
    std::fputs(error.what(), stderr);
    return 2;
  }
}
