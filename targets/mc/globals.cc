#include "targets/mc/globals.h"

#include <fmt/core.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCSectionELF.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSymbolELF.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace remir::mc {
namespace {

namespace elf = llvm::ELF;
using Binding = IrSymbol::Binding;
using Kind = IrSymbol::Kind;

constexpr uint64_t kMostAlignment = 1U << 20;
constexpr uint64_t kLocalAddressSpace = 3;

bool is_constant_address_space(uint64_t address_space) { return address_space == 4 || address_space == 6; }

// LLVM's `getPreferredAlign`.
uint64_t alignment_of(const IrData& data) {
  const IrType& type = *data.type;
  if (data.given_alignment == 0)
    return std::max<uint64_t>(type.preferred_alignment, type.bits > 128 ? 16 : 1);
  return data.section.empty() ? std::max(data.given_alignment, type.alignment) : data.given_alignment;
}

}  // namespace

Globals::Globals(Machine& machine, llvm::MCStreamer& streamer, const Module& module)
    : machine_(machine),
      streamer_(streamer),
      module_(module),
      ir_(module.ir()),
      types_(module.file(), ir_, !machine.triple().isAMDGCN()) {}

IrSymbol Globals::of_function(const Function& function) const {
  const std::string name(function.name());
  const IrSymbol* found = ir_.find(name);
  for (const IrSymbol& each : std::span(ir_.in_order()).first(name.empty() ? ir_.in_order().size() : 0)) {
    if (!each.is_function || !each.is_defined || !is_unnamed(each.key)) continue;
    if (std::exchange(found, &each) != nullptr) {
      throw InputError(function.file(), function.source().substr(0, 1),
                       "MIR does not say which of the IR's unnamed functions this is; give them names");
    }
  }
  IrSymbol result =
      found != nullptr && found->is_function ? *found : IrSymbol{.key = name, .is_function = true};
  // So that a descriptor can name its code without the loader.
  if (machine_.triple().getOS() == llvm::Triple::AMDHSA &&
      function.calling_convention().ends_with("_kernel") &&
      result.visibility == IrSymbol::Visibility::kDefault)
    result.visibility = IrSymbol::Visibility::kProtected;
  return result;
}

llvm::MCSymbol* Globals::symbol(const std::string& name) {
  llvm::MCSymbol*& known = symbols_[name];
  if (known != nullptr) return known;
  const IrSymbol* global = ir_.find(name);
  std::string text = name.empty() || is_unnamed(name) ? fmt::format("__unnamed_{}", ++unnamed_count_) : name;
  // This byte asks for the rest as it is.
  if (text.starts_with('\1') && text.size() > 1) {
    text.erase(0, 1);
  } else if (global != nullptr && global->binding == Binding::kPrivate) {
    text.insert(0, ".L");
  }
  known = machine_.context().getOrCreateSymbol(text);
  return known;
}

void Globals::set_attributes(llvm::MCSymbol* symbol, const IrSymbol& global) {
  using Visibility = IrSymbol::Visibility;
  if (global.binding == Binding::kWeak) streamer_.emitSymbolAttribute(symbol, llvm::MCSA_Weak);
  if (global.visibility == Visibility::kHidden) streamer_.emitSymbolAttribute(symbol, llvm::MCSA_Hidden);
  if (global.visibility == Visibility::kProtected)
    streamer_.emitSymbolAttribute(symbol, llvm::MCSA_Protected);
}

llvm::MCSymbol* Globals::new_symbol(const IrSymbol& global, std::string_view where, bool is_function) {
  llvm::MCSymbol* result = symbol(global.key);
  if (result->isVariable() || result->isCommon() || result->isDefined())
    throw InputError(module_.file(), where, fmt::format("'{}' is defined twice", result->getName().str()));
  if (global.binding == Binding::kGlobal) streamer_.emitSymbolAttribute(result, llvm::MCSA_Global);
  set_attributes(result, global);
  streamer_.emitSymbolAttribute(result,
                                is_function ? llvm::MCSA_ELF_TypeFunction : llvm::MCSA_ELF_TypeObject);
  return result;
}

llvm::MCSymbol* Globals::define(const IrSymbol& global, std::string_view where) {
  llvm::MCSymbol* result = new_symbol(global, where, global.is_function);
  streamer_.emitLabel(result);
  return result;
}

const llvm::MCExpr* Globals::expression(const IrAddress& address, std::string_view where) {
  llvm::MCContext& context = machine_.context();
  const llvm::SMLoc place = llvm::SMLoc::getFromPointer(where.begin());
  const auto reference = [&](const std::string& name) {
    return llvm::MCSymbolRefExpr::create(symbol(name), context, place);
  };
  const llvm::MCExpr* sum = llvm::MCConstantExpr::create(address.offset, context);
  if (!address.plus.empty())
    sum = llvm::MCBinaryExpr::createAdd(reference(address.plus), sum, context, place);
  if (!address.minus.empty()) sum = llvm::MCBinaryExpr::createSub(sum, reference(address.minus), context);
  return sum;
}

