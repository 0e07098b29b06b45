#include "tools/llvm/memory_texts.h"

#include <fmt/core.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/PseudoSourceValue.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/diagnostic.h"

namespace remir::plugin {
namespace {

using Access = llvm::MachineMemOperand;

constexpr std::array<std::pair<std::string_view, Access::Flags>, 10> kAccessWords{{
    {"volatile", Access::MOVolatile},
    {"non-temporal", Access::MONonTemporal},
    {"dereferenceable", Access::MODereferenceable},
    {"invariant", Access::MOInvariant},
    {"\"target-1\"", Access::MOTargetFlag1},
    {"\"target-2\"", Access::MOTargetFlag2},
    {"\"target-3\"", Access::MOTargetFlag3},
    {"\"target-4\"", Access::MOTargetFlag4},
    {"load", Access::MOLoad},
    {"store", Access::MOStore},
}};

constexpr std::array<std::pair<std::string_view, llvm::MDNode * llvm::AAMDNodes::*>, 5> kAliasWords{{
    {"!tbaa", &llvm::AAMDNodes::TBAA},
    {"!tbaa.struct", &llvm::AAMDNodes::TBAAStruct},
    {"!alias.scope", &llvm::AAMDNodes::Scope},
    {"!noalias", &llvm::AAMDNodes::NoAlias},
    {"!noalias.addrspace", &llvm::AAMDNodes::NoAliasAddrSpace},
}};

constexpr std::array kOrderings{
    llvm::AtomicOrdering::Unordered,      llvm::AtomicOrdering::Monotonic,
    llvm::AtomicOrdering::Acquire,        llvm::AtomicOrdering::Release,
    llvm::AtomicOrdering::AcquireRelease, llvm::AtomicOrdering::SequentiallyConsistent};

uint64_t number_in(llvm::StringRef text) {
  uint64_t number = 0;
  text.drop_until(llvm::isDigit).consumeInteger(10, number);
  return number;
}

// What stands before the size.
struct Head {
  // False if it is no such word.
  bool take(llvm::StringRef word) {
    const auto* flag = std::ranges::find_if(
        kAccessWords, [&](const auto& each) { return word == llvm::StringRef(each.first); });
    const auto* order =
        std::ranges::find_if(kOrderings, [&](auto each) { return word == llvm::toIRString(each); });
    if (flag != kAccessWords.end()) {
      flags |= flag->second;
    } else if (order != kOrderings.end()) {
      (success == llvm::AtomicOrdering::NotAtomic ? success : failure) = *order;
    } else if (word.starts_with("syncscope(")) {
      scope = number_in(word);
    } else {
      return false;
    }
    return true;
  }

