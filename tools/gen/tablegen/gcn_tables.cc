#include "tools/gen/tablegen/gcn_tables.h"

#include <llvm/CodeGen/TargetOpcodes.h>

#include <cstdint>
#include <string>

#include "targets/gcn/mc/llvm_amdgpu.h"

namespace remir {
namespace {

namespace amdgpu = llvm::AMDGPU;

bool exists(int opcode) { return opcode >= 0 && opcode != UINT16_MAX; }
int either(int first, int second) { return exists(first) ? first : second; }

void read_operand_names(uint16_t id, describe::OpcodeModel& opcode) {
  const amdgpu::OpName none = amdgpu::getOperandIdxName(llvm::TargetOpcode::COPY, 0);
  for (size_t index = 0; index < opcode.operands.size(); ++index) {
    const auto name = amdgpu::getOperandIdxName(id, static_cast<int16_t>(index));
    if (name != none) opcode.operands[index].mc_name = static_cast<int16_t>(name);
  }
}

void read_relations(uint16_t id, describe::TargetModel& model) {
  const auto relate = [&](const std::string& relation, int other) {
    auto& pairs = model.relations[relation];
    if (exists(other) && other != id) pairs[id] = other;
  };
  const int short_form = either(amdgpu::getVOPe32(id), id);
  relate("e32", short_form);
  relate("e64", amdgpu::getVOPe64(id));
  relate("sdwa", either(amdgpu::getSDWAOp(id), amdgpu::getSDWAOp(short_form)));
  relate("dpp", either(amdgpu::getDPPOp32(id), amdgpu::getDPPOp32(short_form)));
  relate("dpp64", amdgpu::getDPPOp64(either(amdgpu::getVOPe64(id), id)));
  relate("scratch_without_saddr",
         either(amdgpu::getFlatScratchInstSTfromSS(id), amdgpu::getFlatScratchInstSVfromSVS(id)));
  relate("scratch_by_vaddr", amdgpu::getFlatScratchInstSVfromSS(id));
  relate("scratch_by_saddr", amdgpu::getFlatScratchInstSSfromSV(id));
  const amdgpu::True16D16Info* halves = amdgpu::getT16D16Helper(id);
  relate("low_half", halves != nullptr ? halves->low : -1);
  relate("high_half", halves != nullptr ? halves->high : -1);
  if (model.opcodes[id].is_commutable)
    model.relations["commuted"][id] =
        either(amdgpu::getCommuteRev(id), either(amdgpu::getCommuteOrig(id), id));
}

}  // namespace

void read_gcn_tables(describe::TargetModel& model) {
  for (size_t id = 0; id < model.opcodes.size(); ++id) {
    read_operand_names(id, model.opcodes[id]);
    read_relations(id, model);
  }
}

}  // namespace remir
