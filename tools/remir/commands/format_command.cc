#include <fmt/core.h>

#include <filesystem>

#include "dsl/authoring/format/format.h"
#include "tools/remir/commands/command.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/diff.h"
#include "tools/remir/io/input_files.h"
#include "tools/remir/io/output_file.h"

namespace remir {
namespace {

class FormatCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return {{"RULES", "", &paths_,
             "Rule files or folders of them, changed in place; or - for stdin to stdout", true},
            {"--check", "", &checks_, "Write nothing; list the files that would change, and exit 1 if any"},
            {"--diff", "", &shows_diff_, "Write nothing; print a unified diff, which 'git apply' takes"}};
  }

  Exit run() override {
    const std::vector<InputFile> files = find_input_files(paths_, ".rules");
    if (files.empty()) throw InputError("found no .rules file");
    size_t changed = 0, failed = 0;
    for (const InputFile& file : files) {
      try {
        changed += format(file.path) ? 1 : 0;
      } catch (const InputError& error) {
        report(error.diagnostics());
        ++failed;
      }
    }
    if (paths_ != std::vector<std::string>{"-"}) {
      print_message(fmt::format("{}: {} {}{}\n", count_of(files.size(), "file"), changed,
                                checks_ || shows_diff_ ? "would change" : "changed",
                                failed == 0 ? "" : fmt::format(", {} left for an error", failed)));
    }
    return failed != 0 ? Exit::kBadInput : checks_ && changed != 0 ? Exit::kCheckFailed : Exit::kDone;
  }

 private:
  // Returns whether its text changes.
  bool format(const std::string& path) const {
    const std::unique_ptr<SourceFile> file = SourceFile::open(path);
    const std::string text = format_rules(*file);
    const bool changes = text != file->text();
    const bool colour = has_colour(Stream::kResults);
    if (shows_diff_) {
      if (changes) print_result(diff_header(file->path(), colour) + diff_hunks(file->text(), text, colour));
    } else if (checks_) {
      if (changes) print_result(file->path() + '\n');
    } else if (path == "-") {
      write_file(path, text);
    } else if (descriptor_named(path) || !std::filesystem::is_regular_file(path)) {
      throw InputError(fmt::format("{} is no file to change in place; give - to format a stream", path));
    } else if (changes) {
      write_file(path, text, Content::kEdit);
    }
    return changes;
  }

  std::vector<std::string> paths_;
  bool checks_ = false, shows_diff_ = false;
};

}  // namespace

const Usage kFormatCommand{"format", "Lay rule files out as the shipped ones are",
                           "remir format my.rules\nremir format --check rules/", make_command<FormatCommand>};

}  // namespace remir
