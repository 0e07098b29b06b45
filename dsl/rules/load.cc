#include "dsl/rules/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <ranges>
#include <set>

#include "dsl/rules/check_items.h"
#include "dsl/rules/check_rule.h"
#include "dsl/rules/check_table.h"
#include "dsl/rules/grammar.h"

namespace remir {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kShipped = "<shipped>/";
constexpr std::string_view kHidden = "'";  // no name that a user writes ends so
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
    if (program_->target == nullptr) return std::move(program_);
    Library library(program_->target->description, options_);
    hide_shipped_helpers();
    declare_all(library);
    for (const ParsedFile& file : files_) check_tables(library, file);
    for (ParsedFile& file : files_) check_rules(library, file);
    // A rule with a syntax error is missing, and a pass that names it is not wrong for that.
    if (!has_syntax_error_) add_passes();
    for_each(files_[0], Syntax::kTest,
             [&](const Definition& item) { program_->tests.push_back(check_test(*program_, item)); });
    return std::move(program_);
  }

  // In the order of their places.
  std::vector<Diagnostic> errors() const {
    std::map<std::tuple<std::string, uint64_t, uint64_t>, Diagnostic> by_place;
    for (const Diagnostic& error : errors_)
      by_place.emplace(std::tuple(error.path, error.position.line, error.position.column), error);
    std::vector<Diagnostic> sorted;
    sorted.reserve(by_place.size());
    for (auto& entry : by_place) sorted.push_back(std::move(entry.second));
    return sorted;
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
    const ShippedFile* shipped =
        beside.starts_with(kShipped) ? find_shipped(beside.substr(kShipped.size())) : nullptr;
    if (shipped == nullptr) shipped = find_shipped(name);
    if (shipped != nullptr) {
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

  static const Node* name_of(const Node& item) {
    if (item.is(Syntax::kBroken)) return item.children.size() == 2 ? &item[1] : nullptr;
    return item.is(Syntax::kMacro) ? item.find(Syntax::kKey) : &item[0];
  }

  void declare(Functions& names, const Definition& item) {
    const Node& name = *name_of(*item.node);
    const std::string_view keyword = item.node->source.substr(0, syntax::word_length(item.node->source));
    program_->items.push_back({keyword, name.source, item.file});
    const auto [earlier, is_new] = names.emplace(name.text, item);
    if (is_new) return;
    const SourceFile& file = *earlier->second.file;
    Place{*item.file, name}.fail(fmt::format("{} '{}' is already defined, at {}:{}", keyword, name.text,
                                             file.path(),
                                             file.position(earlier->second.node->source.begin()).line));
  }

  static bool is_helper(const Node& item) {
    return item.is(Syntax::kFn) || item.is(Syntax::kTable) || item.is(Syntax::kPattern) ||
           item.is(Syntax::kMacro) || item.is(Syntax::kList);
  }

  static void rename(Node& node, const std::set<std::string>& names) {
    if (node.is(Syntax::kName) && names.contains(node.text)) node.text += kHidden;
    for (Node& child : std::span(node.children).first(node.is(Syntax::kMember) ? 1 : node.children.size()))
      rename(child, names);
  }

  // A release may ship a helper with a name that a user has taken. Each side then keeps its own.
  void hide_shipped_helpers() {
    const auto is_shipped = [](const ParsedFile& file) { return file.file->path().starts_with(kShipped); };
    std::array<std::set<std::string>, 2> helpers;
    for (const ParsedFile& file : files_) {
      for (const Node& item : file.items | std::views::filter(is_helper))
        helpers[is_shipped(file) ? 1 : 0].insert(name_of(item)->text);
    }
    std::set<std::string>& hidden = helpers[0];
    std::erase_if(hidden, [&](const std::string& name) { return !helpers[1].contains(name); });
    if (hidden.empty()) return;
    for (ParsedFile& file : files_ | std::views::filter(is_shipped)) {
      for (Node& item : file.items) {
        for (Node& part : item.children) {
          if (part.is(Syntax::kKey) && hidden.contains(part.text)) part.text += kHidden;
          if (is_helper(item) || (item.is(Syntax::kRule) && &part != item.children.data()))
            rename(part, hidden);
        }
      }
    }
  }

  void declare_all(Library& library) {
    Functions rules;
    Functions passes;
    const std::map<Syntax, Functions*> kinds{{Syntax::kFn, &library.functions},
                                             {Syntax::kTable, &library.functions},
                                             {Syntax::kPattern, &library.patterns},
                                             {Syntax::kMacro, &library.macros},
                                             {Syntax::kList, &library.lists},
                                             {Syntax::kExtern, &library.externs},
                                             {Syntax::kCells, &library.cells},
                                             {Syntax::kRule, &rules},
                                             {Syntax::kPass, &passes}};
    // Imports first, so that a clash is reported in the user's own file.
    for (const ParsedFile& file : files_ | std::views::reverse) {
      for (const Node& item : file.items) {
        if (const auto kind = kinds.find(item.kind); kind != kinds.end())
          attempt([&] { declare(*kind->second, {file.file, &item}); });
        if (!item.is(Syntax::kBroken) || name_of(item) == nullptr) continue;
        program_->items.push_back({item[0].source, item[1].source, file.file});
        if (item[0].text != "rule" && item[0].text != "target") library.broken.insert(item[1].source);
      }
    }
    // A table is called as a function is, so they have one set of names.
    std::erase_if(library.functions, [](const auto& each) { return each.second.node->is(Syntax::kTable); });
  }

  void check_tables(Library& library, const ParsedFile& file) {
    for_each(file, Syntax::kTable, [&](const Definition& item) {
      const std::string_view name = (*item.node)[0].text;
      library.broken.insert(name);
      library.tables.emplace(name, check_table(library, item, program_->tables.emplace_back()));
      library.broken.erase(name);
    });
  }

  void check_rules(Library& library, ParsedFile& file) {
    std::string_view group = stem_of(*file.file);
    const Node* file_clause = nullptr;
    for (Node& item : file.items) {
      if (item.is(Syntax::kGroup)) group = item[0].source;
      if (item.is(Syntax::kTarget)) file_clause = item.find(Syntax::kClause);
      if (!item.is(Syntax::kRule)) continue;
      attempt([&] {
        for (std::unique_ptr<Rule>& rule : check_rule(library, {file.file, &item}, file_clause, errors_)) {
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

std::unique_ptr<Program> check_rules(std::unique_ptr<SourceFile> file, const LoadOptions& options,
                                     std::vector<Diagnostic>& errors) {
  Loader loader(options);
  std::unique_ptr<Program> program = loader.load(std::move(file));
  errors = loader.errors();
  return program;
}

std::unique_ptr<Program> load_rules(std::unique_ptr<SourceFile> file, const LoadOptions& options) {
  std::vector<Diagnostic> errors;
  std::unique_ptr<Program> program = check_rules(std::move(file), options, errors);
  if (!errors.empty()) throw InputError(std::move(errors));
  return program;
}

std::unique_ptr<Program> load_shipped_rules(const ShippedFile& file, const LoadOptions& options) {
  return load_rules(open_shipped(file), options);
}

}  // namespace remir
