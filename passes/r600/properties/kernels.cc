#include "passes/r600/properties/kernels.h"

#include <fmt/core.h>

#include <initializer_list>
#include <random>
#include <string_view>
#include <vector>

namespace remir::r600 {
namespace {

class KernelWriter {
 public:
  KernelWriter(uint32_t seed, int most_cells) : random_(seed), cells_(1 + below(most_cells)) {
    text_ = fmt::format(
        "---\nname: kernel{}\ntracksRegLiveness: true\nstack:\n  - {{ id: 0, size: {}, alignment: 4 "
        "}}\nbody: |\n",
        seed, 4 * cells_);
  }

 protected:
  int below(size_t end) { return static_cast<int>(random_() % end); }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  void line(const std::string& text) { text_ += "    " + text + "\n"; }
  // Gives the new register.
  std::string define(std::string_view kind, const std::string& instr) {
    std::string name = fmt::format("%{}", registers_++);
    line(fmt::format("{}:{} = {}", name, kind, instr));
    return name;
  }

  std::mt19937 random_;
  int cells_;
  int registers_ = 0;
  std::string text_;
};

class CellKernel : KernelWriter {
 public:
  explicit CellKernel(uint32_t seed) : KernelWriter(seed, 7) {}

  std::string write() {
    const int blocks = 2 + below(7);
    for (int block = 0; block < blocks; ++block) {
      text_ += fmt::format("  bb.{}:\n", block);
      if (block == 0) line("LDS_WRITE $zero, 0, -1, $zero, 0, -1, 1, $pred_sel_off, 0");
      for (int cell = 0; block == 0 && cell < cells_; ++cell) {
        if (below(8) != 0) store(argument(), direct(cell));
      }
      for (int accesses = below(4); accesses > 0; --accesses) access();
      if (block + 1 < blocks) branch(block, blocks);
    }
    for (int cell = 0; cell < cells_; ++cell) publish(load(direct(cell)));
    line("RETURN");
    return text_;
  }

 private:
  std::string alu(std::string_view opcode, const std::string& first, const std::string& second) {
    return define("r600_reg32",
                  fmt::format("{} 0, 0, 1, 0, 0, 0, {}, 0, 0, 0, -1, {}, 0, 0, 0, -1, 1, $pred_sel_off, 0, 0",
                              opcode, first, second));
  }
  std::string number(int value) { return define("r600_reg32", fmt::format("MOV_IMM_I32 {}", value)); }
  std::string argument() { return define("r600_reg32", fmt::format("CONST_COPY {}", 2057 + below(12))); }
  static std::string direct(int cell) { return fmt::format("$indirect_base_addr, {}, 0", 2 + cell); }

  std::string place() {
    const int cell = below(cells_);
    if (below(2) == 0) return direct(cell);
    const std::string offset = alu("AND_INT", argument(), "$one_int");
    return fmt::format("{}, {}, 0", alu("MIN_UINT", offset, number(cells_ - 1 - cell)), 2 + cell);
  }

  std::string load(const std::string& from) { return define("r600_treg32_x", "R600_RegisterLoad " + from); }
  void store(const std::string& value, const std::string& to) {
    line(fmt::format("R600_RegisterStore {}, {}", value, to));
  }

  void publish(const std::string& value) {
    const std::string index = define("r600_treg32_x", fmt::format("MOV_IMM_I32 {}", registers_));
    line(fmt::format("RAT_WRITE_CACHELESS_32_eg {}, {}, 0", value, index));
  }

  void access() {
    const std::string value = below(2) == 0 ? load(place()) : "";
    if (!value.empty() && below(2) == 0) return publish(value);
    const std::string other = argument();
    const std::string stored = value.empty() ? other : alu("ADD_INT", value, other);
    store(stored, place());
  }

  // A branch back is taken only while a counter in local memory is small.
  void branch(int block, int blocks) {
    const int target = 1 + below(blocks - 1);
    if (target == block + 1) return;
    std::string condition = alu("AND_INT", argument(), "$one_int");
    if (target <= block) {
      const std::string count =
          define("r600_reg32", "LDS_ADD_RET $zero, 0, -1, $one_int, 0, -1, 1, $pred_sel_off, 0");
      condition = alu("SETGT_UINT", number(4), count);
    }
    line(fmt::format("BRANCH_COND_i32 %bb.{}, {}", target, condition));
    line(fmt::format("BRANCH %bb.{}", block + 1));
  }
};

class GenericKernel : KernelWriter {
 public:
  explicit GenericKernel(uint32_t seed) : KernelWriter(seed, 4) {}

