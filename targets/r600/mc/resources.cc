#include "targets/r600/mc/resources.h"

#include <algorithm>
#include <unordered_set>

#include "targets/mc/ir_data.h"
#include "targets/r600/frame.h"
#include "targets/r600/layout.h"
#include "targets/r600/registers.h"

namespace remir::r600 {
namespace {

constexpr uint64_t kLocalAddressSpace = 3;
constexpr uint32_t kComputeResources = 0x288d4;
constexpr uint32_t kShaderControl = 0x2880c;
constexpr uint32_t kLocalAllocation = 0x288e8;
constexpr uint32_t kKillEnable = 1U << 6;

uint32_t resources_register(std::string_view calling_convention) {
  if (calling_convention == "amdgpu_ps") return 0x28844;
  if (calling_convention == "amdgpu_vs") return 0x28860;
  if (calling_convention == "amdgpu_gs") return 0x28878;
  return kComputeResources;
}

uint32_t gpr_count(const Function& function) {
  int count = function.stack().empty() ? 1 : indirect_end(function);
  for (const Instr* instr = function.blocks()[0]->first; instr != nullptr; instr = instr->next) {
    for (const Operand& operand : instr->operands) {
      if (!operand.is_physical() || operand.reg.id >= function.description().registers.size()) continue;
      const int index = function.description().registers[operand.reg.id].encoding & 0x1ff;
      if (index < kGprCount) count = std::max(count, index + 1);
    }
  }
  return count;
}

// A loop takes an entry of the control-flow stack and a push a quarter of one. All but Cayman need a quarter
// more once anything is pushed, and Northern Islands another inside a loop, which is counted for all.
uint32_t stack_entries(const Function& function) {
  const bool needs_spare = function.subtarget().has("has_trans_slot");
  int64_t loops = 0;
  int64_t pushes = 0;
  int64_t most = function.calling_convention() == "amdgpu_vs" ? 1 : 0;
  for (const Instr* instr = function.blocks()[0]->first; instr != nullptr; instr = instr->next) {
    const std::string_view opcode = instr->opcode;
    if (opcode == "WHILE_LOOP_EG") ++loops;
    if (opcode == "END_LOOP_EG") --loops;
    if (opcode == "CF_ALU_PUSH_BEFORE" || opcode == "CF_PUSH_EG") ++pushes;
    if (opcode == "CF_ALU_POP_AFTER") --pushes;
    if (opcode == "POP_EG") pushes -= operand_named(*instr, "POP_COUNT").value;
    const int spare = needs_spare && pushes > 0 ? (loops > 0 ? 2 : 1) : 0;
    most = std::max(most, loops + (pushes + spare + 3) / 4);
  }
  return std::min<int64_t>(most, 0xff);
}

bool kills_pixels(const Function& function) {
  const Instr* instr = function.blocks()[0]->first;
  while (instr != nullptr && instr->opcode != "KILLGT") instr = instr->next;
  return instr != nullptr;
}

// The `@name` that starts at `at`.
std::string_view global_at(std::string_view ir, size_t at) {
  const bool is_quoted = ir.substr(at).starts_with("@\"");
  const size_t end = is_quoted ? ir.find('"', at + 2) : ir.find_first_of(" ,()\r\n", at);
  return ir.substr(at, end == std::string_view::npos ? end : end + is_quoted - at);
}

}  // namespace

std::unordered_map<std::string, uint64_t> local_memory_by_function(const SourceFile& file,
                                                                   std::string_view ir) {
  const mc::IrSymbols symbols(ir);
  mc::IrTypes types(file, symbols, true);
  std::unordered_map<std::string, uint64_t> bytes;
  std::unordered_set<const mc::IrSymbol*> counted;
  uint64_t* total = nullptr;
  for (size_t at = ir.find('@'); at != std::string_view::npos; at = ir.find('@', at + 1)) {
    const mc::IrSymbol* symbol = symbols.find(mc::global_name(global_at(ir, at)));
    if (symbol == nullptr) continue;
    if (symbol->is_function && symbol->is_defined) {
      // There are no calls, so a defined function is named only where it starts.
      total = &bytes[mc::is_unnamed(symbol->key) ? "" : symbol->name];
      counted.clear();
    } else if (total != nullptr && symbol->address_space == kLocalAddressSpace &&
               counted.insert(symbol).second) {
      const mc::IrData data = mc::read_variable_data(*symbol, types);
      const uint64_t alignment = data.given_alignment != 0 ? data.given_alignment : data.type->alignment;
      *total = (*total + alignment - 1) / alignment * alignment + data.type->size;
    }
  }
  return bytes;
}

std::string program_resources(const Function& function, uint64_t local_bytes) {
  std::string bytes;
  const auto set = [&](uint32_t reg, uint32_t value) {
    const uint64_t pair = uint64_t{value} << 32 | reg;
    for (int shift = 0; shift < 64; shift += 8) bytes.push_back(static_cast<char>(pair >> shift));
  };
  const uint32_t resources = resources_register(function.calling_convention());
  set(resources, gpr_count(function) | stack_entries(function) << 8);
  set(kShaderControl, kills_pixels(function) ? kKillEnable : 0);
  if (resources == kComputeResources) set(kLocalAllocation, (local_bytes + 3) / 4);
  return bytes;
}

}  // namespace remir::r600
