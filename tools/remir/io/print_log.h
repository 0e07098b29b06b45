#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "engine/base/source_file.h"

namespace remir {

// What `-print-after-all` and its like write, read as MIR. It lacks too much to be rewritten.
class PrintLog {
 public:
  // The keys that each function gets: `after` or `before`, and the pass.
  static constexpr std::string_view kWhenKey = "loggedWhen", kPassKey = "loggedPass";

  static bool is_one(std::string_view text);
  explicit PrintLog(std::unique_ptr<SourceFile> log) : log_(std::move(log)), rest_(log_->text()) {}

  // The next machine function as a file, whose body has the log's line numbers; null after the last.
  // Throws InputError if there is none at all, or if it is cut off.
  std::unique_ptr<SourceFile> next();

 private:
  std::string_view take_line();
  void note_ir(std::string_view line);
  std::string ir_of(std::string_view name) const;
  std::unique_ptr<SourceFile> read_function(std::string_view heading);

  std::unique_ptr<SourceFile> log_;
  std::string_view rest_;
  int64_t line_ = 0;
  bool has_function_ = false;
  std::string_view when_, pass_;

  // Of the last whole module, since a function that is printed alone comes without its attributes.
  bool is_in_module_ = false;
  std::string_view triple_;
  std::map<std::string_view, std::string_view, std::less<>> definitions_, attribute_groups_;
};

}  // namespace remir
