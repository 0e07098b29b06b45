#include "engine/mir/module.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "engine/mir/body_reader.h"
#include "engine/mir/function_state.h"
#include "engine/mir/limits.h"
#include "engine/mir/line_shapes.h"
#include "engine/mir/not_mir.h"
#include "engine/mir/target_choice.h"

namespace remir {
namespace {

struct Documents {
  std::string_view ir;
  std::vector<const char*> function_starts;
};

const char* next_marker(const char* at, const char* end) {
  do {
    at = next_line_starting_with(at, end, '-', '.');
  } while (at < end && !is_document_marker(at, end));
  return at;
}

// A document starts at `---` or, without one, at its first line. Empty ones stay with what comes before.
Documents cut(const SourceFile& file) {
  Documents documents;
  std::string_view text = file.text();
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  refuse_other_encodings(file, text);
  const char* end = text.end();
  const char* opening = nullptr;
  bool is_first = true;
  for (const char* at = text.begin(); (at = skip_yaml_space(at, end)) < end;) {
    const char* line = at;
    while (line > text.begin() && line[-1] != '\n') --line;
    if (at == line && is_document_marker(at, end)) {
      opening = *at == '-' ? at : nullptr;
      at += 3;
      continue;
    }
    const char* marker = next_marker(at, end);
    if (is_first && *at == '|') {
      documents.ir = {next_line(at, marker), marker};
    } else {
      if (is_first && opening == nullptr) refuse_other_formats(file, {at, marker});
      if (documents.function_starts.size() == limits::kFunctionsPerFile) {
        throw InputError(file, {at, 1},
                         fmt::format("a file may hold at most {} functions", limits::kFunctionsPerFile));
      }
      // Text after `...` on its line is a document too, though not a valid one.
      documents.function_starts.push_back(opening != nullptr              ? opening
                                          : is_document_marker(line, end) ? at
                                                                          : line);
    }
    is_first = false;
    at = marker;
  }
  if (documents.function_starts.empty() && documents.ir.end() == end) {
    throw InputError(file, text.substr(text.size()),
                     "the file ends within its IR block; it seems to be cut off");
  }
  return documents;
}

}  // namespace

struct Module::Parts {
  Parts(const SourceFile& file, TargetOptions options)
      : file(file),
        documents(cut(file)),
        ir(documents.ir),
        targets(std::move(options), ir.triple(), file.text()) {}

  // A thread borrows the shapes that an earlier function has left, and so needs no lock while it reads.
  void read_body_of(Function& function, std::vector<Diagnostic>& warnings) {
    std::unique_lock lock(mutex);
    if (idle_shapes.empty()) idle_shapes.push_back(std::make_unique_for_overwrite<LineShapes>());
    std::unique_ptr<LineShapes> shapes = std::move(idle_shapes.back());
    idle_shapes.pop_back();
    lock.unlock();
    read_body(function, *shapes, warnings);
    lock.lock();
    if (!shapes->is_full()) idle_shapes.push_back(std::move(shapes));
  }

  const SourceFile& file;
  Documents documents;
  IrIndex ir;
  TargetChoice targets;
  std::mutex mutex;
  std::vector<std::unique_ptr<LineShapes>> idle_shapes;
};

Module::Module(const SourceFile& file, TargetOptions options)
    : parts_(std::make_unique<Parts>(file, std::move(options))) {}
Module::~Module() = default;

const SourceFile& Module::file() const { return parts_->file; }
std::string_view Module::ir() const { return parts_->documents.ir; }
const Subtarget& Module::subtarget() const { return parts_->targets.of_file(); }
size_t Module::function_count() const { return parts_->documents.function_starts.size(); }

std::string_view Module::prologue() const {
  const std::string_view text = file().text();
  return function_count() == 0 ? text : std::string_view(text.begin(), parts_->documents.function_starts[0]);
}

std::string_view Module::function_source(size_t index) const {
  const std::vector<const char*>& starts = parts_->documents.function_starts;
  return {starts[index], index + 1 < starts.size() ? starts[index + 1] : file().text().end()};
}

std::unique_ptr<Function> Module::parse_function(size_t index, std::vector<Diagnostic>& warnings) const {
  const std::string_view source = function_source(index);
  // Functions are mostly read in order, so the text well before this one is done with.
  constexpr size_t kStretch = 512 << 10;
  const auto stretch_at = [&](const char* at) { return (at - file().text().begin()) / kStretch; };
  for (size_t done = stretch_at(source.begin()); done != stretch_at(source.end()); ++done) {
    if (done > stretch_at(prologue().end()) + 1) file().release((done - 1) * kStretch, kStretch);
  }
  auto function = std::make_unique<Function>(std::make_unique<Function::State>(file(), source, parts_->ir));
  Function::State& state = function->state();
  const std::optional<std::string_view> name = function->field("name");
  if (!name)
    throw InputError(file(), source.substr(0, 1),
                     "this document has no 'name', so it is not a machine function");
  state.name = *name;
  state.ir_function = parts_->ir.function(*name);
  state.subtarget = parts_->targets.of_function(*function, warnings);
  parts_->read_body_of(*function, warnings);
  if (auto warning = suspect_cut_off(*function, Severity::kWarning)) warnings.push_back(std::move(*warning));
  return function;
}

}  // namespace remir
