#include "targets/mc/code_writer.h"

#include <fmt/core.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCAssembler.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCELFObjectWriter.h>
#include <llvm/MC/MCELFStreamer.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCSectionELF.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include "targets/mc/globals.h"
#include "targets/mc/listing.h"

namespace remir::mc {
namespace {

constexpr uint64_t kMaxAlignment = 1U << 20;

std::string printed(const llvm::MCSymbol& symbol, const llvm::MCAsmInfo& asm_info) {
  std::string text;
  llvm::raw_string_ostream out(text);
  symbol.print(out, &asm_info);
  return text;
}

}  // namespace

struct CodeWriter::State {
  State(Machine& machine, const Module& module, CodeFormat format)
      : machine(machine), context(machine.context()), module(module), format(format) {}

  bool lists() const { return format == CodeFormat::kAssembly; }
  llvm::MCSection* text_section() const { return context.getObjectFileInfo()->getTextSection(); }

  llvm::MCSymbol* mark() {
    llvm::MCSymbol* symbol = context.createTempSymbol();
    streamer->emitLabel(symbol);
    return symbol;
  }

  llvm::MCSymbol* block_symbol(const Block& block) {
    llvm::MCSymbol*& symbol = block_symbols[block.index];
    if (symbol == nullptr) {
      symbol = lists() ? context.getOrCreateSymbol(fmt::format(".LBB{}_{}", function_count - 1, block.number))
                       : context.createTempSymbol();
    }
    return symbol;
  }

  llvm::SMLoc location(std::string_view where) const {
    return module.file().contains(where.begin()) ? llvm::SMLoc::getFromPointer(where.begin()) : llvm::SMLoc();
  }

  Machine& machine;
  llvm::MCContext& context;
  const Module& module;
  CodeFormat format;
  llvm::SmallVector<char, 0> object;
  llvm::raw_svector_ostream object_stream{object};
  std::unique_ptr<llvm::MCELFStreamer> streamer;
  std::optional<Globals> globals;
  std::unique_ptr<llvm::MCInstPrinter> printer;
  Listing listing;
  std::vector<Diagnostic> errors;

  size_t function_count = 0;
  const Function* function = nullptr;
  const llvm::MCSubtargetInfo* subtarget = nullptr;
  llvm::MCSymbol* function_symbol = nullptr;
  std::vector<llvm::MCSymbol*> block_symbols;
};

CodeWriter::CodeWriter(Machine& machine, const Module& module, CodeFormat format)
    : state_(std::make_unique<State>(machine, module, format)) {
  State& state = *state_;
  const llvm::Target& target = machine.target();
  machine.sources().AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(module.file().text(), "", false), {});
  state.context.setDiagnosticHandler([&state](const llvm::SMDiagnostic& said, bool, const auto&, auto&) {
    if (said.getKind() != llvm::SourceMgr::DK_Error) return;
    const char* at = said.getLoc().getPointer();
    state.errors.emplace_back(Severity::kError, state.module.file(),
                              std::string_view(at, at == nullptr ? 0 : 1), said.getMessage().str());
  });
  std::unique_ptr<llvm::MCAsmBackend> backend(
      target.createMCAsmBackend(machine.subtarget(), machine.registers(), machine.options()));
  auto writer = backend->createObjectWriter(state.object_stream);
  state.streamer = std::make_unique<llvm::MCELFStreamer>(
      state.context, std::move(backend), std::move(writer),
      std::unique_ptr<llvm::MCCodeEmitter>(target.createMCCodeEmitter(machine.instrs(), state.context)));
  state.streamer->switchSection(state.text_section());
  state.globals.emplace(machine, *state.streamer, module);
  state.subtarget = &machine.subtarget();
  if (state.lists()) {
    state.printer.reset(target.createMCInstPrinter(machine.triple(), 0, machine.asm_info(), machine.instrs(),
                                                   machine.registers()));
  }
}

CodeWriter::~CodeWriter() = default;

void CodeWriter::begin_function(const Function& function, const llvm::MCSubtargetInfo& subtarget,
                                uint64_t alignment) {
  State& state = *state_;
  const IrSymbol from_ir = state.globals->of_function(function);
  ++state.function_count;
  state.function = &function;
  state.subtarget = &subtarget;
  state.block_symbols.assign(function.blocks().size(), nullptr);
  align(std::max(alignment, from_ir.alignment));
  state.function_symbol = state.globals->define(from_ir, function.source().substr(0, 1));
  if (state.lists()) state.listing.add_plain(printed(*state.function_symbol, state.machine.asm_info()) + ":");
}

void CodeWriter::end_function() {
  State& state = *state_;
  llvm::MCContext& context = state.context;
  const llvm::MCSymbol* end = state.mark();
  state.streamer->emitELFSize(
      state.function_symbol,
      llvm::MCBinaryExpr::createSub(llvm::MCSymbolRefExpr::create(end, context),
                                    llvm::MCSymbolRefExpr::create(state.function_symbol, context), context));
  if (state.lists()) state.listing.add_size({state.function_symbol, end});
}

