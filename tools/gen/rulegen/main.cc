// rulegen SOURCES.cc (RULES OUTPUT.cc)… -- LIBRARY…
// Compiles the passes of each RULES file, and embeds the files' text in SOURCES.cc.
#include <algorithm>
#include <cstdio>
#include <deque>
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

void write(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path) << text << std::flush)) throw InputError("cannot write " + path);
}

// A pass in a file of tests is only for them.
bool defines_pass(const ShippedFile& file) {
  return !file.path.ends_with("_tests.rules") && file.text.find("\npass ") != std::string_view::npos;
}

void generate(const std::vector<std::string>& arguments) {
  const auto separator = std::ranges::find(arguments, "--");
  std::vector<std::unique_ptr<SourceFile>> texts;
  const auto shipped = [&](const std::string& path) {
    return ShippedFile{import_path(path), texts.emplace_back(SourceFile::open(path))->text()};
  };
  std::vector<ShippedFile> library;
  for (auto path = separator + 1; path < arguments.end(); ++path) library.push_back(shipped(*path));
  std::vector<ShippedFile> own;
  for (auto path = arguments.begin() + 1; path + 1 < separator; path += 2) own.push_back(shipped(*path));
  // Where some files have passes, the others are their parts, and are checked with them.
  const bool has_passes = std::ranges::any_of(own, defines_pass);
  std::deque<std::string> pass_lists;
  for (size_t index = 0; index < own.size(); ++index) {
    std::string code;
    if (!has_passes || defines_pass(own[index])) {
      const std::unique_ptr<Program> program = load_rules(SourceFile::open(arguments[2 * index + 1]),
                                                          {.targets = all_targets(), .library = library});
      std::string& names = pass_lists.emplace_back();
      for (const PassDefinition& pass : program->passes) {
        if (pass.file == program->files[0].get()) names.append(pass.name).append(" ");
      }
      own[index].passes = names;
      code = generate_passes(*program);
    }
    write(arguments[2 * index + 2], code);
  }
  write(arguments[0], generate_shipped_files(own));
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
