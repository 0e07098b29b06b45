#include "dsl/rules/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <set>

#include "dsl/rules/check_items.h"
#include "dsl/rules/check_rule.h"
#include "dsl/rules/grammar.h"

namespace remir {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kShipped = "<shipped>/";
constexpr size_t kMaxFiles = 1000;
constexpr size_t kMaxErrors = 100;

struct ParsedFile {
  const SourceFile* file;
  std::vector<Node> items;
};

std::string_view stem_of(const SourceFile& file) { return lasting(fs::path(file.path()).stem().string()); }

std::unique_ptr<SourceFile> open_shipped(const ShippedFile& file) {
  return std::make_unique<SourceFile>(std::string(kShipped).append(file.path), std::string(file.text));
}

std::string identity_of(const std::string& path) {
  std::error_code ignored;
  return path.starts_with(kShipped) ? path : fs::weakly_canonical(path, ignored).string();
}

class Loader {
 public:
  explicit Loader(const LoadOptions& options) : options_(options) {}

  std::unique_ptr<Program> load(std::unique_ptr<SourceFile> first) {
    require_rules_file(*first);
    seen_.insert(identity_of(first->path()));
    parse(std::move(first));
    for (size_t next = 0; next < files_.size(); ++next) {
      for_each(files_[next], Syntax::kImport, [&](const Definition& item) { import(item); });
    }
    for (const ParsedFile& file : files_) attempt([&] { read_target(file); });
    if (program_->target == nullptr) throw_errors();
    Library library(program_->target->description, options_);
    declare_all(library);
    for (ParsedFile& file : files_) check_rules(library, file);
    // A rule with a syntax error is missing, and a pass that names it is not wrong for that.
    if (!has_syntax_error_) add_passes();
    for_each(files_[0], Syntax::kTest,
             [&](const Definition& item) { program_->tests.push_back(check_test(*program_, item)); });
    throw_errors();
    return std::move(program_);
  }

 private:
  static void require_rules_file(const SourceFile& file) {
    if (!file.path().ends_with(".mir") && !file.path().ends_with(".ll")) return;
    throw InputError(file, file.text().substr(0, 0), "this is a dump, where a .rules file is expected");
  }

  template <class Work>
  void attempt(Work work) {
    try {
      if (errors_.size() < kMaxErrors) work();
    } catch (const InputError& error) {
      errors_.insert(errors_.end(), error.diagnostics().begin(), error.diagnostics().end());
    }
  }

  template <class Work>
  void for_each(const ParsedFile& file, Syntax kind, Work work) {
    for (const Node& item : file.items) {
      if (item.is(kind)) attempt([&] { work(Definition{file.file, &item}); });
    }
  }

  void throw_errors() {
    if (errors_.empty()) return;
    std::map<std::tuple<std::string, uint64_t, uint64_t>, Diagnostic> by_place;
    for (const Diagnostic& error : errors_)
      by_place.emplace(std::tuple(error.path, error.position.line, error.position.column), error);
    std::vector<Diagnostic> sorted;
    sorted.reserve(by_place.size());
    for (auto& entry : by_place) sorted.push_back(std::move(entry.second));
    throw InputError(std::move(sorted));
  }

  void parse(std::unique_ptr<SourceFile> file) {
    std::vector<Diagnostic> errors;
    files_.push_back({file.get(), syntax::parse_items(*file, syntax::rules_item, errors)});
    has_syntax_error_ |= !errors.empty();
    errors_.insert(errors_.end(), errors.begin(), errors.end());
    program_->files.push_back(std::move(file));
  }

  void import(const Definition& item) {
    const Place place{*item.file, (*item.node)[0]};
    const std::string name = unquoted(place.node);
    const std::string beside = (fs::path(item.file->path()).parent_path() / name).lexically_normal().string();
    if (files_.size() >= kMaxFiles) place.fail(fmt::format("a program has at most {} files", kMaxFiles));
    std::error_code ignored;
    if (!beside.starts_with(kShipped) && fs::is_regular_file(beside, ignored)) {
      if (seen_.insert(identity_of(beside)).second) parse(SourceFile::open(beside));
      return;
    }
    if (const ShippedFile* shipped =
            find_shipped(beside.starts_with(kShipped) ? beside.substr(kShipped.size()) : name)) {
      if (seen_.insert(std::string(kShipped).append(shipped->path)).second) parse(open_shipped(*shipped));
      return;
    }
    std::vector<std::string_view> known;
    for (const ShippedFile& shipped : options_.library) known.push_back(shipped.path);
    place.fail(fmt::format("there is no '{}' beside this file or among the shipped rules{}", name,
                           did_you_mean(name, known)));
  }

  const ShippedFile* find_shipped(std::string_view name) const {
    if (name.starts_with("passes/")) name.remove_prefix(7);
    const auto found = std::ranges::find(options_.library, name, &ShippedFile::path);
    return found == options_.library.end() ? nullptr : &*found;
  }