void CodeWriter::begin_block(const Block& block) {
  if (block.alignment > 1) align(block.alignment);
  llvm::MCSymbol* symbol = state_->block_symbol(block);
  if (block.index == 0 && block.predecessors.empty()) {
    state_->streamer->emitLabel(symbol);
  } else {
    label(*symbol);
  }
}

void CodeWriter::instruction(const llvm::MCInst& inst, std::string_view text) {
  State& state = *state_;
  const llvm::MCSymbol* begin = state.lists() ? state.mark() : nullptr;
  state.streamer->emitInstruction(inst, *state.subtarget);
  if (!state.lists()) return;
  llvm::SmallString<128> line(text);
  llvm::raw_svector_ostream out(line);
  if (text.empty()) state.printer->printInst(&inst, 0, "", *state.subtarget, out);
  state.listing.add_code(line.str(), {begin, state.mark()});
}

void CodeWriter::bytes(std::string_view data, std::string_view text) {
  State& state = *state_;
  const llvm::MCSymbol* begin = state.mark();
  state.streamer->emitBytes(data);
  if (state.lists()) state.listing.add_code(text, {begin, state.mark()});
}

void CodeWriter::append_to_section(std::string_view name, std::string_view data) {
  State& state = *state_;
  state.streamer->switchSection(state.context.getELFSection(name, llvm::ELF::SHT_PROGBITS, 0));
  state.streamer->emitBytes(data);
  state.streamer->switchSection(state.text_section());
}

void CodeWriter::comment(std::string_view text) {
  if (state_->lists()) state_->listing.add_plain(fmt::format("  ; {}", text));
}

void CodeWriter::label(llvm::MCSymbol& symbol) {
  State& state = *state_;
  state.streamer->emitLabel(&symbol);
  if (state.lists()) state.listing.add_plain(printed(symbol, state.machine.asm_info()) + ":");
}

void CodeWriter::align(uint64_t alignment) {
  State& state = *state_;
  if (!std::has_single_bit(alignment) || alignment > kMaxAlignment) {
    throw InputError(
        state.module.file(), state.function->source().substr(0, 1),
        fmt::format("the alignment {} is not a power of two up to {}", alignment, kMaxAlignment));
  }
  state.streamer->emitCodeAlignment(llvm::Align(alignment), state.subtarget);
  if (state.lists() && alignment > 4)
    state.listing.add_plain(fmt::format("  .p2align {}", std::countr_zero(alignment)));
}

void CodeWriter::fill(uint32_t word, uint64_t alignment, uint64_t count) {
  State& state = *state_;
  state.streamer->emitValueToAlignment(llvm::Align(alignment), word, sizeof word);
  for (uint64_t index = 0; index < count; ++index) state.streamer->emitInt32(word);
  if (state.lists()) {
    state.listing.add_plain(fmt::format("  .p2alignl {}, {:#x}\n  .fill {}, 4, {:#x}",
                                        std::countr_zero(alignment), word, count, word));
  }
}

const llvm::MCExpr* CodeWriter::block_reference(const Block& block, std::string_view where) {
  return llvm::MCSymbolRefExpr::create(state_->block_symbol(block), state_->context, state_->location(where));
}

const llvm::MCExpr* CodeWriter::symbol_reference(std::string_view written, uint16_t specifier,
                                                 std::string_view where) {
  State& state = *state_;
  return llvm::MCSymbolRefExpr::create(state.globals->symbol(global_name(written)), specifier, state.context,
                                       state.location(where));
}

std::string CodeWriter::finish(ElfHeader header, std::vector<Diagnostic>& warnings) {
  State& state = *state_;
  // In any format: `.text` may hold a variable's offset, and on R600 the constants themselves.
  state.globals->write_data();
  state.globals->declare_the_rest();
  state.streamer->getWriter().setELFHeaderEFlags(header.flags);
  state.streamer->getWriter().setOverrideABIVersion(header.abi_version);
  state.streamer->finish();
  if (!state.errors.empty()) throw InputError(std::move(state.errors));
  if (state.format == CodeFormat::kObject) return {state.object.begin(), state.object.end()};

  const llvm::MCAssembler& assembler = state.streamer->getAssembler();
  std::string section;
  llvm::raw_string_ostream out(section);
  assembler.writeSectionData(out, state.text_section());
  if (!state.lists()) {
    const size_t open = state.streamer->getWriter()
                            .Relocations[static_cast<llvm::MCSectionELF*>(state.text_section())]
                            .size();
    if (open != 0) {
      warnings.emplace_back(
          Severity::kWarning, state.module.file(), std::string_view(),
          fmt::format("the bytes leave {} relocation{} open; --emit obj keeps {} for a linker", open,
                      open == 1 ? "" : "s", open == 1 ? "it" : "them"));
    }
    return section;
  }
  return state.listing.render(
      section, [&](const llvm::MCSymbol& symbol) { return assembler.getSymbolOffset(symbol); });
}

}  // namespace remir::mc
