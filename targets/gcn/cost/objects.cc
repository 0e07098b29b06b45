#include "targets/gcn/cost/objects.h"

#include <fmt/core.h>
#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/Object/ELF.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "engine/mir/module.h"
#include "targets/gcn/cost/disassembly.h"
#include "targets/gcn/cost/occupancy.h"
#include "targets/gcn/gcn.h"
#include "targets/gcn/register_budget.h"
#include "targets/mc/machine.h"

namespace remir::gcn {
namespace {

namespace elf = llvm::ELF;
using ElfFile = llvm::object::ELF64LEFile;

// The numbers that the metadata gives of a kernel, by key.
using KernelFacts = std::map<std::string, int64_t, std::less<>>;

class ObjectReader {
 public:
  explicit ObjectReader(const SourceFile& file) : file_(file), elf_(take(ElfFile::create(file.text()))) {
    if (elf_.getHeader().getFileClass() != elf::ELFCLASS64 || elf_.getHeader().e_machine != elf::EM_AMDGPU)
      fail("this is no amdgcn object; of a HIP program, give the device's code object");
    for (const ElfFile::Elf_Shdr& section : take(elf_.sections())) {
      if (section.sh_type == elf::SHT_NOTE) read_notes(section);
      // A stripped one still has the symbols that a loader needs.
      if (section.sh_type == elf::SHT_SYMTAB || (section.sh_type == elf::SHT_DYNSYM && symbols_ == nullptr))
        symbols_ = &section;
    }
    if (symbols_ == nullptr) fail("the object has no symbols");
  }

  std::vector<std::pair<std::string, Cost>> costs() const {
    std::vector<const ElfFile::Elf_Sym*> functions;
    for (const ElfFile::Elf_Sym& symbol : take(elf_.symbols(symbols_))) {
      if (symbol.getType() == elf::STT_FUNC && symbol.isDefined() && symbol.st_size != 0)
        functions.push_back(&symbol);
    }
    const auto place_of = [](const ElfFile::Elf_Sym* symbol) {
      return std::pair<uint64_t, uint64_t>(symbol->st_shndx, symbol->st_value);
    };
    std::ranges::sort(functions, {}, [&](const auto* symbol) { return std::pair(place_of(symbol), symbol); });
    functions.erase(std::ranges::unique(functions, {}, place_of).begin(), functions.end());
    const llvm::StringRef names = take(elf_.getStringTableForSymtab(*symbols_));
    std::vector<std::pair<std::string, Cost>> all;
    for (const ElfFile::Elf_Sym* symbol : functions) {
      const std::string name = take(symbol->getName(names)).str();
      all.emplace_back(name, cost_of_symbol(name, *symbol));
    }
    return all;
  }

 private:
  [[noreturn]] void fail(std::string message) const { throw InputError(file_, {}, std::move(message)); }

  template <class Wanted>
  Wanted take(llvm::Expected<Wanted> read) const {
    if (!read) fail("cannot read this object: " + llvm::toString(read.takeError()));
    return std::move(*read);
  }

  void read_notes(const ElfFile::Elf_Shdr& section) {
    llvm::Error error = llvm::Error::success();
    for (const auto& note : elf_.notes(section, error)) {
      llvm::msgpack::Document document;
      if (note.getType() != elf::NT_AMDGPU_METADATA ||
          !document.readFromBlob(note.getDescAsStringRef(4), false) || !document.getRoot().isMap())
        continue;
      llvm::msgpack::DocNode kernels = document.getRoot().getMap()["amdhsa.kernels"];
      if (kernels.isArray())
        std::ranges::for_each(kernels.getArray(), [&](auto& kernel) { read_kernel(kernel); });
    }
    if (error) fail("cannot read this object: " + llvm::toString(std::move(error)));
  }

