#include "tools/llvm/header_text.h"

#include <fmt/core.h>
#include <llvm/CodeGen/MIRYamlMapping.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>

namespace remir::plugin {
namespace {

// Printing the function itself would print its body, and number the whole module.
void write_ir(const llvm::MachineFunction& machine_function, llvm::raw_ostream& out) {
  const llvm::Function& function = machine_function.getFunction();
  const llvm::TargetMachine& machine = machine_function.getTarget();
  llvm::LLVMContext& context = function.getContext();
  const std::unique_ptr<llvm::Function> stub(
      llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context), false),
                             llvm::Function::ExternalLinkage, 0, name_of(function)));
  stub->setCallingConv(function.getCallingConv());
  std::string declaration;
  llvm::raw_string_ostream(declaration) << *stub;

  llvm::AttrBuilder attributes(context);
  attributes.addAttribute("target-cpu", machine.getTargetCPU());
  attributes.addAttribute("target-features", machine.getTargetFeatureString());
  attributes.merge(llvm::AttrBuilder(context, function.getAttributes().getFnAttrs()));
  out << "--- |\n  target datalayout = \"" << function.getParent()->getDataLayoutStr()
      << "\"\n  target triple = \"" << machine.getTargetTriple().str() << "\"\n  define "
      << llvm::StringRef(declaration).split("declare ").second.trim() << ' '
      << llvm::AttributeSet::get(context, attributes).getAsString() << " {\n  }\n...\n";
}

llvm::yaml::MachineFrameInfo frame_info_of(const llvm::MachineFrameInfo& frame) {
  llvm::yaml::MachineFrameInfo info;
  info.IsFrameAddressTaken = frame.isFrameAddressTaken();
  info.IsReturnAddressTaken = frame.isReturnAddressTaken();
  info.HasStackMap = frame.hasStackMap();
  info.HasPatchPoint = frame.hasPatchPoint();
  info.StackSize = frame.getStackSize();
  info.OffsetAdjustment = static_cast<int>(frame.getOffsetAdjustment());
  info.MaxAlignment = frame.getMaxAlign().value();
  info.AdjustsStack = frame.adjustsStack();
  info.HasCalls = frame.hasCalls();
  if (frame.isMaxCallFrameSizeComputed()) info.MaxCallFrameSize = frame.getMaxCallFrameSize();
  info.HasOpaqueSPAdjustment = frame.hasOpaqueSPAdjustment();
  info.HasVAStart = frame.hasVAStart();
  info.HasMustTailInVarArgFunc = frame.hasMustTailInVarArgFunc();
  info.HasTailCall = frame.hasTailCall();
  info.IsCalleeSavedInfoValid = frame.isCalleeSavedInfoValid();
  info.LocalFrameSize = frame.getLocalFrameSize();
  return info;
}

template <class Object>
Object stack_object_of(const llvm::MachineFrameInfo& frame, int index) {
  Object object;
  object.ID = index < 0 ? index - frame.getObjectIndexBegin() : index;
  object.Type = frame.isSpillSlotObjectIndex(index) ? Object::SpillSlot : Object::DefaultType;
  object.Offset = frame.getObjectOffset(index);
  object.Size = frame.getObjectSize(index);
  object.Alignment = frame.getObjectAlign(index);
  object.StackID = static_cast<llvm::TargetStackID::Value>(frame.getStackID(index));
  return object;
}

void add_stack(const llvm::MachineFrameInfo& frame, llvm::yaml::MachineFunction& yaml) {
  llvm::DenseMap<int, int64_t> local_offsets;
  for (int at = 0; at < frame.getLocalFrameObjectCount(); ++at)
    local_offsets.insert(frame.getLocalFrameObjectMap(at));
  for (int index = frame.getObjectIndexBegin(); index < frame.getObjectIndexEnd(); ++index) {
    if (frame.isDeadObjectIndex(index)) continue;
    if (index < 0) {
      auto& object = yaml.FixedStackObjects.emplace_back(
          stack_object_of<llvm::yaml::FixedMachineStackObject>(frame, index));
      object.IsImmutable = frame.isImmutableObjectIndex(index);
      object.IsAliased = frame.isAliasedObjectIndex(index);
      continue;
    }
    auto& object =
        yaml.StackObjects.emplace_back(stack_object_of<llvm::yaml::MachineStackObject>(frame, index));
    if (frame.isVariableSizedObjectIndex(index)) object.Type = llvm::yaml::MachineStackObject::VariableSized;
    if (local_offsets.contains(index)) object.LocalOffset = local_offsets[index];
  }
}

void add_registers(const llvm::MachineRegisterInfo& registers, llvm::yaml::MachineFunction& yaml) {
  const auto spelled = [&](llvm::Register reg) {
    std::string text;
    if (reg.isValid())
      llvm::raw_string_ostream(text) << llvm::printReg(reg, registers.getTargetRegisterInfo());
    return text;
  };
  yaml.TracksRegLiveness = registers.tracksLiveness();
  for (const auto& [physical, copy] : registers.liveins())
    yaml.LiveIns.push_back({spelled(physical), spelled(copy)});
  if (!registers.isUpdatedCSRsInitialized()) return;
  yaml.CalleeSavedRegisters.emplace();
  for (const llvm::MCPhysReg* reg = registers.getCalleeSavedRegs(); *reg != 0; ++reg)
    yaml.CalleeSavedRegisters->emplace_back(spelled(*reg));
}

}  // namespace

std::string name_of(const llvm::Function& function) {
  return function.hasName() ? function.getName().str() : "unnamed";
}

void write_header(const llvm::MachineFunction& function, llvm::raw_ostream& out) {
  write_ir(function, out);
  const std::string name = name_of(function.getFunction());
  const llvm::MachineFunctionProperties& properties = function.getProperties();
  llvm::yaml::MachineFunction yaml;
  yaml.Name = name;
  yaml.Alignment = function.getAlignment();
  yaml.Legalized = properties.hasLegalized();
  yaml.RegBankSelected = properties.hasRegBankSelected();
  yaml.Selected = properties.hasSelected();
  yaml.FailedISel = properties.hasFailedISel();
  yaml.NoPHIs = properties.hasNoPHIs();
  yaml.IsSSA = properties.hasIsSSA();
  yaml.NoVRegs = properties.hasNoVRegs();
  yaml.FrameInfo = frame_info_of(function.getFrameInfo());
  add_stack(function.getFrameInfo(), yaml);
  add_registers(function.getRegInfo(), yaml);
  yaml.MachineFuncInfo.reset(function.getTarget().convertFuncInfoToYAML(function));

  std::string document;
  llvm::raw_string_ostream stream(document);
  llvm::yaml::Output writer(stream);
  writer.setWriteDefaultValues(true);
  writer << yaml;
  out << llvm::StringRef(document).rsplit("\nbody:").first << '\n';
}

}  // namespace remir::plugin
