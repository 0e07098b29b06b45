#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <set>

#include "dsl/authoring/suite/miss.h"
#include "dsl/interpret/rule_files.h"
#include "engine/base/text.h"
#include "engine/mir/printer.h"
#include "tools/remir/commands/dumps.h"
#include "tools/remir/commands/flags.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/json.h"

namespace remir {
namespace {

struct Hit {
  struct Line {
    uint64_t number;
    std::string text;
    auto operator<=>(const Line&) const = default;
  };
  Line root;
  std::vector<Line> producers;
};

class Collector : public RewriteObserver {
 public:
  bool wants_near_misses() const override { return false; }

  bool matched(const Function& function, std::span<const Instr* const> instrs,
               const RuleEntry& /*rule*/) override {
    const auto line = [&](const Instr* instr) {
      return Hit::Line{line_of(function, *instr), print_instr(function, *instr)};
    };
    Hit& hit = hits.emplace_back(Hit{line(instrs[0])});
    std::ranges::transform(instrs.subspan(1), std::back_inserter(hit.producers), line);
    std::ranges::sort(hit.producers);
    hit.producers.erase(std::unique(hit.producers.begin(), hit.producers.end()), hit.producers.end());
    return false;
  }

  std::vector<Hit> hits;
};

// The pattern as the only rule of a file, whose messages point into `pattern`.
std::unique_ptr<SourceFile> as_rule_file(const SourceFile& pattern, std::span<const std::string> imports,
                                         const Target& target) {
  std::string text = fmt::format("target {}\n", target.name());
  for (const std::string& path : imports) {
    if (path.find_first_of("\"\\\n") != std::string::npos)
      throw InputError("--import: a path cannot hold a quote, a backslash or a newline");
    text += fmt::format("import \"{}\"\n", path);
  }
  text += "rule pattern_of_search {\nmatch ";
  const size_t offset = text.size();
  bool is_quoted = false;
  for (const char letter : pattern.text()) {
    is_quoted ^= letter == '"';
    text += letter == ';' && !is_quoted ? '\n' : letter;
  }
  auto file = std::make_unique<SourceFile>(pattern.path(), text + "\nemit nothing\n}\n");
  file->set_origin(pattern, {{offset, pattern.text()}});
  return file;
}

class MatchCommand : public Command, DumpReader {
 public:
  std::vector<Flag> flags() override {
    return with_target_flags(
        {{"PATTERN", "", &pattern_text_, "The lines of a rule's match and where, with ; between them", true},
         {"INPUT", "", &paths_, "MIR files, folders of them, logs of -print-after-all, or -", true},
         {"-c,--count", "", &counts_, "Print only the number of matches in each file"},
         {"--import", "FILE", &imports_, "A rule file whose patterns and functions it uses; may be repeated"},
         {"--json", "", &as_json_, "Print the matches as JSON"}},
        target_);
  }

  Exit run() override {
    if (trim(pattern_text_).empty()) throw InputError("the pattern is empty");
    pattern_ = std::make_unique<SourceFile>("<pattern>", pattern_text_);
    target_.only_searches = true;
    Exit exit = Exit::kDone;
    try {
      exit = read(paths_, target_);
    } catch (const InputError&) {
      if (errors_.empty() || !by_file_.empty()) throw;
      throw InputError(errors_);
    }
    if (as_json_) {
      print_result(Json::object({{"count", total_}, {"matches", matches_}}).dump());
    } else if (counts_) {
      for (const auto& [path, count] : by_file_) print_result(fmt::format("{}:{}\n", path, count));
    }
    const auto files = std::ranges::count_if(by_file_, [](const auto& file) { return file.second != 0; });
    print_message(fmt::format("{} match{} in {} of {}\n", total_, total_ == 1 ? "" : "es", files,
                              count_of(by_file_.size(), "file")));
    return worse(exit, total_ == 0 ? Exit::kCheckFailed : Exit::kDone);
  }

