#include "dsl/meaning/meanings.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "dsl/meaning/compiler.h"
#include "dsl/meaning/grammar.h"
#include "dsl/syntax/family.h"

namespace remir {
namespace {

constexpr std::string_view kOnEntry = " on entry";

class MeaningSet : public Meanings {
 public:
  struct Declaration {
    const SourceFile* file;
    const Node* node;
  };
  using Declarations = std::map<std::string, Declaration, std::less<>>;

  explicit MeaningSet(std::span<const MeaningFile> files) {
    std::vector<Declaration> items;
    for (const MeaningFile& file : files) {
      const SourceFile& source = files_.emplace_back(std::string(file.path), std::string(file.text));
      for (Node& item : parse_meaning_file(source))
        items.push_back({&source, &nodes_.emplace_back(std::move(item))});
    }
    // A family may use the list of any file.
    for (const bool is_list : {true, false}) {
      for (const Declaration& item : items) {
        if (item.node->is(Syntax::kNamed) == is_list) add(*item.file, *item.node);
      }
    }
  }

  std::optional<Meaning> compile(const MeaningQuery& query, const KnownPorts& known) const override {
    const Declaration* found = find(query.intrinsic.empty() ? query.opcode.name.view() : query.intrinsic,
                                    query.on_entry ? kOnEntry : "");
    if (found == nullptr) return std::nullopt;
    return compile_meaning({*found->file, *found->node}, context_, query, known);
  }

  Meaning::Reach reach(const MeaningQuery& query) const override {
    const Declaration* found = find(query.intrinsic.empty() ? query.opcode.name.view() : query.intrinsic, "");
    return found == nullptr ? Meaning::kActiveLanes : reach_of(*found->node);
  }

  std::string stem(std::string_view opcode) const override {
    const std::optional<std::string> shorter = shortened(opcode);
    return shorter ? stem(*shorter) : std::string(opcode);
  }

  // By its own name, or else by what is left when suffixes are taken off.
  const Declaration* find(std::string_view name, std::string_view when) const {
    if (const auto found = declarations_.find(std::string(name).append(when)); found != declarations_.end()) {
      return &found->second;
    }
    const std::optional<std::string> shorter = shortened(name);
    return shorter ? find(*shorter, when) : nullptr;
  }

  const Declarations& declarations() const { return declarations_; }

 private:
  // A suffix that ends in an underscore stands before the last words of the name.
  std::optional<std::string> shortened(std::string_view name) const {
    for (const std::string& suffix : suffixes_) {
      if (name.ends_with(suffix)) return std::string(name.substr(0, name.size() - suffix.size()));
      if (const size_t at = name.find(suffix); suffix.ends_with('_') && at != std::string_view::npos)
        return std::string(name).erase(at, suffix.size() - 1);
    }
    return std::nullopt;
  }

  void add(const SourceFile& file, const Node& item) {
    if (item.is(Syntax::kFn)) {
      context_.functions[item[0].text] = {&file, &item};
    } else if (item.is(Syntax::kNamed)) {
      lists_[item[0].text] = &item[1];
    } else if (item.is(Syntax::kSuffixes)) {
      for (const Node& name : item.children) suffixes_.push_back(name.text);
    } else if (item.is(Syntax::kIgnored)) {
      for (const Node& name : item.children) context_.ignored_operands.insert(name.text);
    } else {
      const auto named_list = [&](const Node& name) { return lists_[name.text]; };
      for (FamilyMember& member : expand_family(file, item, named_list)) {
        declare(file, nodes_.emplace_back(std::move(member.node)));
      }
    }
  }

  void declare(const SourceFile& file, const Node& meaning) {
    for (const Node& opcode : meaning.find(Syntax::kOpcodes)->children) {
      std::string name = opcode.is(Syntax::kString) ? unquoted(opcode) : opcode.text;
      if (meaning.find(Syntax::kOnEntry) != nullptr) name += kOnEntry;
      Declaration& declaration = declarations_[name];
      if (declaration.file == &file) {
        throw InputError(file, opcode.source, fmt::format("{} has a meaning in this file already", name));
      }
      declaration = {&file, &meaning};
    }
  }

