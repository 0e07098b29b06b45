#include "tools/remir/batch/batch.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "tools/remir/batch/file_output.h"
#include "tools/remir/batch/tally.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/ordered_tasks.h"

namespace remir {
namespace {

// A task takes functions up to this much text: enough to hide the cost of handing it to a thread.
constexpr size_t kBytesPerTask = 64 * 1024;
// Files are cut into functions ahead of their turn, so that no thread waits for that.
constexpr size_t kFilesAhead = 4;

struct OpenFile {
  explicit OpenFile(const InputFile& input) : input(input), record{.path = input.path} {}

  const InputFile& input;
  std::once_flag opened;
  std::unique_ptr<SourceFile> source;
  std::optional<Module> module;
  size_t function_count = 0;  // 0 if it is skipped unread
  std::optional<FileOutput> output;
  std::vector<Diagnostic> errors;  // those that keep it from being written
  FileRecord record;

  template <class Step>
  void attempt(Step step) {
    try {
      if (errors.empty()) step();
    } catch (const InputError& error) {
      errors = error.diagnostics();
    }
  }
};

class Batch {
 public:
  explicit Batch(const RewriteOptions& options)
      : options_(options), is_batch_(options.is_batch()), tally_(options) {}

  Exit run() {
    inputs_ = options_.plan([this](const Diagnostic& warning) { tally_.note(warning); });
    // What is left of a limit depends on all earlier functions.
    run_ordered_tasks(is_limited() ? 1 : options_.jobs, [this] { return next_task(); });
    return tally_.conclude();
  }

 private:
  bool is_limited() const { return options_.max_rewrites != RewriteOptions::kNoLimit; }

  std::optional<Task> next_task() {
    if (next_input_ < inputs_.size() && queue_.size() < (options_.jobs == 1 ? 1 : kFilesAhead)) {
      auto file = queue_.emplace_back(std::make_shared<OpenFile>(inputs_[next_input_++]));
      return Task{[this, file] { open(*file); }, [] {}};
    }
    if (queue_.empty()) return std::nullopt;

    const std::shared_ptr<OpenFile> file = queue_.front();
    open(*file);
    const size_t first = next_function_;
    for (size_t bytes = 0; next_function_ < file->function_count && bytes < kBytesPerTask; ++next_function_) {
      bytes += file->module->function_source(next_function_).size();
    }
    const size_t end = next_function_;
    if (end == file->function_count) {
      queue_.pop_front();
      next_function_ = 0;
    }
    auto results = std::make_shared<std::vector<BatchResult>>();
    return Task{[this, file, first, end, results] { *results = rewrite(*file, first, end); },
                [this, file, end, results] {
                  collect(*file, *results);
                  if (end == file->function_count) close(*file);
                }};
  }

  void open(OpenFile& file) const {
    std::call_once(file.opened, [&] { file.attempt([&] { read(file); }); });
  }

  void read(OpenFile& file) const {
    file.source = SourceFile::open(file.input.path);
    const Module& module = file.module.emplace(*file.source, options_.target);
    file.output.emplace(module, file.input, options_);
    // A function may name its own CPU, but not another triple.
    Subtarget any_cpu = module.subtarget();
    any_cpu.cpus = ~CpuMask{0};
    if (!options_.passes.empty() && !any_cpu.triple.empty())
      file.record.why_skipped = options_.why_unfit(any_cpu);
    if (file.record.why_skipped.empty()) file.function_count = module.function_count();
  }

  std::vector<BatchResult> rewrite(const OpenFile& file, size_t first, size_t end) const {
    std::vector<BatchResult> results;
    results.reserve(end - first);
    const Form form = options_.emits_code() ? Form::kModel : Form::kText;
    uint64_t budget = options_.max_rewrites - (is_limited() ? tally_.rewrites() : 0);
    for (size_t index = first; index < end; ++index) {
      results.push_back({options_.rewrite(*file.module, index, form, budget)});
      BatchResult& result = results.back();
      if (options_.cost) add_cost(*file.module, index, result.is_changed ? budget : 0, result);
      budget -= result.rewrites;
      if (result.is_changed && options_.diff) result.edits = line_edits(result.source, result.text);
    }
    return results;
  }

  void add_cost(const Module& module, size_t index, uint64_t budget, BatchResult& result) const {
    const bool is_chosen =
        options_.functions.empty() || std::ranges::count(options_.functions, result.name) != 0;
    try {
      if (is_chosen && result.exit != Exit::kBadInput && result.why_skipped.empty())
        result.cost = cost_of_rewrites(options_, module, index, budget);
    } catch (const InputError& error) {
      std::ranges::copy(error.diagnostics(), std::back_inserter(result.diagnostics));
      result.exit = Exit::kBadInput;
    }
  }

  void collect(OpenFile& file, std::vector<BatchResult>& results) {
    for (BatchResult& result : results) {
      tally_.add(result, file.record);
      if (result.cost)
        tally_.add({is_batch_ ? file.input.path : "", result.name, result.cost->before}, *result.cost);
      file.attempt([&] { file.output->add(result); });
    }
  }

  void close(OpenFile& file) {
    FileRecord& record = file.record;
    file.attempt([&] {
      if (record.is_skipped() && !is_batch_) throw InputError(*file.source, {}, record.why_skipped);
      if (options_.emits_code() && record.is_skipped()) return;
      file.output->commit();
      record.diff = file.output->diff(!options_.json && has_colour(Stream::kResults));
      for (const Diagnostic& remark : file.output->remarks()) tally_.note(remark);
    });
    if (!file.errors.empty()) tally_.fail(file.errors, record);
    tally_.add(record);
    if (is_batch_) show_progress(++closed_, inputs_.size());
  }

  const RewriteOptions& options_;
  std::vector<InputFile> inputs_;
  const bool is_batch_;

  // Of `next_task`.
  size_t next_input_ = 0;
  size_t next_function_ = 0;
  std::deque<std::shared_ptr<OpenFile>> queue_;

  // Of the tasks' `finish`.
  Tally tally_;
  size_t closed_ = 0;
};

}  // namespace

Exit run_batch(const RewriteOptions& options) { return Batch(options).run(); }

}  // namespace remir