  void read_kernel(llvm::msgpack::DocNode& kernel) {
    if (!kernel.isMap() || !kernel.getMap()[".name"].isString()) return;
    KernelFacts& facts = kernels_[kernel.getMap()[".name"].getString().str()];
    for (const auto& [key, value] : kernel.getMap()) {
      if (!key.isString()) continue;
      const bool is_number = value.getKind() == llvm::msgpack::Type::UInt && value.getUInt() <= UINT32_MAX;
      const bool is_set = value.getKind() == llvm::msgpack::Type::Boolean && value.getBool();
      facts[key.getString().str()] = is_number ? static_cast<int64_t>(value.getUInt()) : int64_t{is_set};
    }
  }

  std::string cpu() const {
    for (const CpuInfo& each : description().cpus) {
      if (mc::elf_processor(each.name.view()) == (elf_.getHeader().e_flags & elf::EF_AMDGPU_MACH))
        return std::string(each.name.view());
    }
    fail("the object names no amdgcn CPU that LLVM 22 has; compile it with -mcpu");
  }

  // A function that is called has the wave size of the kernels.
  std::string features(const KernelFacts* kernel) const {
    std::string text;
    if ((elf_.getHeader().e_flags & elf::EF_AMDGPU_FEATURE_XNACK_V4) == elf::EF_AMDGPU_FEATURE_XNACK_OFF_V4 &&
        !kernels_.empty())
      text = "-xnack,";
    if (kernel == nullptr && !kernels_.empty()) kernel = &kernels_.begin()->second;
    if (kernel == nullptr) return text;
    if (kernel->contains(".workgroup_processor_mode") && kernel->at(".workgroup_processor_mode") == 0)
      text += "+cumode,";
    return text + (kernel->contains(".wavefront_size") && kernel->at(".wavefront_size") == 32
                       ? "+wavefrontsize32"
                       : "+wavefrontsize64");
  }

  Cost cost_of_symbol(const std::string& name, const ElfFile::Elf_Sym& symbol) const {
    const ElfFile::Elf_Shdr& section = *take(elf_.getSection(symbol.st_shndx));
    const llvm::ArrayRef<uint8_t> bytes = take(elf_.getSectionContents(section));
    const uint64_t start = symbol.st_value - section.sh_addr;
    if (start > bytes.size() || symbol.st_size > bytes.size() - start)
      fail(fmt::format("'{}' lies outside its section", name));

    const auto found = kernels_.find(name);
    const KernelFacts* kernel = found == kernels_.end() ? nullptr : &found->second;
    const std::array targets{&target()};
    const SourceFile no_functions(file_.path(), "---\n...\n");
    const Module machine(no_functions, {targets, "amdgcn--", cpu(), features(kernel)});
    Cost cost;
    try {
      cost = cost_of_code(machine.subtarget(), bytes.slice(start, symbol.st_size));
    } catch (const InputError& error) {
      fail(fmt::format("'{}': {}", name, error.diagnostics().front().message));
    }
    if (kernel != nullptr) apply(*kernel, machine.subtarget(), cost);
    return cost;
  }

  // They take in the functions that it calls.
  static void apply(const KernelFacts& kernel, const Subtarget& subtarget, Cost& cost) {
    const auto fact = [&](const char* key) { return kernel.contains(key) ? kernel.at(key) : 0; };
    cost.sgprs = fact(".sgpr_count");
    cost.agprs = fact(".agpr_count");
    // With AGPRs, that count is of both files.
    if (cost.agprs == 0) cost.vgprs = fact(".vgpr_count");
    Cost all = cost;
    all.vgprs = fact(".vgpr_count");
    all.agprs = 0;
    const int64_t largest = std::clamp<int64_t>(fact(".max_flat_workgroup_size"), 1, kLargestGroup);
    cost.occupancy = occupancy_of(
        subtarget, all,
        {kernel.contains(".reqd_workgroup_size") ? largest : 1, largest, fact(".group_segment_fixed_size")});
  }

  const SourceFile& file_;
  ElfFile elf_;
  const ElfFile::Elf_Shdr* symbols_ = nullptr;
  std::map<std::string, KernelFacts> kernels_;
};

}  // namespace

std::vector<std::pair<std::string, Cost>> costs_in_object(const SourceFile& file) {
  return ObjectReader(file).costs();
}

}  // namespace remir::gcn
