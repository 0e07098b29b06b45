#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "targets/gcn/cost/objects.h"
#include "tools/remir/commands/flags.h"
#include "tools/remir/cost/comparison.h"
#include "tools/remir/cost/listing.h"

namespace remir {
namespace {

class CostCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return with_target_flags(
        {{"INPUT", "", &paths_, "Dumps, objects or folders of them. Two are compared, as before and after",
          true},
         {"--json", "", &as_json_, "Print every figure of every function as JSON"}},
        target_);
  }

  Exit run() override {
    if (paths_.size() == 2) {
      compare();
    } else {
      list();
    }
    return Exit::kDone;
  }

 private:
  static bool is_folder(const std::string& path) { return std::filesystem::is_directory(path); }

  void compare() const {
    if (is_folder(paths_[0]) != is_folder(paths_[1])) throw InputError("compare two files, or two folders");
    const std::vector<FunctionCost> before = read(paths_[0]);
    const Comparison comparison = Comparison::of(before, read(paths_[1]));
    print_result(as_json_ ? comparison.json().dump() : comparison.text(Stream::kResults));
  }

  void list() const {
    std::vector<FunctionCost> all;
    for (const std::string& path : paths_) std::ranges::move(read(path), std::back_inserter(all));
    print_result(as_json_ ? listing_json(all).dump() : listing_text(all, is_terminal(Stream::kResults)));
  }

  // A total that lacks a function would mislead, so any fault ends the command.
  std::vector<FunctionCost> read(const std::string& path) const {
    std::vector<FunctionCost> functions;
    for (const std::string_view extension : {".mir", ".o", ".hsaco", ".co"}) {
      for (const InputFile& input : find_input_files({&path, 1}, extension)) {
        // Two sides pair their functions by this name.
        const std::string name = is_folder(path) ? input.name : "";
        add_file(*SourceFile::open(input.path), paths_.size() > 2 ? input.path : name, functions);
      }
      if (!is_folder(path)) break;
    }
    if (functions.empty()) throw InputError(fmt::format("found no function in {}", path));
    return functions;
  }

  void add_file(const SourceFile& file, const std::string& name, std::vector<FunctionCost>& functions) const {
    if (gcn::is_object(file.text())) {
      for (const auto& [function, cost] : gcn::costs_in_object(file))
        functions.push_back({name, function, cost});
      return;
    }
    const Module module(file, target_);
    for (size_t index = 0; index < module.function_count(); ++index) {
      std::vector<Diagnostic> warnings;
      const std::unique_ptr<Function> function = module.parse_function(index, warnings);
      report(warnings);
      if (const std::string why = gcn::why_not_costed(function->subtarget()); !why.empty())
        throw InputError(file, function->name(), why);
      functions.push_back({name, std::string(function->name()), gcn::cost_of(*function)});
    }
  }

  std::vector<std::string> paths_;
  TargetOptions target_;
  bool as_json_ = false;
};

}  // namespace

const Usage kCostCommand{"cost",
                         "Count instructions, bytes, registers, occupancy and cycles, or compare them",
                         "remir cost kernel.mir\nremir cost before.o after.o", make_command<CostCommand>};

}  // namespace remir
