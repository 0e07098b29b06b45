#include "engine/emulate/observation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>

#include "engine/mir/printer.h"
#include "engine/mir/target_hooks.h"

namespace remir {
namespace {

bool ends_program(const Wave& wave) {
  return wave.exit() != nullptr && wave.program().machine().ends_program(*wave.exit());
}

// Lanes that a function leaves inactive have no results. If it leaves none, its scalars still count.
LaneMask result_lanes(const Wave& wave) { return wave.active() != 0 ? wave.active() : 1; }

void add_lanes(Spot spot, LaneMask lanes, std::vector<Spot>& spots) {
  for_each_lane(lanes, [&](unsigned lane) {
    spot.lane = lane;
    spots.push_back(spot);
  });
}

void add_register(const Wave& wave, const CellInfo& cell, std::vector<Spot>& spots) {
  const unsigned bits = wave.program().function().description().registers[cell.reg].bits;
  add_lanes({.kind = Spot::kRegister,
             .is_per_lane = cell.is_per_lane,
             .key = cell.key,
             .mask = bits == 1 ? 1 : ~0U},
            cell.is_per_lane ? wave.active() : result_lanes(wave), spots);
}

void add_returned(const Wave& wave, std::vector<Spot>& spots) {
  const Locations& locations = wave.program().locations();
  for (uint32_t index = 0; index < wave.returned().size(); ++index) {
    const auto& [operand, location] = wave.returned()[index];
    const unsigned bits = location.is_lane_mask ? location.bits : location.typed_bits;
    for (unsigned i = 0; 32 * i < bits && !operand->has(Operand::kUndef); ++i) {
      if (location.is_physical) {
        add_register(wave, locations.cells()[locations.cell(location, i)], spots);
        continue;
      }
      const uint32_t mask = location.is_lane_mask ? wave.active() >> (32 * i) : low_mask(bits - (32 * i));
      add_lanes({.kind = Spot::kOperand,
                 .is_per_lane = location.is_per_lane,
                 .index = index,
                 .key = i,
                 .mask = mask},
                location.is_per_lane ? wave.active() : result_lanes(wave), spots);
    }
  }
}

// Those whose last write is explicit, and not marked dead.
void add_written(const Wave& wave, std::vector<Spot>& spots) {
  const Function& function = wave.program().function();
  std::map<CellKey, bool> is_dead;
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      for (const Operand& operand : instr->operands) {
        if (!operand.is_physical() || !operand.is_def() ||
            operand.reg.id >= function.description().registers.size())
          continue;
        const bool dead = operand.has(Operand::kDead) || operand.has(Operand::kImplicit);
        // The rest of its cell may still matter.
        if (dead && as_narrow_part(function.description(), operand.reg.id)) continue;
        for (const CellKey key : cell_keys(function.description(), operand.reg.id)) is_dead[key] = dead;
      }
    }
  }
  const Locations& locations = wave.program().locations();
  for (const auto& [key, dead] : is_dead) {
    const auto cell = locations.find(key);
    if (!dead && cell && wave.registers().is_written(*cell))
      add_register(wave, locations.cells()[*cell], spots);
  }
}

Spot memory_spot(const Memory::Address& at, uint32_t mask) {
  return {.kind = Spot::kMemory,
          .is_per_lane = at.lane != kMaxLanes,
          .lane = at.lane,
          .key = at.address,
          .mask = mask,
          .space = at.space};
}

uint32_t written_bits(const Wave& wave, const Memory::Address& at) {
  const auto found = wave.memory().stored().find(at);
  return found == wave.memory().stored().end() ? 0 : found->second.written;
}

