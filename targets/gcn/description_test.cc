#include <doctest/doctest.h>

#include <string_view>

#include "targets/gcn/gcn.h"
#include "targets/gcn/tables.h"

namespace remir::gcn {
namespace {

const Description& gcn = description();

const OpcodeInfo& opcode(std::string_view name) { return *gcn.find_opcode(name); }
const OperandInfo& operand(std::string_view of, std::string_view name) {
  return opcode(of).operands[opcode(of).operand_index(name)];
}
std::string_view word(std::string_view of, std::string_view name) {
  return find_attribute(opcode(of).attributes, name)->word.view();
}
bool on(CpuMask cpus, std::string_view cpu) { return (cpus >> gcn.find_cpu(cpu) & 1) != 0; }
PhysRegId reg(std::string_view name) { return gcn.find_register(name).value_or(0); }
SubRegId subreg(std::string_view name) { return gcn.find_subreg(name).value_or(0); }

TEST_CASE("an opcode or a flag exists where it is encoded") {
  CHECK(on(opcode("BUFFER_LOAD_DWORD_ADDR64").cpus, "bonaire"));
  CHECK_FALSE(on(opcode("BUFFER_LOAD_DWORD_ADDR64").cpus, "fiji"));
  CHECK_FALSE(on(opcode("V_ADD_U32_e32").cpus, "fiji"));
  CHECK(on(opcode("V_MAD_MIX_F32").cpus, "gfx900"));
  CHECK_FALSE(on(opcode("V_MAD_MIX_F32").cpus, "gfx906"));
  CHECK_FALSE(on(opcode("V_MAC_F32_e32").cpus, "gfx1030"));
  CHECK_FALSE(on(operand("V_DIV_SCALE_F32_e64", "clamp").settable, "tahiti"));
  CHECK(on(operand("V_DIV_SCALE_F32_e64", "clamp").settable, "gfx900"));
  CHECK_FALSE(on(opcode("BUFFER_STORE_DWORDX3_OFFEN").cpus, "tahiti"));
  CHECK_FALSE(on(opcode("SCRATCH_LOAD_DWORD_ST").cpus, "gfx1010"));
  CHECK_FALSE(on(opcode("V_INTERP_P1_F32").cpus, "kabini"));
  CHECK((opcode("V_RCP_F64_dpp").cpus >> gcn.find_cpu("gfx900") & 1) == 0);
  CHECK((opcode("V_RCP_F64_dpp").cpus >> gcn.find_cpu("gfx90a") & 1) == 1);
}

TEST_CASE("operands") {
  CHECK(operand("V_ADD_F32_e64", "src1").abs.operand == 3);
  CHECK(operand("V_ADD_F32_e64", "src1_modifiers").owner == 4);
  CHECK(operand("V_PK_ADD_F16", "src0_modifiers").neutral == 8);
  CHECK_FALSE(operand("V_PK_ADD_F16", "src0").abs.exists());
  CHECK_FALSE(operand("V_DIV_SCALE_F32_e64", "src0").abs.exists());
  CHECK_FALSE(operand("V_LDEXP_F32_e64", "src1").neg.exists());
  CHECK(operand("V_MAC_F32_e32", "src2").tied_to == 0);
  CHECK(operand("V_MUL_F16_e32", "src1").type.bits() == 16);
  CHECK(operand("V_ADD_CO_U32_e64", "sdst").type.kind == ValueType::kLaneMask);
  CHECK(operand("V_CNDMASK_B32_e64", "src2").classes[1] == gcn.find_class("lane_mask", 1));
}

TEST_CASE("a clamp's kind is that of the result") {
  CHECK(word("V_CVT_F32_F16_e64", "clamp_kind") == "f32");
  CHECK(word("V_CVT_F16_F32_e64", "clamp_kind") == "f16");
  CHECK(word("V_CVT_PKRTZ_F16_F32_e64", "clamp_kind") == "v2f16");
  CHECK(word("V_ADD_U32_e64", "clamp_kind") == "int");
  CHECK(word("V_CVT_I32_F32_e64", "clamp_kind") == "none");
  CHECK(word("V_CMP_LT_F32_e64", "clamp_kind") == "none");
}

TEST_CASE("commuting twice gives the same opcode") {
  CHECK(gcn.opcodes[opcode("V_SUB_F32_e64").commuted].name.view() == "V_SUBREV_F32_e64");
  CHECK(gcn.opcodes[opcode("V_CMP_NGE_F64_e32").commuted].name.view() == "V_CMP_NLE_F64_e32");
  CHECK(opcode("V_MAX_LEGACY_F32_e64").commutes[0] == -1);
  for (const OpcodeInfo& each : gcn.opcodes) {
    if (each.commutes[0] >= 0) REQUIRE(gcn.opcodes[each.commuted].commuted == each.id);
  }
}

TEST_CASE("registers and classes") {
  CHECK(gcn.overlap(reg("sgpr2_sgpr3"), reg("sgpr3")));
  CHECK_FALSE(gcn.overlap(reg("sgpr2_sgpr3"), reg("sgpr4")));
  CHECK(gcn.covers(reg("vcc"), reg("vcc_lo")));
  CHECK_FALSE(gcn.covers(reg("vcc_lo"), reg("vcc")));
  CHECK(gcn.registers[reg("exec_lo")].is_reserved);
  CHECK(gcn.part_of(reg("vgpr4_vgpr5_vgpr6"), subreg("sub1_sub2")) == reg("vgpr5_vgpr6"));
  CHECK(gcn.compose(subreg("sub2_sub3"), subreg("sub1")) == subreg("sub3"));
  CHECK(gcn.compose(subreg("sub1"), subreg("hi16")) == subreg("sub1_hi16"));
  CHECK_FALSE(gcn.compose(subreg("sub1"), subreg("sub1")).has_value());
  // LLVM declares runs of 2 to 6, 8 and 16 lanes, and names the others after their halves.
  CHECK(subreg("sub26_sub27_sub28_sub29_sub30_sub31") != 0);
  CHECK(subreg("sub0_sub1_sub2_sub3_sub4_sub5_sub6") == 0);
  CHECK(gcn.subregs[subreg("lo16_hi16_sub1_lo16_sub1_hi16_sub2_lo16_sub2_hi16_sub3_lo16_sub3_hi16_sub4_lo16_"
                           "sub4_hi16_sub5_lo16_sub5_hi16_sub6_lo16_sub6_hi16")]
            .bits == 224);
  CHECK(gcn.class_of_part(gcn.find_class("sgpr_128"), subreg("sub1")) == gcn.find_class("sgpr_32"));
  CHECK(gcn.class_of_part(gcn.find_class("vreg_64"), subreg("sub2")) == kNoClass);
  CHECK(gcn.common_subclass(gcn.find_class("vs_32"), gcn.find_class("av_32")) == gcn.find_class("vgpr_32"));
  CHECK(gcn.common_subclass(gcn.find_class("sreg_32"), gcn.find_class("vgpr_32")) == kNoClass);
}

TEST_CASE("several CPUs have what they agree on") {
  const Subtarget both{.target = &target(),
                       .cpus = CpuMask{1} << gcn.find_cpu("fiji") | CpuMask{1} << gcn.find_cpu("gfx900")};
  CHECK(both.has("has_16_bit"));
  CHECK_FALSE(both.has("has_packed"));
  CHECK(both.attribute("generation") == nullptr);
  CHECK(both.attribute("wave_size")->number == 64);
}

}  // namespace
}  // namespace remir::gcn