 private:
  // Null if the pattern is none of this target.
  const Pass* search_for(const Target& target) {
    const std::lock_guard lock(mutex_);
    const auto [found, is_new] = searches_.try_emplace(&target);
    if (!is_new) return found->second;
    try {
      const Program& program =
          files_.load(as_rule_file(*pattern_, imports_, target), /*allows_unused_bindings=*/true);
      found->second = &files_.pass(program, *program.default_passes.at(0));
    } catch (const InputError& error) {
      if (errors_.empty()) errors_ = error.diagnostics();
    }
    return found->second;
  }

  bool reads_logs() const override { return true; }

  std::string why_unfit(const Target& target) override {
    return search_for(target) != nullptr ? "" : fmt::format("the pattern is not one for {}", target.name());
  }

  Finish visit(const Module& module, size_t /*index*/, Function& function) override {
    Collector collector;
    PassRun run{.registry = &built_in(), .observer = &collector};
    run_pass(*search_for(*function.subtarget().target), function, run);
    return [this, &path = module.file().path(), &function, hits = std::move(collector.hits)] {
      warn_of_undescribed_cpu(function.subtarget());
      if (by_file_.empty() || by_file_.back().first != path) by_file_.emplace_back(path, 0);
      by_file_.back().second += hits.size();
      total_ += hits.size();
      std::string text;
      for (const Hit& hit : hits) {
        if (as_json_) matches_.push_back(json_of(path, function, hit));
        if (!as_json_ && !counts_) text += text_of(path, stage_in_log(function), hit);
      }
      if (!text.empty()) print_result(text);
    };
  }

  void warn_of_undescribed_cpu(const Subtarget& subtarget) {
    const std::string_view cpu = subtarget.cpu_name;
    if (cpu.empty() || cpu.starts_with("generic") || std::has_single_bit(subtarget.cpus) ||
        !undescribed_.emplace(cpu).second)
      return;
    report({Severity::kWarning,
            fmt::format("the CPU {} is not described, so it is searched as {}", cpu,
                        subtarget.cpus == subtarget.description().unnamed_cpus ? "if none were named"
                                                                               : "any of its family")});
  }

  // Producers are marked as grep marks context.
  static std::string text_of(const std::string& path, const std::string& stage, const Hit& hit) {
    const auto line = [&](const Hit::Line& each, char mark) {
      return fmt::format("{1}{0}{2}{0} {3}\n", mark, paint(Stream::kResults, Colour::kMagenta, path),
                         paint(Stream::kResults, Colour::kGreen, std::to_string(each.number)),
                         stage.empty() ? each.text : stage + ": " + each.text);
    };
    std::string text;
    for (const Hit::Line& producer : hit.producers) text += line(producer, '-');
    return text + line(hit.root, ':');
  }

  static Json json_of(const std::string& path, const Function& function, const Hit& hit) {
    Json producers = Json::array();
    for (const Hit::Line& each : hit.producers)
      producers.push_back(Json::object({{"line", each.number}, {"instruction", each.text}}));
    Json json = Json::object({{"path", path},
                              {"line", hit.root.number},
                              {"function", function.name()},
                              {"instruction", hit.root.text},
                              {"producers", producers}});
    add_stage_in_log(function, json);
    return json;
  }

  std::string pattern_text_;
  std::vector<std::string> paths_, imports_;
  TargetOptions target_;
  bool counts_ = false, as_json_ = false;

  std::unique_ptr<SourceFile> pattern_;
  std::mutex mutex_;  // for the next three
  RuleFiles files_{built_in()};
  std::map<const Target*, const Pass*> searches_;
  std::vector<Diagnostic> errors_;

  std::vector<std::pair<std::string, uint64_t>> by_file_;
  std::set<std::string> undescribed_;
  uint64_t total_ = 0;
  Json matches_ = Json::array();
};

}  // namespace

const Usage kMatchCommand{
    "match", "Search dumps for a pattern, as grep does",
    "remir match 'V_MUL_LO_U32_e64 { src0: _, src1: const k } where is_pow2(k)' dumps/\n"
    "remir match 'V_ADD_* { clamp: true, .. }' dumps/\n"
    "remir match --count '%x = V_LSHLREV_B32_e64 ..; V_ADD_U32_e64 { src0: %x, .. }' dumps/",
    make_command<MatchCommand>};

}  // namespace remir
