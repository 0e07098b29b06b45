#include "dsl/target/registers.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "dsl/target/class_relations.h"
#include "dsl/target/cpus.h"
#include "dsl/target/name_pattern.h"

namespace remir::describe {
namespace {

void mark_reserved(const Script& script, const NameList& registers, TargetModel& model) {
  std::vector<bool> is_reserved_unit(model.unit_count);
  for (const Statement& statement : script.all("reserved")) {
    for (const uint32_t reg : registers.select(statement.after_keyword())) {
      for (const uint16_t unit : model.registers[reg].units) is_reserved_unit[unit] = true;
    }
  }
  for (RegisterModel& reg : model.registers) {
    reg.is_reserved =
        std::ranges::any_of(reg.units, [&](uint16_t unit) -> bool { return is_reserved_unit[unit]; });
  }
  for (const Statement& statement : script.all("constant")) {
    for (const uint32_t reg : registers.select(statement.after_keyword()))
      model.registers[reg].is_constant = true;
  }
}

// A CPU has a register if it has all its parts.
void assign_cpus(const Script& script, const NameList& registers, TargetModel& model) {
  std::vector<CpuMask> of_unit(model.unit_count, model.all_cpus());
  const auto narrow = [&](size_t reg, CpuMask cpus) {
    for (const uint16_t unit : model.registers[reg].units) of_unit[unit] &= cpus;
  };
  for (const Statement& statement : script.all("registers")) {
    for (const Statement& line : statement.body()) {
      if (line.keyword() != "on") script.fail(line.node(), "expected 'on'");
      const CpuMask cpus = select_cpus(script, model, line.after_keyword());
      for (const uint32_t reg : registers.select(statement.after_keyword())) narrow(reg, cpus);
    }
  }
  for (const Statement& statement : script.all("numbered")) {
    const Terms words = script.words(2, statement);
    if (registers.find(words[0].text + "0") < 0)
      script.fail(words[0], "no registers are numbered after this");
    for (int64_t number = 0, reg = 0; (reg = registers.find(words[0].text + std::to_string(number))) >= 0;
         ++number)
      narrow(reg, model.cpus_where(
                      [&](size_t cpu) { return number < number_on(script, model.cpus[cpu], words[1]); }));
  }
  for (RegisterModel& reg : model.registers) {
    reg.cpus = model.all_cpus();
    for (const uint16_t unit : reg.units) reg.cpus &= of_unit[unit];
  }
}

void assign_banks(const Script& script, const NameList& registers, const NameList& classes,
                  TargetModel& model) {
  for (const Statement& statement : script.all("bank")) {
    const std::string& bank = statement.terms()[1].text;
    if (std::ranges::find(model.banks, bank) == model.banks.end()) model.banks.push_back(bank);
    const Terms patterns = statement.terms().subspan(2);
    if (patterns.empty()) continue;
    if (!head(patterns[0]).starts_with('$')) {
      for (const uint32_t id : classes.select(patterns)) model.classes[id].bank = bank;
      continue;
    }
    const std::vector<uint32_t> members = registers.select(patterns);
    const auto is_member = [&](PhysRegId reg) { return std::ranges::binary_search(members, reg); };
    for (ClassModel& each : model.classes) {
      if (!each.members.empty() && std::ranges::all_of(each.members, is_member)) each.bank = bank;
    }
  }
}

void name_subreg(const Script& script, const Statement& statement, TargetModel& model) {
  const Terms value = script.exactly(2, statement.value(), statement.node());
  const int64_t index = script.number(value[0]);
  if (index < 1 || static_cast<size_t>(index) >= model.subregs.size()) {
    script.fail(value[0], "MC's subregister indices end at " + std::to_string(model.subregs.size() - 1));
  }
  const Terms range = script.arguments_of(2, value[1]);
  model.subregs[index] = {.name = script.words(1, statement)[0].text,
                          .offset = static_cast<uint16_t>(script.number(range[0])),
                          .bits = static_cast<uint16_t>(script.number(range[1]))};
}

// TableGen numbers the subregisters that a target declares in the order of their names, so the last lane's
// halves end them. It names the runs of lanes that it infers after the halves that they cover.
void rename_inferred_runs(const std::vector<SubRegister>& parts, uint16_t lane_bits, TargetModel& model) {
  std::map<uint16_t, SubRegId> halves;
  SubRegId last_declared = 0;
  for (const SubRegister& part : parts) {
    const SubRegModel& half = model.subregs[part.index];
    if (half.bits == 0 || half.bits >= lane_bits) continue;
    halves[half.offset] = part.index;
    last_declared = std::max(last_declared, part.index);
  }
  if (halves.empty()) return;
  for (const SubRegister& part : parts) {
    SubRegModel& run = model.subregs[part.index];
    if (part.index <= last_declared || run.bits <= lane_bits) continue;
    run.name.clear();
    for (const auto& [offset, index] : halves) {
      if (offset >= run.offset && offset < run.offset + run.bits)
        run.name += (run.name.empty() ? "" : "_") + model.subregs[index].name;
    }
  }
}

// Names every part of a class's first member by the lanes that it covers, or the lane that it is in.
void name_lanes(const Script& script, const Statement& statement, const NameList& classes,
                TargetModel& model) {
  const Terms words = script.words(3, statement);
  const ClassModel& tuples = model.classes[classes.one(words[1])];
  const auto bits = static_cast<uint16_t>(script.number(words[2]));
  if (tuples.members.empty()) script.fail(words[1], "this class is empty");
  const std::vector<SubRegister>& parts = model.registers[tuples.members[0]].parts;

  std::vector<PhysRegId> lanes;
  for (const SubRegister& part : parts) {
    if (model.registers[part.reg].bits == bits) lanes.push_back(part.reg);
  }
  if (lanes.size() * bits != tuples.bits) script.fail(words[2], "lanes of this width do not fill the class");

  for (const SubRegister& part : parts) {
    SubRegModel named;
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      const std::string lane_name = words[0].text + std::to_string(lane);
      const auto offset = static_cast<uint16_t>(lane * bits);
      if (std::ranges::includes(model.registers[part.reg].units, model.registers[lanes[lane]].units)) {
        if (named.name.empty()) named.offset = offset;
        named.name += (named.name.empty() ? "" : "_") + lane_name;
        named.bits += bits;
      }
      for (const SubRegister& inner : model.registers[lanes[lane]].parts) {
        if (inner.reg != part.reg) continue;
        named = model.subregs[inner.index];
        if (inner.index != part.index) named.name = lane_name + "_" + named.name;
        named.offset += offset;
      }
    }
    model.subregs[part.index] = named;
  }
  rename_inferred_runs(parts, bits, model);
}

}  // namespace

void describe_registers(const Script& script, TargetModel& model) {
  const NameList registers(script, "register", model.registers, "$");
  const NameList classes(script, "class", model.classes);
  relate_classes(model);
  mark_reserved(script, registers, model);
  assign_cpus(script, registers, model);
  assign_banks(script, registers, classes, model);
  for (const Statement& statement : script.all("subreg")) name_subreg(script, statement, model);
  for (const Statement& statement : script.all("lanes")) name_lanes(script, statement, classes, model);
  for (const Statement& statement : script.all("alias")) {
    const Terms words = script.words(1 + model.modes.size(), statement);
    ClassAliasModel& alias = model.class_aliases.emplace_back(words[0].text);
    for (size_t mode = 0; mode < kMaxModes; ++mode)
      alias.classes[mode] = static_cast<ClassId>(classes.one(words[std::min(mode + 1, words.size() - 1)]));
  }
}

}  // namespace remir::describe