  std::string write() {
    text_ += "  bb.0:\n";
    global_ = load("p1", 7, define("_(p7)", "G_CONSTANT i32 36"), 32);
    local_ = load("p3", 7, define("_(p7)", "G_CONSTANT i32 40"), 32);
    frame_ = define("_(p5)", "G_FRAME_INDEX %stack.0");
    for (int cell = 0; cell < cells_; ++cell) {
      values_.push_back(load("s32", 1, advanced(global_, 1, constant(4 * cell)), 32));
      store(values_.back(), 5, advanced(frame_, 5, constant(4 * cell)), 32);
    }
    values_.push_back(dword("G_INTRINSIC intrinsic(@llvm.r600.read.tidig.x)"));
    for (int steps = 4 + below(40); steps > 0; --steps) {
      const std::string result = step();
      values_.push_back(result);
      if (below(3) == 0 || steps == 1) store(result, 1, advanced(global_, 1, constant(4096 + 4 * steps)), 32);
    }
    line("RETURN");
    return text_;
  }

 private:
  std::string dword(const std::string& instr) { return define("_(s32)", instr); }
  std::string constant(int64_t value) { return dword(fmt::format("G_CONSTANT i32 {}", value)); }

  std::string value() {
    if (below(5) != 0) return values_[below(values_.size())];
    return constant(one_of<int64_t>({0, 1, -1, 7, 0x3f000000, 0x3f800000, 0x40490fdb, INT32_MIN}));
  }

  std::string apply(std::string_view opcode, int arity, std::string_view kind = "_(s32)") {
    std::string operands = value();
    for (int more = 1; more < arity; ++more) operands += ", " + value();
    return define(kind, fmt::format("{} {}", opcode, operands));
  }

  std::string masked(int mask) {
    const std::string bits = value();
    return dword(fmt::format("G_AND {}, {}", bits, constant(mask)));
  }

  std::string advanced(const std::string& pointer, int space, const std::string& offset) {
    return define(fmt::format("_(p{})", space), fmt::format("G_PTR_ADD {}, {}", pointer, offset));
  }

  std::string load(std::string_view type, int space, const std::string& pointer, int bits) {
    const char* opcode = bits == 32 ? "G_LOAD" : space >= 8 || below(2) == 0 ? "G_ZEXTLOAD" : "G_SEXTLOAD";
    return define(fmt::format("_({})", type),
                  fmt::format("{} {} :: (load (s{}), addrspace {})", opcode, pointer, bits, space));
  }

  void store(const std::string& stored, int space, const std::string& pointer, int bits) {
    line(fmt::format("G_STORE {}, {} :: (store (s{}), addrspace {})", stored, pointer, bits, space));
  }

  std::string pointer_into(int space, int bits) {
    const int size = space == 5 ? 4 * cells_ : 1024;
    const int step = bits / 8;
    std::string base = space == 1 ? global_ : space == 3 ? local_ : frame_;
    if (space >= 7)
      base = define(fmt::format("_(p{})", space), fmt::format("G_CONSTANT i32 {}", 512 * below(5)));
    const int mask = size >= 8 ? 8 - step : 4 - step;
    return advanced(base, space, below(2) == 0 ? masked(mask) : constant(step * below(size / step)));
  }

  std::string access() {
    const int space = one_of({1, 3, 5, 7, 8, 9});
    const int bits = space >= 8 ? 32 : one_of({8, 16, 32, 32});
    if (space < 7 && below(2) == 0) {
      const std::string stored = value();
      store(stored, space, pointer_into(space, bits), bits);
    }
    return load("s32", space, pointer_into(space, bits), bits);
  }

  std::string compare() {
    if (below(2) == 0) {
      const char* predicate = one_of({"eq", "ne", "sgt", "sge", "slt", "sle", "ugt", "uge", "ult", "ule"});
      return apply(fmt::format("G_ICMP intpred({}),", predicate), 2, "_(s1)");
    }
    const char* predicate = one_of(
        {"oeq", "une", "ogt", "oge", "olt", "ole", "ugt", "uge", "ult", "ule", "one", "ueq", "ord", "uno"});
    return apply(fmt::format("G_FCMP floatpred({}),", predicate), 2, "_(s1)");
  }

