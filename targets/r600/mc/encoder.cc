#include "engine/encode/encoder.h"

#include <fmt/core.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>

#include <bit>
#include <utility>
#include <vector>

#include "engine/mir/printer.h"
#include "targets/mc/code_writer.h"
#include "targets/mc/machine.h"
#include "targets/r600/layout.h"
#include "targets/r600/mc/resources.h"
#include "targets/r600/r600.h"
#include "targets/r600/registers.h"

namespace remir::r600 {
namespace {

constexpr uint64_t kFunctionAlignment = 256;
constexpr size_t kMostErrors = 20;

// Turns the instructions of one scheduled function into MC's.
class FunctionEncoder {
 public:
  FunctionEncoder(const Function& function, mc::Machine& machine, mc::CodeWriter& writer)
      : function_(function), machine_(machine), writer_(writer) {}

  void run() {
    if (!is_scheduled(function_)) {
      throw InputError(
          function_.file(), function_.source().substr(0, 3),
          fmt::format("'{}' is not in groups and clauses yet; run r600-compile on it", function_.name()));
    }
    for (const Instr* instr = function_.blocks()[0]->first; instr != nullptr; instr = instr->next) {
      if (!is_code(*instr)) continue;
      check_opcode(*instr);
      llvm::MCInst inst;
      inst.setOpcode(instr->info->id);
      for (size_t index = 0; index < instr->info->operands.size(); ++index)
        inst.addOperand(operand(*instr, index));
      if (instr->opcode.ends_with("_CLAUSE")) {
        open_clause(*instr);
        continue;
      }
      writer_.instruction(inst);
      words_ += layout_of(*instr).clause == ClauseKind::kFetch ? 2 : 1;
    }
  }

 private:
  [[noreturn]] void refuse(const Instr& instr, std::string message) const {
    throw InputError(function_.file(), instr.source, std::move(message));
  }

  void check_opcode(const Instr& instr) const {
    if (instr.info == nullptr || machine_.instrs().get(instr.info->id).isPseudo()) {
      refuse(instr, fmt::format("{} has no encoding", instr.opcode));
    }
    if (!function_.subtarget().on_all(instr.info->cpus)) {
      const std::string_view cpu = function_.subtarget().cpu_name;
      refuse(instr, cpu.empty() ? fmt::format("not every CPU has {}; name one with --mcpu", instr.opcode)
                                : fmt::format("{} has no {}", cpu, instr.opcode));
    }
  }

  // The program names a clause by a number, which an edit may have left behind.
  void open_clause(const Instr& instr) {
    if (instr.operands[0].value != words_) {
      refuse(instr, fmt::format("this clause starts at word {}, not {}", words_, instr.operands[0].value));
    }
    writer_.comment(fmt::format("{} {}", instr.opcode, words_));
  }

  llvm::MCOperand operand(const Instr& instr, size_t index) const {
    const Operand& value = instr.operands[index];
    const OperandInfo& info = instr.info->operands[index];
    const bool takes_register = info.classes[0] != kNoClass;
    if (takes_register && is_encodable(value, info)) return llvm::MCOperand::createReg(value.reg.id);
    if (!takes_register && value.is_imm() && fits(value.value, info)) {
      return llvm::MCOperand::createImm(info.kind == OperandKind::kFlag ? value.value != 0 : value.value);
    }
    if (value.kind == Operand::kGlobal && info.name.view().starts_with("literal")) {
      // An ALU instruction only mirrors what LITERALS holds.
      return instr.opcode == "LITERALS" ? llvm::MCOperand::createExpr(address_of(instr, value))
                                        : llvm::MCOperand::createImm(0);
    }
    if (value.is_imm() && value.value > info.max && info.name == "COUNT") {
      refuse(
          instr,
          fmt::format("{} cannot be encoded as COUNT of {}: this clause of '{}' is {} long, and the field "
                      "counts up to {}",
                      value.value, instr.opcode, function_.name(), uint64_t{1} + value.value, info.max + 1));
    }
    refuse(instr, fmt::format("{} cannot be encoded as {} of {}", print_operand(function_, value),
                              info.name.empty() ? fmt::format("operand {}", index) : info.name.view(),
                              instr.opcode));
  }

  static bool fits(int64_t value, const OperandInfo& info) {
    if (info.kind == OperandKind::kEnum)
      return value >= 0 && value < static_cast<int64_t>(info.values.size());
    return info.kind != OperandKind::kImmediate || (value >= info.min && value <= info.max);
  }

  bool is_encodable(const Operand& value, const OperandInfo& info) const {
    const Description& description = function_.description();
    if (!value.is_physical() || value.subreg != 0 || value.reg.id >= description.registers.size())
      return false;
    const std::string_view name = description.registers[value.reg.id].name.view();
    if (value.reg == special().constant || value.reg == special().direct || name == "alu_param" ||
        name.starts_with("neg_")) {
      return false;
    }
    // llc's own dumps use these outside their operand's class.
    const bool is_alu_only = name.starts_with("addr") || value.reg == special().predicate ||
                             previous_slot(value.reg) >= 0 || literal_slot(value.reg) >= 0;
    const ClassInfo& reg_class = description.classes[info.classes[0]];
    return reg_class.contains(value.reg.id) || (is_alu_only && reg_class.name == "r600_reg32");
  }

  const llvm::MCExpr* address_of(const Instr& instr, const Operand& global) const {
    const llvm::MCExpr* symbol = writer_.symbol_reference(function_.text(global.name), 0, instr.source);
    if (global.value == 0) return symbol;
    llvm::MCContext& context = machine_.context();
    return llvm::MCBinaryExpr::createAdd(symbol, llvm::MCConstantExpr::create(global.value, context),
                                         context);
  }

  const Function& function_;
  mc::Machine& machine_;
  mc::CodeWriter& writer_;
  int64_t words_ = 0;
};

class R600Encoder final : public Encoder {
 public:
  std::string encode(const Module& module, std::span<const Function* const> functions, CodeFormat format,
                     std::vector<Diagnostic>& warnings) const override {
    const std::string_view cpu = cpu_of(functions.empty() ? module.subtarget() : functions[0]->subtarget());
    mc::Machine machine("r600--", cpu);
    mc::CodeWriter writer(machine, module, format);
    auto local_bytes =
        local_memory_by_function(module.file(), format == CodeFormat::kObject ? module.ir() : "");
    std::vector<Diagnostic> errors;
    for (const Function* function : functions) {
      writer.begin_function(*function, machine.subtarget(cpu_of(function->subtarget()), ""),
                            kFunctionAlignment);
      try {
        FunctionEncoder(*function, machine, writer).run();
      } catch (const InputError& error) {
        errors.insert(errors.end(), error.diagnostics().begin(), error.diagnostics().end());
        if (errors.size() >= kMostErrors) break;
        continue;
      }
      writer.end_function();
      writer.append_to_section(".AMDGPU.config",
                               program_resources(*function, local_bytes[std::string(function->name())]));
    }
    if (!errors.empty()) throw InputError(std::move(errors));
    return writer.finish({.flags = mc::elf_processor(cpu)}, warnings);
  }

 private:
  // MC's name for the first CPU that it may be.
  static std::string_view cpu_of(const Subtarget& subtarget) {
    return subtarget.description().cpus[std::countr_zero(subtarget.cpus)].name.view();
  }
};

}  // namespace

const Encoder& encoder() {
  static const R600Encoder instance;
  return instance;
}

}  // namespace remir::r600
