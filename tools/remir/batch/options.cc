#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "tools/remir/batch/batch.h"
#include "tools/remir/io/console.h"

namespace remir {
namespace {

namespace fs = std::filesystem;

void refuse_if(bool is_wrong, const char* message) {
  if (is_wrong) throw InputError(message);
}

void check_combination(const RewriteOptions& options) {
  const int destinations =
      (options.output.empty() ? 0 : 1) + (options.out_dir.empty() ? 0 : 1) + (options.in_place ? 1 : 0);
  const bool writes_each = options.in_place || !options.out_dir.empty();
  const bool to_stdout = descriptor_named(options.destination({})) == STDOUT_FILENO;
  refuse_if(destinations > 1, "give only one of -o, --out-dir and --in-place");
  refuse_if(options.check && destinations > 0,
            "--check writes nothing: leave out -o, --out-dir and --in-place");
  refuse_if(options.emits_code() && (options.in_place || options.diff || options.check || options.reprint),
            "--in-place, --diff, --check and --reprint work on MIR: leave out --emit");
  refuse_if(
      options.is_batch() && (!options.output.empty() || !(writes_each || options.diff || options.check)),
      options.emits_code() ? "several inputs need --out-dir"
                           : "several inputs need --out-dir, --in-place, --diff or --check, and no -o");
  refuse_if(writes_each && std::ranges::count(options.inputs, "-") > 0,
            "the standard input has no name for --out-dir or --in-place: use -o");
  refuse_if(to_stdout && (options.diff || options.json),
            "--diff and --json take the standard output: give -o a file");
  refuse_if(to_stdout && (options.emit == "bin" || options.emit == "obj") && is_terminal(Stream::kResults),
            "bytes are not written to a terminal: give -o, or --emit asm");
}

// A sub-folder of the output may lead into an input folder too.
void check_output_folders(const RewriteOptions& options, std::span<const InputFile> files) {
  std::set<fs::path> folders{options.out_dir};
  for (const InputFile& file : files) folders.insert(fs::path(options.destination(file)).parent_path());
  for (const std::string& input : options.inputs) {
    std::error_code ignored;
    if (!fs::is_directory(input, ignored)) continue;
    for (const fs::path& folder : folders) guard_output_folder(folder, input);
  }
}

// All before the first write, so that a refused run leaves everything as it was.
void check_destinations(const RewriteOptions& options, std::span<const InputFile> files) {
  std::map<fs::path, const InputFile*> sources;
  for (const InputFile& file : files) {
    std::error_code ignored;
    if (options.in_place && fs::is_other(file.path, ignored)) {
      throw InputError(fmt::format("--in-place needs a regular file, and {} is none", file.path));
    }
    const std::string path = options.destination(file);
    if (path.empty()) continue;
    guard_output(path, options.content());
    if (options.out_dir.empty() || fs::is_other(path, ignored)) continue;
    const fs::path real = fs::weakly_canonical(follow_links(path), ignored);
    if (const auto [first, is_new] = sources.emplace(real, &file); !is_new && !real.empty()) {
      throw InputError(fmt::format("{} and {} would both be written to {}; name a folder above them instead",
                                   first->second->path, file.path, path));
    }
  }
}

}  // namespace

bool RewriteOptions::is_batch() const {
  std::error_code ignored;
  return inputs.size() > 1 || (inputs.front() != "-" && fs::is_directory(inputs.front(), ignored));
}

std::string RewriteOptions::destination(const InputFile& input) const {
  if (in_place) return input.path;
  if (!out_dir.empty()) {
    fs::path path = fs::path(out_dir) / input.name;
    if (emits_code()) path.replace_extension(emit == "asm" ? "s" : emit == "obj" ? "o" : "bin");
    return path;
  }
  return !output.empty() || diff || check || json ? output : "-";
}

std::vector<InputFile> RewriteOptions::plan(const std::function<void(const Diagnostic&)>& warn) const {
  check_combination(*this);
  std::vector<InputFile> files = find_input_files(inputs, ".mir", !out_dir.empty(), warn);
  if (files.empty()) throw InputError(fmt::format("found no .mir file in {}", inputs.front()));
  if (!out_dir.empty()) check_output_folders(*this, files);
  check_destinations(*this, files);
  return files;
}

}  // namespace remir