  Access::Flags flags = Access::MONone;
  llvm::SyncScope::ID scope = llvm::SyncScope::System;
  llvm::AtomicOrdering success = llvm::AtomicOrdering::NotAtomic, failure = llvm::AtomicOrdering::NotAtomic;
};

}  // namespace

std::string stack_object_text(const llvm::MachineFrameInfo& frame, int index) {
  return index < 0 ? fmt::format("%fixed-stack.{}", index - frame.getObjectIndexBegin())
                   : fmt::format("%stack.{}", index);
}

std::string MemoryTexts::pointer_text(const llvm::MachinePointerInfo& pointer) {
  if (pointer.V.isNull()) return "unknown-address";
  const auto* pseudo = llvm::dyn_cast<const llvm::PseudoSourceValue*>(pointer.V);
  if (const auto* object = llvm::dyn_cast_or_null<llvm::FixedStackPseudoSourceValue>(pseudo))
    return stack_object_text(function_.getFrameInfo(), object->getFrameIndex());
  return fmt::format("%ir.{}", pointers_.number_of(pointer.V));
}

llvm::MachinePointerInfo MemoryTexts::pointer_named(llvm::StringRef name) const {
  const auto number = static_cast<int>(number_in(name));
  if (name.starts_with("%stack.")) return llvm::MachinePointerInfo::getFixedStack(function_, number);
  if (name.starts_with("%fixed-stack.")) {
    return llvm::MachinePointerInfo::getFixedStack(function_,
                                                   number + function_.getFrameInfo().getObjectIndexBegin());
  }
  llvm::MachinePointerInfo pointer;
  if (name.starts_with("%ir.")) pointer.V = pointers_.numbered(number);
  return pointer;
}

std::string MemoryTexts::text_of(Access& access) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const auto& [word, flag] : kAccessWords) {
    if ((access.getFlags() & flag) != 0) out << word << ' ';
  }
  if (access.getSyncScopeID() != llvm::SyncScope::System)
    out << "syncscope(\"" << unsigned{access.getSyncScopeID()} << "\") ";
  for (const llvm::AtomicOrdering order : {access.getSuccessOrdering(), access.getFailureOrdering()}) {
    if (order != llvm::AtomicOrdering::NotAtomic) out << llvm::toIRString(order) << ' ';
  }
  access.getMemoryType().isValid() ? out << '(' << access.getMemoryType() << ')' : out << "unknown-size";
  if (!access.getPointerInfo().V.isNull() || access.getOffset() != 0) {
    const char* loads = access.isStore() ? " on " : " from ";
    out << (access.isLoad() ? loads : " into ") << pointer_text(access.getPointerInfo());
    llvm::MachineOperand::printOperandOffset(out, access.getOffset());
  }
  out << ", align " << access.getAlign().value();
  if (access.getAlign() != access.getBaseAlign()) out << ", basealign " << access.getBaseAlign().value();
  const llvm::AAMDNodes aliasing = access.getAAInfo();
  for (const auto& [word, node] : kAliasWords) {
    if (aliasing.*node != nullptr) out << ", " << word << " !" << metadata_.number_of(aliasing.*node);
  }
  if (access.getRanges() != nullptr) out << ", !range !" << metadata_.number_of(access.getRanges());
  if (access.getAddrSpace() != 0) out << ", addrspace " << access.getAddrSpace();
  operands_.try_emplace(text, &access);
  return text;
}

Access* MemoryTexts::operand_of(const MemOperand& access) {
  Access*& known = operands_[access.text];
  if (known == nullptr) known = build(access);
  return known;
}

// `HEAD (sN) from POINTER + OFFSET, EXTRAS`
Access* MemoryTexts::build(const MemOperand& access) const {
  llvm::SmallVector<llvm::StringRef> items, words;
  llvm::StringRef(access.text).split(items, ", ");
  items[0].split(words, ' ');
  Head head;
  llvm::ArrayRef rest(words);
  rest = rest.drop_while([&](llvm::StringRef word) { return head.take(word); });
  if (rest.empty() || !rest[0].starts_with("(s"))
    throw InputError(fmt::format("LLVM has no memory operand '{}'", access.text));

  llvm::MachinePointerInfo pointer = pointer_named(rest.size() > 2 ? rest[2] : "");
  pointer.AddrSpace = access.address_space;
  if (rest.size() > 4) pointer.Offset = static_cast<int64_t>(number_in(rest[4])) * (rest[3] == "-" ? -1 : 1);
  uint64_t base_alignment = access.alignment;
  llvm::AAMDNodes aliasing;
  for (const llvm::StringRef item : llvm::drop_begin(items)) {
    const auto [key, value] = item.split(' ');
    if (key == "basealign") base_alignment = number_in(value);
    for (const auto& [word, node] : kAliasWords) {
      // LLVM's own structure holds them without `const`.
      if (key == llvm::StringRef(word))
        aliasing.*node = const_cast<llvm::MDNode*>(metadata_.numbered(number_in(value)));
    }
  }
  return function_.getMachineMemOperand(pointer, head.flags, llvm::LLT::scalar(access.bits),
                                        llvm::Align(base_alignment), aliasing, nullptr, head.scope,
                                        head.success, head.failure);
}

}  // namespace remir::plugin
