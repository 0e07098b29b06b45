#include "tools/remir/batch/file_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "engine/encode/encoder.h"

namespace remir {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBufferSize = 64 * 1024;

}  // namespace

FileOutput::FileOutput(const Module& module, const InputFile& input, const RewriteOptions& options)
    : module_(module),
      input_(input),
      options_(options),
      destination_(options.destination(input)),
      unwritten_(module.file().text()) {}

void FileOutput::add(BatchResult& result) {
  if (options_.emits_code()) {
    is_whole_read_ &= result.is_read;
    // Held back, a function that the passes were to compile has no code.
    if (result.model && (result.exit == Exit::kDone || result.model->register_count() == 0)) {
      functions_.push_back(std::move(result.model));
    } else {
      left_out_.push_back(result.name);
    }
  } else if (result.is_changed) {
    std::ranges::move(result.edits, std::back_inserter(edits_));
    write({unwritten_.begin(), result.source.begin()});
    write(result.text);
    unwritten_ = {result.source.end(), unwritten_.end()};
  }
}

void FileOutput::write(std::string_view text) {
  if (destination_.empty()) return;
  if (!file_) {
    std::error_code reported_by_open;
    if (!options_.out_dir.empty())
      fs::create_directories(fs::path(destination_).parent_path(), reported_by_open);
    file_.emplace(destination_, options_.content());
  }
  if (buffer_.size() + text.size() > kBufferSize) {
    file_->write(buffer_);
    buffer_.clear();
  }
  if (text.size() > kBufferSize / 4 && buffer_.empty()) {
    file_->write(text);
  } else {
    buffer_ += text;
  }
}

void FileOutput::write_code() {
  if (!is_whole_read_ || (functions_.empty() && !left_out_.empty())) return;
  std::vector<const Function*> functions(functions_.size());
  std::ranges::transform(functions_, functions.begin(), &std::unique_ptr<Function>::get);
  const CodeFormat format = options_.emit == "asm"   ? CodeFormat::kAssembly
                            : options_.emit == "bin" ? CodeFormat::kBinary
                                                     : CodeFormat::kObject;
  write(encode(module_, functions, format, remarks_));
  for (const std::string& name : left_out_) {
    remarks_.emplace_back(Severity::kNote, module_.file(), std::string_view(),
                          fmt::format("the code leaves out '{}'", name));
  }
}

void FileOutput::commit() {
  if (options_.emits_code()) {
    write_code();
  } else if (file_ || !options_.in_place) {
    write(unwritten_);
  }
  if (!file_) return;
  file_->write(buffer_);
  file_->commit();
}

std::string FileOutput::diff(bool colour) {
  if (edits_.empty()) return "";
  // `git apply` takes no link, no `.` or `..`, and no leading slash.
  std::error_code ignored;
  fs::path path = fs::relative(input_.path, ignored);
  if (input_.path == "-" || path.empty()) {
    path = "stdin";
  } else if (*path.begin() == "..") {
    path = fs::weakly_canonical(input_.path, ignored).relative_path();
    remarks_.emplace_back(Severity::kWarning, module_.file(), std::string_view(),
                          "this file is outside the current folder, where 'git apply' does not reach; its "
                          "diff applies with 'git -C / apply'");
  }
  return diff_header(path.native(), colour) + diff_hunks(module_.file().text(), edits_, colour);
}

}  // namespace remir