// A store to the function's own frame may go, unless it is volatile; but one that stays must be the same.
void add_memory(const Wave& source, const Wave& rewritten, std::vector<Spot>& spots) {
  const Frame& frame = source.memory().frame();
  const auto is_shared = [&](const Memory::Address& at) {
    if (at.lane == kMaxLanes) return at.space != kSpillSpace;
    return frame.is_callers(at.address) && rewritten.memory().frame().object_at(at.address) == nullptr;
  };
  const auto is_in_frame = [&](const Memory::Address& at) {
    const Frame::Object* object = frame.object_at(at.address);
    return at.lane != kMaxLanes && object != nullptr && !object->is_spill_slot && !frame.makes_calls();
  };
  for (const auto& [at, stored] : source.memory().stored()) {
    if (is_shared(at) || (stored.is_volatile && is_in_frame(at)))
      spots.push_back(memory_spot(at, stored.written));
  }
  for (const auto& [at, stored] : rewritten.memory().stored()) {
    if (is_shared(at)) {
      const uint32_t more = stored.written & ~written_bits(source, at);
      if (more != 0) spots.push_back(memory_spot(at, more));
    } else if (is_in_frame(at) && written_bits(source, at) != 0) {
      spots.push_back(memory_spot(at, stored.written & written_bits(source, at)));
    } else if (is_in_frame(at)) {
      spots.push_back(memory_spot(at, stored.written));
      spots.back().kind = Spot::kStrayStore;
    }
  }
}

// What others could see at an event or a call, though it was overwritten later or lies in the frame.
void add_earlier_memory(const Wave& source, const Wave& rewritten, std::vector<Spot>& spots) {
  const Frame& frame = source.memory().frame();
  // Making the frame moves the arguments of calls.
  const bool is_frame_alike = frame.is_laid_out() == rewritten.memory().frame().is_laid_out();
  const auto add = [&](const Memory::Address& at, const Memory::Stored& stored) {
    const Frame::Object* object = at.lane == kMaxLanes ? nullptr : frame.object_at(at.address);
    if (at.space == kSpillSpace ||
        (at.lane != kMaxLanes && (!is_frame_alike || (object != nullptr && object->is_spill_slot)))) {
      return;
    }
    spots.push_back(memory_spot(at, stored.written));
    spots.back().kind = Spot::kMemoryBefore;
    spots.back().index = stored.phase;
  };
  for (const auto& [key, stored] : source.memory().overwritten()) add(key.first, stored);
  if (source.calls() == 0) return;
  for (const auto& [at, stored] : source.memory().stored()) {
    if (at.lane != kMaxLanes && stored.phase < source.calls()) add(at, stored);
  }
}

void add_volatile_loads(const Wave& wave, std::vector<Spot>& spots) {
  for (const auto& [at, times] : wave.memory().volatile_loads()) {
    spots.push_back(memory_spot(at, ~0U));
    spots.back().kind = Spot::kVolatileLoads;
  }
}

// The registers that the caller expects to keep, if the source leaves them alone.
void add_saved_registers(const Wave& source, const Wave& rewritten, std::vector<Spot>& spots) {
  const std::vector<CellInfo>& cells = rewritten.program().locations().cells();
  for (const CellId id : rewritten.program().locations().physical_cells()) {
    if (!cells[id].is_callee_saved || !rewritten.registers().is_written(id)) continue;
    const auto twin = source.program().locations().find(cells[id].key);
    if (!twin || !source.registers().is_written(*twin)) add_register(rewritten, cells[id], spots);
  }
}

// Those that it writes and then restores, with the lanes that are inactive on entry. Only a suited input
// tells that from chance.
void add_restored_registers(const Wave& source, std::vector<Spot>& spots) {
  const Locations& locations = source.program().locations();
  for (const CellId id : locations.physical_cells()) {
    const CellInfo& cell = locations.cells()[id];
    if (!source.registers().is_written(id)) continue;
    const LaneMask lanes = !cell.is_per_lane ? LaneMask{cell.is_callee_saved}
                           : cell.is_callee_saved
                               ? source.registers().written_lanes(id)
                               : source.registers().written_lanes(id) & ~source.active_on_entry();
    for_each_lane(lanes & kAllLanes >> (kMaxLanes - source.program().lanes()), [&](unsigned lane) {
      if (source.registers().get(id, lane).bits == source.entry_value(cell.key, cell.is_per_lane, lane).bits)
        spots.push_back(
            {.kind = Spot::kRegister, .is_per_lane = cell.is_per_lane, .lane = lane, .key = cell.key});
    });
  }
}