llvm::MCSection* Globals::section_for(const IrSymbol& variable, const IrData& data) const {
  llvm::MCContext& context = machine_.context();
  const llvm::MCObjectFileInfo& sections = *context.getObjectFileInfo();
  // The loader writes an address; the linker settles a distance.
  const bool is_relocated =
      std::ranges::any_of(data.pointers, [](const auto& pointer) { return pointer.address.minus.empty(); });
  const bool is_read_only = variable.is_constant && !is_relocated;
  if (const std::string& name = data.section; !name.empty()) {
    const unsigned type = name.starts_with(".init_array")   ? elf::SHT_INIT_ARRAY
                          : name.starts_with(".fini_array") ? elf::SHT_FINI_ARRAY
                                                            : elf::SHT_PROGBITS;
    const unsigned flags = elf::SHF_ALLOC | (is_read_only ? 0U : unsigned{elf::SHF_WRITE});
    return context.getELFSection(name, type, name.starts_with(".AMDGPU.comment.") ? 0 : flags);
  }
  if (!variable.is_constant) return data.bytes.empty() ? sections.getBSSSection() : sections.getDataSection();
  if (is_relocated) return sections.getDataRelROSection();
  // R600 fetches constants from its code.
  const bool is_in_code = !machine_.triple().isAMDGCN() && is_constant_address_space(variable.address_space);
  return is_in_code ? sections.getTextSection() : sections.getReadOnlySection();
}

void Globals::write_contents(const IrSymbol& variable, const IrData& data) {
  const std::string_view bytes = data.bytes;
  uint64_t written = 0;
  for (const auto& [start, size, address] : data.pointers) {
    streamer_.emitBytes(bytes.substr(written, start - written));
    streamer_.emitValue(expression(address, variable.value), size);
    written = start + size;
  }
  if (written < bytes.size()) streamer_.emitBytes(bytes.substr(written));
  streamer_.emitZeros(data.type->size - bytes.size());
}

void Globals::write_variable(const IrSymbol& variable) {
  const std::string_view where = variable.value.substr(0, 1);
  const IrData data = read_variable_data(variable, types_);
  if (data.section == "llvm.metadata") return;
  if (alignment_of(data) > kMostAlignment)
    types_.fail(where, fmt::format("its alignment is more than {}", kMostAlignment));
  const llvm::Align alignment(alignment_of(data));
  const uint64_t size = data.type->size;
  if (variable.binding == Binding::kCommon)
    return streamer_.emitCommonSymbol(new_symbol(variable, where, false), std::max<uint64_t>(size, 1),
                                      alignment);

  llvm::MCSection* section = section_for(variable, data);
  if (size > kMostDataBytes && !section->isBssSection())
    types_.fail(where, fmt::format("it has more than {} bytes", kMostDataBytes));
  if (section->isBssSection() && !data.bytes.empty()) types_.fail(where, "its section holds only zeros");
  streamer_.switchSection(section);
  if (section->isText()) {
    streamer_.emitCodeAlignment(alignment, &machine_.subtarget());
  } else {
    streamer_.emitValueToAlignment(alignment);
  }
  llvm::MCSymbol* label = define(variable, where);
  write_contents(variable, data);
  streamer_.emitELFSize(label, llvm::MCConstantExpr::create(static_cast<int64_t>(size), machine_.context()));
}

// The loader places it. For amdhsa and amdpal the compiler has.
void Globals::write_local_memory(const IrSymbol& variable) {
  constexpr uint64_t kUsualAlignment = 4;
  const llvm::Triple& triple = machine_.triple();
  if (triple.getOS() == llvm::Triple::AMDHSA || triple.getOS() == llvm::Triple::AMDPAL) return;
  const std::string_view where = variable.value.substr(0, 1);
  const IrData data = read_variable_data(variable, types_);
  if (!data.bytes.empty()) types_.fail(where, "local memory cannot have an initializer");
  if (data.given_alignment > kMostAlignment)
    types_.fail(where, fmt::format("its alignment is more than {}", kMostAlignment));
  auto* local = static_cast<llvm::MCSymbolELF*>(new_symbol(variable, where, false));
  if (!local->isBindingSet()) local->setBinding(elf::STB_GLOBAL);
  local->declareCommon(data.type->size,
                       llvm::Align(data.given_alignment == 0 ? kUsualAlignment : data.given_alignment));
  local->setIndex(elf::SHN_AMDGPU_LDS);
  local->setSize(llvm::MCConstantExpr::create(static_cast<int64_t>(data.type->size), machine_.context()));
}

void Globals::write_alias(const IrSymbol& alias) {
  const std::string_view where = alias.value.substr(0, 1);
  const auto [address, is_function] = read_alias(alias, types_);
  streamer_.emitAssignment(new_symbol(alias, where, is_function), expression(address, where));
}

void Globals::write_data() {
  std::vector<const IrSymbol*> local_memory;
  for (const IrSymbol& global : ir_.in_order()) {
    // Lists such as `llvm.used` are for the compiler.
    if (global.is_function || global.binding == Binding::kAppending) continue;
    if (global.kind == Kind::kIndirectFunction) types_.fail(global.value, "an ifunc is not supported");
    if (global.kind == Kind::kAlias) {
      write_alias(global);
    } else if (global.address_space == kLocalAddressSpace && machine_.triple().isAMDGCN()) {
      local_memory.push_back(&global);
    } else if (global.is_defined) {
      write_variable(global);
    }
  }
  // An internal one that nothing names has its place already, and the loader would give it a second.
  for (const IrSymbol* variable : local_memory) {
    const bool is_internal = variable->binding == Binding::kLocal || variable->binding == Binding::kPrivate;
    if (!is_internal || symbols_.contains(variable->key)) write_local_memory(*variable);
  }
}

void Globals::declare_the_rest() {
  for (const IrSymbol& global : ir_.in_order()) {
    const auto named = symbols_.find(global.key);
    if (named != symbols_.end() && !named->second->isVariable() && named->second->isUndefined())
      set_attributes(named->second, global);
  }
}

}  // namespace remir::mc
