#include "tools/remir/commands/dumps.h"

#include <fmt/core.h>

#include <map>
#include <memory>
#include <set>

#include "tools/remir/io/console.h"
#include "tools/remir/io/input_files.h"
#include "tools/remir/io/ordered_tasks.h"
#include "tools/remir/io/print_log.h"

namespace remir {
namespace {

struct Dump {
  Dump(std::unique_ptr<SourceFile> text, const TargetOptions& options)
      : file(std::move(text)), module(*file, options) {}

  std::unique_ptr<SourceFile> file;
  Module module;
};

struct Visit {
  std::shared_ptr<Dump> dump;
  size_t index = 0;
  std::unique_ptr<Function> function;
  std::vector<Diagnostic> diagnostics;
  std::string why_skipped;
  DumpReader::Finish finish;
};

std::string why_unsupported(const Subtarget& subtarget) {
  if (subtarget.is_supported()) return "";
  if (subtarget.target != nullptr) return fmt::format("the CPU {} is not supported", subtarget.cpu_name);
  return subtarget.triple.empty() ? "no target is named (give --mtriple and --mcpu)"
                                  : "the target is not supported";
}

class Tally {
 public:
  void add(const Visit& visit) {
    for (const Diagnostic& each : visit.diagnostics) {
      if (each.severity == Severity::kError) exit_ = Exit::kBadInput;
      if (each.severity == Severity::kError || warned_.insert(each.message).second) report(each);
    }
    if (!visit.why_skipped.empty()) ++skipped_[visit.why_skipped];
    if (!visit.finish) return;
    has_visited_ = true;
    visit.finish();
  }

  Exit finish() const {
    if (!has_visited_ && !skipped_.empty()) throw InputError(skipped_.begin()->first);
    for (const auto& [reason, count] : skipped_)
      print_message(fmt::format("skipped {}: {}\n", count_of(count, "function"), reason));
    return exit_;
  }

 private:
  std::map<std::string, uint64_t> skipped_;
  std::set<std::string> warned_;
  bool has_visited_ = false;
  Exit exit_ = Exit::kDone;
};

}  // namespace

std::string stage_in_log(const Function& function) {
  const std::optional<std::string_view> pass = function.field(PrintLog::kPassKey);
  return pass ? fmt::format("{} {}", function.field(PrintLog::kWhenKey).value_or(""), *pass) : "";
}

void add_stage_in_log(const Function& function, Json& json) {
  if (const auto pass = function.field(PrintLog::kPassKey)) json.set("pass", *pass);
  if (const auto when = function.field(PrintLog::kWhenKey)) json.set("when", *when);
}

Exit DumpReader::read(std::span<const std::string> paths, const TargetOptions& options) {
  const std::vector<InputFile> files = find_input_files(paths, ".mir");
  if (files.empty()) throw InputError("found no .mir file");
  const auto work = [this](Visit& each) {
    try {
      if (each.dump == nullptr || !wants(each.dump->module, each.index)) return;
      each.function = each.dump->module.parse_function(each.index, each.diagnostics);
      const Subtarget& subtarget = each.function->subtarget();
      each.why_skipped = subtarget.is_supported() ? why_unfit(*subtarget.target) : why_unsupported(subtarget);
      if (each.why_skipped.empty()) each.finish = visit(each.dump->module, each.index, *each.function);
    } catch (const InputError& error) {
      each.diagnostics = error.diagnostics();
    }
  };
  Tally tally;
  auto next_file = files.begin();
  std::optional<PrintLog> log;
  const auto next_text = [&]() -> std::unique_ptr<SourceFile> {
    while (true) {
      if (std::unique_ptr<SourceFile> function = log ? log->next() : nullptr) return function;
      if (next_file == files.end()) return nullptr;
      std::unique_ptr<SourceFile> file = SourceFile::open(next_file++->path);
      if (!reads_logs() || !PrintLog::is_one(file->text())) return file;
      log.emplace(std::move(file));
    }
  };
  std::shared_ptr<Dump> dump;
  size_t next_function = 0;
  run_ordered_tasks(0, [&]() -> std::optional<Task> {
    const auto each = std::make_shared<Visit>();
    try {
      while (dump == nullptr || next_function == dump->module.function_count()) {
        std::unique_ptr<SourceFile> text = next_text();
        if (text == nullptr) return std::nullopt;
        dump = std::make_shared<Dump>(std::move(text), options);
        next_function = 0;
      }
      each->dump = dump;
      each->index = next_function++;
    } catch (const InputError& error) {
      each->diagnostics = error.diagnostics();
    }
    return Task{[each, &work] { work(*each); }, [each, &tally] { tally.add(*each); }};
  });
  return tally.finish();
}

}  // namespace remir