  std::deque<SourceFile> files_;
  std::deque<Node> nodes_;
  std::map<std::string, const Node*> lists_;
  std::vector<std::string> suffixes_;
  MeaningContext context_;
  Declarations declarations_;
};

const MeaningSet& set_of(const Target& target) {
  static std::mutex mutex;
  static std::map<const Machine*, MeaningSet> sets;
  const Machine* machine = target.machine;
  if (machine == nullptr) throw Undecided(fmt::format("the target {} has no meanings", target.name()));
  const std::scoped_lock lock(mutex);
  return sets.try_emplace(machine, machine->meaning_files()).first->second;
}

// An opcode that can bear a meaning with a quoted name: an intrinsic's, or the prover's for `any`.
const OpcodeInfo& stand_in(const Description& description, std::string_view name) {
  const auto* const found = std::ranges::find_if(description.opcodes, [](const OpcodeInfo& opcode) {
    return opcode.cpus != 0 && opcode.results == 1 && opcode.operands[0].type.kind == ValueType::kFloat &&
           std::ranges::count(opcode.operands, OperandKind::kEnum, &OperandInfo::kind) != 0;
  });
  return name.starts_with("any.") && found != description.opcodes.end()
             ? *found
             : *description.find_opcode("G_INTRINSIC");
}

// With nothing else known, every branch of a meaning is checked.
std::optional<Value> sizes_only(const Port& port) {
  if (port.view == Port::kSize || port.view == Port::kMemoryBits) return Value::integer(32);
  return std::nullopt;
}

}  // namespace

const Meanings& meanings_of(const Target& target) { return set_of(target); }

const Meanings& meanings_of(const Function& function) {
  if (function.subtarget().target == nullptr) throw Undecided("the target is not known");
  return set_of(*function.subtarget().target);
}

std::vector<std::string> check_meanings(const Target& target) {
  const MeaningSet& set = set_of(target);
  const Description& description = target.description;
  std::vector<std::string> faults;
  std::set<const Node*> reached;
  const auto check = [&](const OpcodeInfo& opcode, std::string_view intrinsic, bool on_entry) {
    const auto* found =
        set.find(intrinsic.empty() ? opcode.name.view() : intrinsic, on_entry ? kOnEntry : "");
    if (found == nullptr) return;
    reached.insert(found->node);
    // The oldest and the newest CPU that have it.
    const CpuMask cpus = opcode.cpus;
    for (const CpuMask cpu : std::set{cpus & -cpus, std::bit_floor(cpus)}) {
      if (cpu == 0) continue;
      const Subtarget subtarget{
          .target = &target, .cpus = cpu, .mode = description.cpus[std::countr_zero(cpu)].default_mode};
      try {
        set.compile({subtarget, opcode, intrinsic, on_entry}, sizes_only);
      } catch (const std::exception& error) {
        faults.push_back(fmt::format("{} {}: {}", opcode.name.view(), intrinsic, error.what()));
        return;
      }
    }
  };
  for (const OpcodeInfo& opcode : description.opcodes) {
    check(opcode, "", false);
    check(opcode, "", true);
  }
  std::set<const char*> families;
  for (const auto& [name, declaration] : set.declarations()) {
    if (name.find('.') != std::string::npos) {
      const std::string_view intrinsic = std::string_view(name).substr(0, name.find(' '));
      check(stand_in(description, intrinsic), intrinsic, name.ends_with(kOnEntry));
    }
    if (reached.contains(declaration.node)) families.insert(declaration.node->source.data());
  }
  for (const auto& [name, declaration] : set.declarations()) {
    if (families.insert(declaration.node->source.data()).second)
      faults.push_back("no opcode is named " + name);
  }
  return faults;
}

}  // namespace remir