  void read_target(const ParsedFile& file) {
    const auto item = std::ranges::find(file.items, Syntax::kTarget, &Node::kind);
    std::vector<std::string_view> known;
    for (const Target* target : options_.targets) known.push_back(target->name());
    if (item == file.items.end()) {
      if (&file != &files_[0] || has_syntax_error_) return;
      throw InputError(*file.file, file.file->text().substr(0, 0),
                       fmt::format("a .rules file starts with its target, such as `target {}`",
                                   known.empty() ? "NAME" : known[0]));
    }
    const Place place{*file.file, (*item)[0]};
    const auto found = std::ranges::find(known, place.node.text);
    if (found == known.end())
      place.fail(fmt::format("unknown target '{}'{}", place.node.text, did_you_mean(place.node.text, known)));
    const Target* target = options_.targets[found - known.begin()];
    if (&file == &files_[0]) program_->target = target;
    if (program_->target != nullptr && target != program_->target && target->name() != "generic") {
      place.fail(fmt::format("this file is imported by one for {}", program_->target->name()));
    }
  }

  static void declare(Functions& names, const Definition& item) {
    const Node& name = item.node->is(Syntax::kMacro) ? *item.node->find(Syntax::kKey) : (*item.node)[0];
    const auto [earlier, is_new] = names.emplace(name.text, item);
    if (is_new) return;
    const SourceFile& file = *earlier->second.file;
    Place{*item.file, name}.fail(
        fmt::format("{} '{}' is already defined, at {}:{}",
                    item.node->source.substr(0, syntax::word_length(item.node->source)), name.text,
                    file.path(), file.position(earlier->second.node->source.begin()).line));
  }

  void declare_all(Library& library) {
    Functions rules;
    Functions passes;
    const std::map<Syntax, Functions*> kinds{{Syntax::kFn, &library.functions},
                                             {Syntax::kPattern, &library.patterns},
                                             {Syntax::kMacro, &library.macros},
                                             {Syntax::kList, &library.lists},
                                             {Syntax::kExtern, &library.externs},
                                             {Syntax::kCells, &library.cells},
                                             {Syntax::kRule, &rules},
                                             {Syntax::kPass, &passes}};
    // Imports first, so that a clash is reported in the user's own file.
    for (size_t index = files_.size(); index-- > 0;) {
      for (const auto& kind : kinds)
        for_each(files_[index], kind.first, [&](const Definition& item) { declare(*kind.second, item); });
    }
  }

  void check_rules(Library& library, ParsedFile& file) {
    std::string_view group = stem_of(*file.file);
    for (Node& item : file.items) {
      if (item.is(Syntax::kGroup)) group = item[0].source;
      if (!item.is(Syntax::kRule)) continue;
      attempt([&] {
        for (std::unique_ptr<Rule>& rule : check_rule(library, {file.file, &item}, errors_)) {
          rule->group = group;
          program_->rules.push_back(std::move(rule));
        }
      });
      // The next rules are built in its memory, which saves page faults.
      item.children.clear();
    }
  }

  void add_passes() {
    for (const ParsedFile& file : files_) {
      for_each(file, Syntax::kPass,
               [&](const Definition& item) { program_->passes.push_back(check_pass(*program_, item)); });
    }
    attempt([&] {
      check_no_pass_runs_itself(*program_);
      check_step_counts(*program_);
    });
    const SourceFile* first = files_[0].file;
    const bool has_pass = std::ranges::count(program_->passes, first, &PassDefinition::file) != 0;
    std::vector<const Rule*> own;
    std::vector<const Rule*> all;
    for (const auto& rule : program_->rules) (rule->file == first ? own : all).push_back(rule.get());
    // A file that only imports stands for what it imports.
    const bool only_imports = !has_pass && own.empty();
    if (!has_pass && (!own.empty() || program_->passes.empty()))
      program_->passes.push_back(implicit_pass(*first, stem_of(*first), only_imports ? all : own));
    for (const PassDefinition& pass : program_->passes) {
      const auto runs_it = [&](const PassDefinition& other) {
        return (other.file == first || only_imports) &&
               std::ranges::count(other.steps, pass.name, &StepDefinition::pass) != 0;
      };
      if ((pass.file == first || only_imports) && std::ranges::none_of(program_->passes, runs_it))
        program_->default_passes.push_back(&pass);
    }
  }

  const LoadOptions& options_;
  std::unique_ptr<Program> program_ = std::make_unique<Program>();
  std::deque<ParsedFile> files_;
  std::set<std::string> seen_;
  std::vector<Diagnostic> errors_;
  bool has_syntax_error_ = false;
};

}  // namespace

std::unique_ptr<Program> load_rules(std::unique_ptr<SourceFile> file, const LoadOptions& options) {
  return Loader(options).load(std::move(file));
}

std::unique_ptr<Program> load_shipped_rules(const ShippedFile& file, const LoadOptions& options) {
  return load_rules(open_shipped(file), options);
}

}  // namespace remir