void add_effects(const Wave& source, const Wave& rewritten, std::vector<Spot>& spots) {
  for (unsigned lane = 0; lane <= kMaxLanes; ++lane) {
    const std::vector<Effect>& effects = source.effects()[lane];
    Spot spot{.kind = Spot::kEffectCount, .is_per_lane = lane != kMaxLanes, .lane = lane};
    if (effects.size() != rewritten.effects()[lane].size()) spots.push_back(spot);
    spot.kind = Spot::kEffect;
    for (; spot.index < effects.size(); ++spot.index) {
      for (spot.key = 0; spot.key < effects[spot.index].words.size(); ++spot.key) spots.push_back(spot);
    }
  }
}

bool is_far_from_zero(uint64_t value) { return static_cast<uint32_t>(value + 0x10000) > 0x20000; }

bool compares_floats(const Instr& instr) {
  return instr.is(Common::kFloatCompare) ||
         std::ranges::any_of(instr.info->operands, [](const OperandInfo& operand) {
           return operand.type.kind == ValueType::kFloat;
         });
}

// Had an input made a hash equal to the word that it is tested against, another hash would have failed the
// test. So where steering overrules the same compare with the same word, the other operand counts.
void add_comparands(const Wave& source, const Wave& rewritten, std::vector<Spot>& spots) {
  const Meanings& meanings = source.program().meanings();
  for (size_t site = 0; site < source.comparands().size(); ++site) {
    const std::vector<Comparands>& own = source.comparands()[site];
    const std::vector<Comparands>& other = rewritten.comparands()[site];
    for (uint32_t time = 0; time < std::min(own.size(), other.size()); ++time) {
      const auto& values = own[time].values;
      if (!own[time].do_count || !other[time].do_count || values == other[time].values) continue;
      const auto is_test_of_hash = [&](size_t shared) {
        return values[shared] != 0 && std::ranges::count(other[time].values, values[shared]) != 0 &&
               is_far_from_zero(values[1 - shared]);
      };
      if ((is_test_of_hash(0) || is_test_of_hash(1)) && !compares_floats(*own[time].instr) &&
          meanings.stem(own[time].instr->opcode) == meanings.stem(other[time].instr->opcode)) {
        spots.push_back({.kind = Spot::kComparand, .index = time, .key = site});
      }
    }
  }
}

// A whole function that comes to a block without successors has reached `unreachable`, and leaves nothing in
// its registers. llc gives every function this key.
bool is_fragment(const Function& function) { return !function.field("frameInfo.maxCallFrameSize"); }

void add_registers_and_calls(const Wave& wave, std::vector<Spot>& spots) {
  if (wave.exit() != nullptr) {
    add_returned(wave, spots);
  } else if (is_fragment(wave.program().function())) {
    add_written(wave, spots);
  }
  for (const auto& [argument, word] : wave.call_arguments()) {
    spots.push_back({.kind = Spot::kCallArgument,
                     .is_per_lane = true,
                     .lane = argument.lane,
                     .index = argument.call,
                     .key = argument.key});
  }
}

void add_trace(const Wave& wave, bool with_hints, std::vector<Spot>& spots) {
  const auto& entries = wave.trace().entries();
  const auto first = static_cast<ptrdiff_t>(spots.size());
  for (const auto& [key, entry] : entries) {
    if (with_hints || !entry.is_hint)
      spots.push_back({.kind = Spot::kEvent, .index = entry.times, .key = key});
  }
  std::ranges::sort(spots.begin() + first, spots.end(), {},
                    [&](const Spot& spot) { return entries.at(spot.key).events_before; });
}

std::string register_name(const Wave& wave, CellKey key) {
  return fmt::format(
      "${}", wave.program().function().description().registers[static_cast<PhysRegId>(key)].name.view());
}

// In the order of the text, which is good enough to show.
std::map<CellKey, Reg> read_before_written(const Function& function) {
  const Description& description = function.description();
  std::map<CellKey, Reg> read;
  std::set<CellKey> written;
  const auto note = [&](const Operand& operand) {
    if (operand.is_virtual() && function.def_count(operand.reg) == 0) {
      read.emplace(cell_key(function.register_name(operand.reg), 0), operand.reg);
    }
    if (!operand.is_physical() || operand.reg.id >= description.registers.size() ||
        operand.has(Operand::kUndef) ||
        (operand.has(Operand::kImplicit) && description.registers[operand.reg.id].is_reserved)) {
      return;
    }
    for (const CellKey key : cell_keys(description, operand.reg.id)) {
      if (operand.is_def() && !as_narrow_part(description, operand.reg.id)) written.insert(key);
      if (!written.contains(key)) read.emplace(key, operand.reg);
    }
  };
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      std::ranges::for_each(instr->operands.subspan(instr->results), note);
      std::ranges::for_each(instr->operands.first(instr->results), note);
    }
  }
  return read;
}

}  // namespace

