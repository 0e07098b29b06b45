#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/encode/encoder.h"
#include "targets/mc/machine.h"

namespace llvm {
class MCExpr;
class MCInst;
class MCSymbol;
}  // namespace llvm

namespace remir::mc {

struct ElfHeader {
  uint32_t flags = 0;
  uint8_t abi_version = 0;
};

// Lays out functions in `.text`. Every format comes from the same run of MC's assembler, so they agree.
class CodeWriter {
 public:
  CodeWriter(Machine& machine, const Module& module, CodeFormat format);
  ~CodeWriter();

  // The symbol takes its binding, its visibility and any larger alignment from the IR block.
  void begin_function(const Function& function, const llvm::MCSubtargetInfo& subtarget, uint64_t alignment);
  void end_function();
  // Aligns the block and places its label.
  void begin_block(const Block& block);

  // `text` replaces what MC's printer says of it.
  void instruction(const llvm::MCInst& inst, std::string_view text = {});
  void bytes(std::string_view data, std::string_view text);
  // For a section of the object other than `.text`.
  void append_to_section(std::string_view name, std::string_view data);
  void comment(std::string_view text);
  void label(llvm::MCSymbol& symbol);
  // Pads with no-ops.
  void align(uint64_t alignment);
  // Pads with `word` to the alignment, then adds `count` more.
  void fill(uint32_t word, uint64_t alignment, uint64_t count);

  // References to a block of this function, and to `@name` or `&name`. An error in resolving one is reported
  // at `where`. `specifier` picks the relocation.
  const llvm::MCExpr* block_reference(const Block& block, std::string_view where);
  const llvm::MCExpr* symbol_reference(std::string_view written, uint16_t specifier, std::string_view where);

  // The output, with the IR's variables and aliases. `warnings` gets the relocations that bare bytes lose.
  // Throws InputError for what the assembler refuses, such as a branch out of range.
  std::string finish(ElfHeader header, std::vector<Diagnostic>& warnings);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace remir::mc
