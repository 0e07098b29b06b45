#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/mir/function.h"
#include "engine/mir/header.h"
#include "engine/mir/ir_index.h"

// The inside of a Function, for the files of this folder only.
namespace remir {

// A block, and where its parts stand in the file.
struct BlockText {
  explicit BlockText(Arena* arena)
      : block{.successors = std::pmr::vector<Block*>(arena), .predecessors = std::pmr::vector<Block*>(arena)},
        live_in_lines(arena),
        successor_lines(arena) {}

  Block block;
  std::pmr::vector<std::string_view> live_in_lines;    // each from `liveins:` to its last register
  std::pmr::vector<std::string_view> successor_lines;  // the same from `successors:`
  std::string_view last_heading;                       // the label, or the successors if they are listed
  std::string_view last_line;                          // the last thing in the block that is no comment
  uint32_t first_instr = 0;                            // in `instrs_as_read`
  uint32_t instr_count = 0;
  uint32_t live_in_changes = 0;
};

// Names that the description lacks, numbered from the end of its table.
struct UnknownNames {
  std::vector<NameId> names;
  std::unordered_map<NameId, uint32_t> indexes;
};

// An item of `registers:`.
struct Declaration {
  YamlNode item;
  Reg reg;  // $noreg if the body has no such register
};

struct Function::State : FunctionCore {
  State(const SourceFile& file, std::string_view source, const IrIndex& ir);

  // The same text, lasting as long as the function.
  std::string_view keep(std::string_view text);
  std::string_view keep_unquoted(std::string_view scalar);
  Reg add_register() {
    registers.push_back(&register_arena.make<VirtualRegister>());
    return Reg::of_virtual(registers.size() - 1);
  }
  // $noreg if the text has no such virtual register.
  Reg register_spelled(std::string_view name_or_number) const;
  Reg register_numbered(uint32_t number) const;
  // Puts it in the block and in the use lists, unseen by the journal and the observers.
  void link(Instr& instr, Block& block, Instr* before);
  void unlink(Instr& instr);
  void announce_change() {
    if (before_change) std::exchange(before_change, nullptr)();
  }
  // Journals a change to anything but an instruction.
  void on_roll_back(std::function<void()> restore) {
    announce_change();
    journal.emplace_back();
    restorers.push_back(std::move(restore));
  }

  Arena instr_arena, register_arena;  // apart, so that a walk over either reads memory in order
  const SourceFile& file;
  std::string_view source;
  const IrIndex& ir;
  Header header;
  std::string_view name;
  IrFunction ir_function;

  std::pmr::deque<BlockText> block_texts{&arena};
  std::unordered_map<int64_t, Block*> misnumbered_blocks;  // those whose number is not their index
  std::pmr::vector<const Instr*> instrs_as_read{&arena};
  std::vector<const Instr*> opaque_instrs;

  std::span<Reg> registers_by_number;                 // for numbers that are dense enough
  std::unordered_map<uint64_t, Reg> other_registers;  // by a large number, or by a NameId shifted left by 32
  uint64_t next_register_number = 0;
  bool has_read_declarations = false;
  std::vector<Declaration> declarations;
  std::array<LowLevelType, 16> recent_types;
  std::array<RegisterKind, 32> recent_classes;
  UnknownNames unknown_registers, unknown_subregs;

  std::optional<std::vector<StackObject>> stack;
  bool has_changed_stack = false;
  // Fields are mostly asked for in runs from one map, such as the mode's.
  std::string last_map_path;
  std::optional<YamlNode> last_map;

  std::unordered_map<const Block*, std::vector<Edge>> changed_edges;

  uint64_t last_debug_number = 0;                // 0 until a new one is asked for
  std::vector<std::string> added_substitutions;  // items of `debugValueSubstitutions`

  std::function<void()> before_change;
  std::vector<std::function<void()>> restorers;
  bool has_forgotten_changes = false;
  std::vector<FunctionObserver*> observers;
};

}  // namespace remir