std::vector<Spot> results_of(const Wave& wave) {
  std::vector<Spot> spots;
  add_registers_and_calls(wave, spots);
  for (const auto& [at, stored] : std::map(wave.memory().stored().begin(), wave.memory().stored().end()))
    spots.push_back(memory_spot(at, stored.written));
  add_trace(wave, false, spots);
  return spots;
}

std::vector<Spot> spots_to_compare(const Wave& source, const Wave& rewritten) {
  std::vector<Spot> spots = {{.kind = Spot::kCallCount}};
  if (!ends_program(source)) {
    spots.push_back({.kind = Spot::kActiveLanes, .key = 0});
    spots.push_back({.kind = Spot::kActiveLanes, .key = 1});
  }
  add_registers_and_calls(source, spots);
  add_memory(source, rewritten, spots);
  // After allocation, passes turn fences into waits and merge those.
  add_trace(source, rewritten.program().has_virtual_registers(), spots);
  spots.push_back({.kind = Spot::kEventCount});
  add_effects(source, rewritten, spots);
  add_earlier_memory(source, rewritten, spots);
  add_volatile_loads(source, spots);
  add_comparands(source, rewritten, spots);
  if (source.exit() == nullptr || ends_program(source)) return spots;
  add_saved_registers(source, rewritten, spots);
  if (source.input().is_suited) add_restored_registers(source, spots);
  return spots;
}

std::optional<Word> observe(const Wave& wave, const Spot& spot) {
  const Locations& locations = wave.program().locations();
  switch (spot.kind) {
    case Spot::kRegister: {
      if (const auto cell = locations.find(spot.key)) return wave.registers().get(*cell, spot.lane);
      return wave.entry_value(spot.key, spot.is_per_lane, spot.lane);
    }
    case Spot::kOperand: {
      if (spot.index >= wave.returned().size()) return std::nullopt;
      const Location& location = wave.returned()[spot.index].location;
      if (32 * spot.key >= location.bits) return std::nullopt;
      const Word word = wave.registers().get(locations.cell(location, spot.key), spot.lane);
      return Word{word.bits >> location.shift, word.poison >> location.shift};
    }
    case Spot::kMemory: return wave.memory().get({spot.space, spot.key, spot.lane});
    case Spot::kMemoryBefore: return wave.memory().at_end_of(spot.index, {spot.space, spot.key, spot.lane});
    case Spot::kVolatileLoads: {
      const auto found = wave.memory().volatile_loads().find({spot.space, spot.key, spot.lane});
      return Word{found == wave.memory().volatile_loads().end() ? 0 : found->second};
    }
    case Spot::kEffect: {
      const std::vector<Effect>& effects = wave.effects()[spot.lane];
      if (spot.index >= effects.size() || spot.key >= effects[spot.index].words.size()) return std::nullopt;
      return effects[spot.index].words[spot.key];
    }
    case Spot::kEffectCount: return Word{static_cast<uint32_t>(wave.effects()[spot.lane].size())};
    case Spot::kComparand: {
      if (spot.index >= wave.comparands()[spot.key].size()) return std::nullopt;
      const auto& values = wave.comparands()[spot.key][spot.index].values;
      return Word{static_cast<uint32_t>(mix(values[0], 0) + mix(values[1], 0))};
    }
    case Spot::kStrayStore: return Word{written_bits(wave, {spot.space, spot.key, spot.lane}) & spot.mask};
    case Spot::kCallArgument: {
      const auto found = wave.call_arguments().find({spot.index, spot.key, spot.lane});
      return found == wave.call_arguments().end() ? std::nullopt : std::optional(found->second);
    }
    case Spot::kEvent: return Word{wave.trace().times(spot.key) >= spot.index ? 1U : 0U};
    case Spot::kEventCount: return Word{wave.trace().events()};
    case Spot::kCallCount: return Word{wave.calls()};
    case Spot::kActiveLanes: return Word{static_cast<uint32_t>(wave.active() >> (32 * spot.key))};
  }
  return std::nullopt;
}