  std::string through_vector() {
    std::string vector = apply("G_BUILD_VECTOR", 4, "_(<4 x s32>)");
    const auto index = [&] { return below(2) == 0 ? constant(below(4)) : masked(3); };
    for (int inserts = below(3); inserts > 0; --inserts) {
      const std::string element = value();
      vector =
          define("_(<4 x s32>)", fmt::format("G_INSERT_VECTOR_ELT {}, {}, {}", vector, element, index()));
    }
    if (below(3) == 0) return dword(fmt::format("G_INTRINSIC intrinsic(@llvm.r600.dot4), {0}, {0}", vector));
    if (below(2) == 0) vector = define("_(<4 x s32>)", fmt::format("G_ADD {0}, {0}", vector));
    return dword(fmt::format("G_EXTRACT_VECTOR_ELT {}, {}", vector, index()));
  }

  std::string through_long() {
    const std::string merged = apply("G_MERGE_VALUES", 2, "_(s64)");
    const std::string extended = apply(one_of({"G_SEXT", "G_ZEXT"}), 1, "_(s64)");
    const std::string result =
        define("_(s64)", fmt::format("{} {}, {}", one_of({"G_ADD", "G_SUB", "G_XOR"}), merged, extended));
    const std::string halves = define("_(<2 x s32>)", "G_BITCAST " + result);
    return dword(fmt::format("G_EXTRACT_VECTOR_ELT {}, {}", halves, constant(below(2))));
  }

  // A second operand for which the operation is defined.
  std::string guarded() {
    const std::string first = value();
    if (below(2) == 0) {
      const char* opcode = one_of({"G_SHL", "G_LSHR", "G_ASHR"});
      return dword(fmt::format("{} {}, {}", opcode, first, masked(31)));
    }
    const std::string any = value();
    const std::string divisor = dword(fmt::format("G_UMAX {}, {}", any, constant(1)));
    return dword(fmt::format("{} {}, {}", one_of({"G_UDIV", "G_UREM", "G_SDIV", "G_SREM"}), first, divisor));
  }

  std::string step() {
    switch (below(12)) {
      case 0:
      case 1: return access();
      case 2: return apply("G_SELECT " + compare() + ",", 2);
      case 3: return dword(std::string(below(2) == 0 ? "G_ZEXT " : "G_SEXT ").append(compare()));
      case 4: return below(2) == 0 ? through_vector() : through_long();
      case 5: return guarded();
      case 6: {
        const std::string narrow = apply("G_TRUNC", 1, one_of({"_(s1)", "_(s8)", "_(s16)"}));
        return dword(fmt::format("{} {}", one_of({"G_SEXT", "G_ZEXT", "G_SITOFP", "G_UITOFP"}), narrow));
      }
      case 7:
        return apply(
            one_of({"G_FNEG", "G_FABS", "G_FFLOOR", "G_FCEIL", "G_FRINT", "G_FSQRT", "G_FSIN", "G_FCOS",
                    "G_FEXP2", "G_SITOFP", "G_UITOFP", "G_ABS", "G_CTPOP", "G_CTLZ", "G_CTTZ"}),
            1);
      case 8:
      case 9:
        return apply(
            one_of({"G_FADD", "G_FSUB", "G_FMUL", "G_FDIV", "G_FMINNUM", "G_FMAXNUM", "G_FCOPYSIGN"}), 2);
      default:
        return apply(one_of({"G_ADD", "G_SUB", "G_MUL", "G_AND", "G_OR", "G_XOR", "G_SMIN", "G_UMAX",
                             "G_SMULH", "G_UMULH", "G_ROTL", "G_ROTR"}),
                     2);
    }
  }

  std::string global_, local_, frame_;
  std::vector<std::string> values_;
};

}  // namespace

std::string kernel_with_cells(uint32_t seed) { return CellKernel(seed).write(); }

std::string generic_kernel(uint32_t seed) { return GenericKernel(seed).write(); }

}  // namespace remir::r600
