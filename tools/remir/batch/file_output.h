#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/remir/batch/batch.h"
#include "tools/remir/cost/rewrite_cost.h"
#include "tools/remir/io/diff.h"
#include "tools/remir/io/output_file.h"

namespace remir {

struct BatchResult : FunctionResult {
  std::vector<LineEdit> edits;  // for --diff
  std::optional<RewriteCost> cost;
};

// Makes one input's MIR, code and diff from its functions' results. Its methods throw InputError.
class FileOutput {
 public:
  FileOutput(const Module& module, const InputFile& input, const RewriteOptions& options);

  // In the file's order.
  void add(BatchResult& result);
  // Until then, the destination stays as it was.
  void commit();
  std::string diff(bool colour);
  // What the code lacks, and what keeps the diff from applying.
  std::span<const Diagnostic> remarks() const { return remarks_; }

 private:
  void write(std::string_view text);
  void write_code();

  const Module& module_;
  const InputFile& input_;
  const RewriteOptions& options_;
  std::string destination_;
  std::optional<OutputFile> file_;  // opened by the first write
  std::string buffer_;
  std::string_view unwritten_;  // the rest of the input
  std::vector<LineEdit> edits_;
  std::vector<std::unique_ptr<Function>> functions_;
  std::vector<std::string> left_out_;
  std::vector<Diagnostic> remarks_;
  bool is_whole_read_ = true;
};

}  // namespace remir