std::string spot_name(const Wave& wave, const Spot& spot) {
  switch (spot.kind) {
    case Spot::kRegister: return register_name(wave, spot.key);
    case Spot::kOperand: {
      const auto& [operand, location] = wave.returned()[spot.index];
      const std::string name = print_operand(wave.program().function(), *operand);
      return location.bits > 32 ? fmt::format("{} word {}", name, spot.key) : name;
    }
    case Spot::kMemory: return fmt::format("{} memory at {:#x}", spot.space, spot.key);
    case Spot::kMemoryBefore:
      return fmt::format("{} memory at {:#x}, at an event or a call,", spot.space, spot.key);
    case Spot::kVolatileLoads:
      return fmt::format("the number of volatile loads of {} memory at {:#x}", spot.space, spot.key);
    case Spot::kEffect: {
      const std::string_view opcode = wave.effects()[spot.lane][spot.index].instr->opcode;
      if (spot.key < kFirstEffectOperand)
        return fmt::format("the place of {} among stores and events", opcode);
      return fmt::format("word {} of the operands of {}", spot.key - kFirstEffectOperand, opcode);
    }
    case Spot::kEffectCount: return "the number of calls and of effects without a meaning";
    case Spot::kComparand:
      return fmt::format("a digest of the operands of {}",
                         wave.comparands()[spot.key][spot.index].instr->opcode);
    case Spot::kStrayStore:
      return fmt::format("the mask of the bits stored to {} memory at {:#x}", spot.space, spot.key);
    case Spot::kCallArgument:
      return spot.key < kExplicitArgument
                 ? fmt::format("{} at call {}", register_name(wave, spot.key), spot.index + 1)
                 : fmt::format("word {} of the operands of call {}", spot.key - kExplicitArgument,
                               spot.index + 1);
    case Spot::kEvent: return wave.trace().describe(spot.key);
    case Spot::kEventCount: return "the number of events";
    case Spot::kCallCount: return "the number of calls";
    case Spot::kActiveLanes:
      return fmt::format("the mask of lanes {} to {}", 32 * spot.key, (32 * spot.key) + 31);
  }
  return {};
}

std::string describe_input(const Wave& wave, unsigned lane) {
  static constexpr size_t kMostShown = 16;
  const Function& function = wave.program().function();
  std::vector<std::string> registers;
  for (const auto& [key, reg] : read_before_written(function)) {
    const bool is_per_lane = function.subtarget().target->hooks.is_per_lane(function, reg);
    const std::string text = reg.is_virtual() ? function.register_name(reg) : register_name(wave, key);
    registers.push_back(fmt::format("{} = {}", text, word_text(wave.entry_value(key, is_per_lane, lane))));
  }
  std::vector<std::string> memory;
  for (const Memory::Address& at : wave.memory().first_loads()) {
    if (at.lane != kMaxLanes && at.lane != lane) continue;
    memory.push_back(
        fmt::format("{} {:#x} = {}", at.space, at.address, word_text(wave.memory().initial(at))));
  }
  std::vector<std::string> modes;
  const Table<ModeField>& fields = function.description().mode_fields;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!mode_on_entry(function, fields[i]))
      modes.push_back(fmt::format("{} = {}", fields[i].name.view(), (wave.mode_on_entry() >> i & 1) != 0));
  }
  const auto line = [](std::string text, const std::vector<std::string>& items) {
    for (size_t i = 0; i < std::min(items.size(), kMostShown); ++i) text += (i == 0 ? " " : ", ") + items[i];
    return items.empty() ? "" : text + (items.size() > kMostShown ? ", ...\n" : "\n");
  };
  return (wave.program().lanes() == 1 ? line("input:", registers)
                                      : fmt::format("active lanes: {:#x}\n", wave.active_on_entry()) +
                                            line(fmt::format("input in lane {}:", lane), registers)) +
         line("memory:", memory) + line("mode:", modes);
}

std::string word_text(Word word, uint32_t mask) {
  return (word.poison & mask) != 0 ? "poison" : fmt::format("{:#010x}", word.bits & mask);
}

}  // namespace remir
