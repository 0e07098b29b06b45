#include "dsl/prove/symbolic/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "dsl/meaning/meanings.h"
#include "engine/base/diagnostic.h"
#include "engine/emulate/machine.h"
#include "engine/mir/snippet.h"

namespace remir::prove {
namespace {

std::string key_of(const std::optional<Value>& answer) { return answer ? to_string(*answer) : ""; }

}  // namespace

Catalog::Catalog(const Target& target)
    : target(target), types(register_types(target)), mask_bank(lane_mask_bank(target.description)) {
  for (const OpcodeInfo& opcode : target.description.opcodes) {
    if (opcode.cpus != 0) all_.push_back(&opcode);
  }
  const Description& description = target.description;
  for (const SubRegInfo& part : description.subregs) {
    if (part.bits != 0 && std::ranges::count(subreg_offsets, part.offset) == 0)
      subreg_offsets.push_back(part.offset);
  }
  const Attribute* wide_truth = find_attribute(description.cpus[0].attributes, "has_wide_truth");
  has_wide_truth = wide_truth != nullptr && wide_truth->number != 0;
  const Machine* machine = target.machine;
  if (machine == nullptr || description.architectures.empty()) return;
  const std::array targets = {&target};
  const Snippet empty("", {.target = {.targets = targets,
                                      .triple = std::string(description.architectures[0].view()),
                                      .cpu = std::string(description.cpus[0].name.view())}});
  for (const ClassInfo& info : description.classes) {
    if (info.bank.empty() || info.members.empty() || info.bits == 1) continue;
    (target.hooks.is_per_lane(empty.function(), {info.members[0]}) ? per_lane_banks : uniform_banks) |=
        bank_bit(info.bank.view());
  }
  for (const RegisterValue& each : machine->entry_values(empty.function())) {
    if (description.registers[each.reg].is_constant) constant_registers[each.reg] = each.value;
  }
}

uint32_t Catalog::bank_bit(std::string_view name) const {
  const Table<Text>& banks = target.description.banks;
  return 1U << (std::ranges::find(banks, name, &Text::view) - banks.begin());
}

bool Catalog::has_convention(const std::string& name) {
  const auto [found, is_new] = conventions_.try_emplace(name, false);
  if (!is_new || target.machine == nullptr) return found->second;
  const Subtarget subtarget{.target = &target, .cpus = 1};
  const KnownPorts nothing = [](const Port&) { return std::nullopt; };
  try {
    return found->second =
               meaning({subtarget, *target.description.find_opcode("G_INTRINSIC"), name}, nothing) != nullptr;
  } catch (const Undecided&) {
    // It is there, but for other operands.
    return found->second = true;
  }
}

const std::string& Catalog::convention_of(PhysRegId reg) {
  const auto [found, is_new] = register_conventions_.try_emplace(reg);
  if (!is_new) return found->second;
  const std::string name = fmt::format("register.{}", target.description.registers[reg].name.view());
  return found->second = has_convention(name) ? name : "";
}

const OpcodeSet& Catalog::only(const OpcodeInfo& opcode) {
  return singles_.try_emplace(opcode.id, 1, &opcode).first->second;
}

const std::deque<OpcodeSet>& Catalog::split(const OpcodeSet& set, const std::string& question,
                                            const Answer& answer) {
  const auto [found, is_new] = splits_.try_emplace({&set, question});
  std::deque<OpcodeSet>& groups = found->second;
  if (!is_new) return groups;
  std::map<std::string, size_t> group_of;
  for (const OpcodeInfo* opcode : set) {
    const size_t group = group_of.try_emplace(answer(*opcode), groups.size()).first->second;
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(opcode);
  }
  return groups;
}

std::string Catalog::layout_of(const OpcodeInfo& opcode) const {
  if (opcode.is(kGeneric)) return std::string(opcode.name.view());
  std::string layout =
      fmt::format("{} {} {} {}", opcode.results, opcode.flags & (kVariadic | kVariadicResults),
                  opcode.commuted == opcode.id ? opcode.commutes[0] : -1, opcode.commutes[1]);
  for (const PhysRegId reg : opcode.implicit_defs) layout += fmt::format(" {}", reg);
  for (const OperandInfo& info : opcode.operands) {
    layout +=
        fmt::format("|{} {} {} {} {} {} {} {} {} {} {}", info.name.view(), static_cast<int>(info.kind),
                    static_cast<int>(info.type.kind), info.type.elements, info.type.element_bits,
                    info.classes[0] == kNoClass ? 0 : target.description.classes[info.classes[0]].bits,
                    info.neg.mask, info.abs.mask, info.has_neutral ? info.neutral : -2, info.min, info.max);
  }
  return layout;
}

const Meaning* Catalog::meaning(const MeaningQuery& query, const KnownPorts& known) {
  Compiled& root =
      compiled_[{query.opcode.id, std::string(query.intrinsic), query.subtarget.cpus, query.subtarget.mode}];
  Compiled* at = &root;
  while (at->question) at = &at->by_answer[key_of(known(*at->question))];
  if (!at->is_explored) {
    at = &root;
    // What `known` throws is about this path alone, so it is not remembered.
    bool is_asking = false;
    try {
      std::optional<Meaning> meaning = meanings_of(target).compile(query, [&](const Port& port) {
        is_asking = true;
        const std::optional<Value> answer = known(port);
        is_asking = false;
        at->question = port;
        at = &at->by_answer[key_of(answer)];
        return answer;
      });
      at->meaning = std::move(meaning);
    } catch (const Undecided& cause) {
      if (is_asking) throw;
      at->failure = cause.what();
    } catch (const InputError& error) {
      at->failure = fmt::format("the meaning of {} does not cover this: {}", query.opcode.name.view(),
                                error.diagnostics().empty() ? error.what() : error.diagnostics()[0].message);
    }
    at->is_explored = true;
  }
  if (!at->failure.empty()) throw Undecided(at->failure);
  return at->meaning ? &*at->meaning : nullptr;
}

}  // namespace remir::prove
