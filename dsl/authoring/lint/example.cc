#include "dsl/authoring/lint/example.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>

#include "engine/match/operands.h"
#include "engine/safety/legality.h"

namespace remir::lint {
namespace {

using Terms = std::vector<const Term*>;

constexpr size_t kMostOperands = 80;
constexpr int kMostDrawnClasses = 12;

// What the conditions ask of one operand, which several terms may read.
struct Wish {
  Terms reads, producers;
  std::optional<Value> exact;
  bool is_constant = false, is_in_place = false;
  std::string_view class_or_bank, type, physical;
  int modifiers = -1;  // any
  const Term* equal = nullptr;
};

std::string_view word_of(const Term* term) {
  return term->is_constant() && term->expr->constant.kind() == Value::kWord ? term->expr->constant.as_word()
                                                                            : "";
}

// The opcodes of `is_opcode(i, A) || is_opcode(i, B)`; returns i, or null for another condition.
const Term* listed_opcodes(const Term* term, std::vector<std::string_view>& names) {
  for (; term->expr->kind == Expr::kOr; term = term->arguments[0]) {
    if (term->arguments[1]->calls(BuiltinId::is_opcode))
      names.push_back(word_of(term->arguments[1]->arguments[1]));
  }
  if (!term->calls(BuiltinId::is_opcode)) return nullptr;
  names.push_back(word_of(term->arguments[1]));
  return term->arguments[0];
}

// The instruction or operand that a condition may be about; null if there is none.
const Term* subject_of(const Term* term) {
  std::vector<std::string_view> names;
  if (const Term* instr = listed_opcodes(term, names)) return instr;
  if (term->arguments.empty()) return nullptr;
  const Term* first = term->arguments[0];
  return first->calls(BuiltinId::type) ? first->arguments[0] : first;
}

// The allocatable classes inside `outer`, and in `bank` if one is named; the largest first.
const std::vector<ClassId>& classes_within(const Description& description, ClassId outer,
                                           std::string_view bank) {
  thread_local std::map<std::tuple<const Description*, ClassId, std::string>, std::vector<ClassId>> known;
  const auto [found, is_new] = known.try_emplace({&description, outer, std::string(bank)});
  std::vector<ClassId>& classes = found->second;
  if (!is_new) return classes;
  for (size_t id = 0; id < description.classes.size(); ++id) {
    const ClassInfo& each = description.classes[id];
    const bool fits = outer == kNoClass ? each.bits == 32 : description.classes[outer].contains_class(id);
    if (each.is_allocatable && fits && (bank.empty() || each.bank == bank)) classes.push_back(id);
  }
  std::ranges::sort(classes, {},
                    [&](ClassId id) { return std::pair(~description.classes[id].members.size(), id); });
  return classes;
}

class ExampleBuilder {
 public:
  ExampleBuilder(Function& function, const Path& path, std::span<const Value> numbers,
                 std::minstd_rand& random)
      : function_(function),
        description_(function.description()),
        path_(path),
        numbers_(numbers),
        random_(random),
        rewriter_(function, run_) {
    for (size_t index = 0; index < path.size(); ++index) {
      if (const Term* subject = subject_of(path[index].term)) by_subject_.emplace(subject, index);
    }
    bank_ =
        description_.banks.empty() ? "_" : description_.banks[random_() % description_.banks.size()].view();
  }

  Instr* build() {
    // The first condition is about the root.
    const Term* first = path_.empty() ? nullptr : path_[0].term;
    while (first != nullptr && !first->arguments.empty()) first = first->arguments[0];
    Instr* root = first != nullptr && first->calls(BuiltinId::root) ? add_matched({first}, {}, 0) : nullptr;
    std::vector<Instr*> roots{root};
    for (const auto& condition : path_) {
      if (!condition.term->calls(BuiltinId::peer) || roots.back() == nullptr) continue;
      before_ = roots.back();
      roots.push_back(add_matched({condition.term}, {}, 0));
    }
    if (roots.back() == nullptr || !is_legal_) return nullptr;
    before_ = nullptr;
    for (const Instr* each : roots) {
      for (const Operand& result : each->operands.first(each->results))
        add_plain("FAKE_USE", {Operand::use(result.reg)});
    }
    return root;
  }

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }
  int mode() const { return function_.subtarget().mode; }

  // The conditions on any of these, in the path's order.
  Terms conditions_on(const Terms& subjects) const {
    std::set<size_t> indices;
    for (const Term* subject : subjects) {
      for (auto [at, end] = by_subject_.equal_range(subject); at != end; ++at) indices.insert(at->second);
    }
    Terms conditions;
    for (const size_t index : indices) conditions.push_back(path_[index].term);
    return conditions;
  }

  Instr& add(const OpcodeInfo& opcode, std::vector<Operand> operands, uint32_t flags = 0) {
    for (const PhysRegId reg : opcode.implicit_defs)
      operands.push_back({.kind = Operand::kRegister,
                          .flags = Operand::kDef | Operand::kImplicit | Operand::kDead,
                          .reg = {reg}});
    for (const PhysRegId reg : opcode.implicit_uses)
      operands.push_back({.kind = Operand::kRegister, .flags = Operand::kImplicit, .reg = {reg}});
    if (opcode.is(kMayRaiseFpException)) flags |= kNoFpException;
    Instr& instr = function_.make({.info = &opcode, .opcode = opcode.name.view(), .flags = flags}, operands);
    function_.insert(instr, *function_.blocks()[0], before_);
    return instr;
  }

  void add_plain(std::string_view opcode, std::vector<Operand> operands) {
    add(*description_.find_opcode(opcode), std::move(operands));
  }

  const OpcodeInfo* choose_opcode(const Terms& instr) {
    std::optional<std::vector<std::string_view>> common;
    std::vector<std::string_view> keys;
    for (const Term* condition : conditions_on(instr)) {
      if (condition->reads_operand()) keys.push_back(word_of(condition->arguments[1]));
      std::vector<std::string_view> names;
      if (listed_opcodes(condition, names) == nullptr) continue;
      if (common)
        std::erase_if(names, [&](std::string_view name) { return std::ranges::count(*common, name) == 0; });
      common = std::move(names);
    }
    if (common && common->empty()) return nullptr;
    constexpr int kDraws = 4000;
    for (int draw = 0; draw < (common ? 8 : kDraws); ++draw) {
      const OpcodeInfo* opcode = common ? description_.find_opcode((*common)[random_() % common->size()])
                                        : &description_.opcodes[random_() % description_.opcodes.size()];
      if (opcode == nullptr || !function_.subtarget().on_all(opcode->cpus)) continue;
      const auto lacks = [&](std::string_view key) { return !key.empty() && opcode->operand_index(key) < 0; };
      if (common || (opcode->is(kNamedOperands) && !opcode->is(kGeneric | kVariadic | kTerminator) &&
                     opcode->results != 0 && std::ranges::none_of(keys, lacks)))
        return opcode;
    }
    return nullptr;
  }

  int index_of(const OpcodeInfo& opcode, const Term* key) {
    if (!word_of(key).empty()) return opcode.operand_index(word_of(key));
    if (key->is_constant())
      return static_cast<int>(std::min<uint64_t>(key->expr->constant.low(), kMostOperands));
    if (key->expr->kind == Expr::kPrimitive && key->arguments.size() == 2 &&
        key->arguments[0]->calls(BuiltinId::result_count))
      return opcode.results + index_of(opcode, key->arguments[1]);
    const auto source = std::ranges::find(opcode.operands, OperandKind::kSource, &OperandInfo::kind);
    return key->calls(BuiltinId::pick_operand) && source != opcode.operands.end()
               ? static_cast<int>(source - opcode.operands.begin())
               : -1;
  }

  static void learn(const Term& term, Wish& wish) {
    const Term* other = term.arguments.back();
    if (term.arguments[0]->calls(BuiltinId::type)) {
      if (!word_of(other).empty()) wish.type = word_of(other);
      return;
    }
    if (term.calls(BuiltinId::producer)) wish.producers.push_back(&term);
    if (term.calls(BuiltinId::constant) || term.calls(BuiltinId::immediate) ||
        term.calls(BuiltinId::is_constant))
      wish.is_constant = true;
    if (term.calls(BuiltinId::immediate)) wish.is_in_place = true;
    if (term.calls(BuiltinId::has_type)) wish.type = word_of(other);
    if (term.calls(BuiltinId::is_in)) wish.class_or_bank = word_of(other);
    if (term.calls(BuiltinId::is_register) && other->calls(BuiltinId::physical))
      wish.physical = word_of(other->arguments[0]);
    if ((term.calls(BuiltinId::is_constant) || term.calls(BuiltinId::same)) && other->is_constant())
      wish.exact = other->expr->constant;
    if (term.calls(BuiltinId::same) && !other->is_constant()) wish.equal = other;
  }

  std::vector<Wish> wishes_of(const Terms& instr, const OpcodeInfo& opcode) {
    std::vector<Wish> wishes(opcode.operands.size());
    for (const Term* condition : conditions_on(instr)) {
      const Term& term = *condition;
      if (!term.reads_operand() && !term.calls(BuiltinId::result)) continue;
      const int index = index_of(opcode, term.arguments[1]);
      if (index >= static_cast<int>(wishes.size()) && opcode.is(kVariadic)) wishes.resize(index + 1);
      if (index < 0 || index >= static_cast<int>(wishes.size())) continue;
      wishes[index].reads.push_back(&term);
      if (term.calls(BuiltinId::source))
        wishes[index].modifiers = static_cast<int>(term.arguments[2]->expr->constant.low());
    }
    for (Wish& wish : wishes) {
      for (const Term* condition : conditions_on(wish.reads)) learn(*condition, wish);
    }
    return wishes;
  }

  Reg new_register(const OpcodeInfo& opcode, const OperandInfo& info, const Wish& wish) {
    const ClassId asked = description_.find_class(wish.class_or_bank, mode());
    if (opcode.is(kGeneric)) {
      const std::string_view bank =
          wish.class_or_bank.empty() || asked != kNoClass ? bank_ : wish.class_or_bank;
      if (!wish.type.empty() && info.type_index == 0) type_ = wish.type;
      return function_.new_register({.name = function_.intern(bank),
                                     .type = function_.type_named(wish.type.empty() ? type_ : wish.type)});
    }
    const std::vector<ClassId>& classes =
        asked != kNoClass ? classes_within(description_, asked, "")
                          : classes_within(description_, info.classes[mode()], wish.class_or_bank);
    is_legal_ &= !classes.empty();
    if (classes.empty()) return {};
    // If each of many registers had a class drawn for it, hardly any example would be legal.
    const bool is_drawn = ++registers_ <= kMostDrawnClasses && one_in(4);
    return function_.new_register(
        function_.kind_of_class(classes[is_drawn ? random_() % classes.size() : 0]));
  }

  int64_t number_for(const Wish& wish, unsigned bits) {
    Value value = wish.exact.value_or(numbers_[random_() % numbers_.size()]);
    if (value.kind() == Value::kFloat)
      value = Value::bits(bits, ops::to_float(value, Value::integer(bits)).raw());
    return static_cast<int64_t>(value.as_signed());
  }

  Operand field_for(const OpcodeInfo& opcode, const OperandInfo& info, const Wish& wish) {
    if (wish.exact && wish.exact->kind() == Value::kWord) {
      const std::string_view word = wish.exact->as_word();
      for (const EnumValue& each : info.values) {
        if (each.name == word) return Operand::immediate(each.value);
      }
      const bool is_float = opcode.name == "G_FCMP";
      return {.kind = word.starts_with("llvm.") ? Operand::kIntrinsic
                      : is_float                ? Operand::kFloatPredicate
                                                : Operand::kIntPredicate,
              .name = function_.intern(word)};
    }
    const bool stays_neutral =
        info.has_neutral &&
        (wish.reads.empty() ? info.owner >= 0 || !one_in(3 * opcode.operands.size()) : one_in(2));
    if (!wish.exact && stays_neutral) return Operand::immediate(info.neutral);
    if (!wish.exact && info.kind == OperandKind::kEnum)
      return Operand::immediate(info.values[random_() % info.values.size()].value);
    return Operand::immediate(!wish.exact && info.kind == OperandKind::kFlag ? 1 : number_for(wish, 32));
  }

  void define_constant(Reg reg, int64_t number) {
    const RegisterKind kind = function_.kind(reg);
    if (kind.type.text != 0)
      return add_plain("G_CONSTANT", {Operand::def(reg),
                                      {.kind = Operand::kTypedInteger,
                                       .bits = static_cast<uint16_t>(kind.type.bits()),
                                       .value = number}});
    const OpcodeInfo* move = rewriter_.hooks.move_into(function_.subtarget(), kind.reg_class);
    is_legal_ &= move != nullptr;
    if (move == nullptr) return;
    std::vector<Wish> wishes(move->operands.size());
    for (size_t index = move->results; index < wishes.size(); ++index) {
      if (!move->operands[index].has_neutral && !move->operands[index].is_part_of_value)
        wishes[index] = {
            .exact = Value::integer(number), .is_constant = true, .is_in_place = true, .modifiers = 0};
    }
    add_wished(*move, wishes, reg, 0, 0);
  }

  Operand value_for(const OpcodeInfo& opcode, const OperandInfo& info, const Wish& wish) {
    if (const auto found = values_.find(wish.equal); found != values_.end()) return found->second;
    if (!wish.physical.empty()) return Operand::use({description_.find_register(wish.physical).value_or(0)});
    if (wish.reads.empty() && info.has_neutral) return Operand::use({info.neutral_register});
    const bool is_constant = wish.producers.empty() && (wish.is_constant || one_in(12));
    const unsigned bits = info.type.element_bits == 0 ? 32 : info.type.element_bits;
    if (is_constant && (wish.is_in_place || (info.kind == OperandKind::kSource && one_in(2))))
      return Operand::immediate(number_for(wish, bits));
    const Reg reg = new_register(opcode, info, wish);
    if (!reg.is_virtual()) return Operand::use(reg);
    if (!wish.producers.empty()) {
      is_legal_ &=
          add_matched(wish.producers, reg,
                      static_cast<int>(wish.producers[0]->arguments[1]->expr->constant.low())) != nullptr;
    } else if (is_constant) {
      define_constant(reg, number_for(wish, opcode.is(kGeneric) ? function_.kind(reg).type.bits() : bits));
    } else {
      add_plain("IMPLICIT_DEF", {Operand::def(reg)});
    }
    return Operand::use(reg);
  }

  void set_source(const OpcodeInfo& opcode, std::vector<Operand>& operands, size_t index, const Wish& wish) {
    const OperandInfo& info = opcode.operands[index];
    const unsigned modifiers = wish.modifiers >= 0 ? wish.modifiers : one_in(4) ? random_() % 4 : 0;
    if ((modifiers & 1) != 0 && info.neg.exists()) operands[info.neg.operand].value |= info.neg.mask;
    if ((modifiers & 2) != 0 && info.abs.exists()) operands[info.abs.operand].value |= info.abs.mask;
    is_legal_ &=
        !rewriter_.hooks.write_source(opcode, operands, static_cast<int>(index), Operand(operands[index]));
  }

  Instr& add_wished(const OpcodeInfo& opcode, const std::vector<Wish>& wishes, Reg result, int result_index,
                    uint32_t flags) {
    static const OperandInfo kUnnamed{{.kind = OperandKind::kAny}};
    std::vector<Operand> operands;
    for (const Wish& wish : wishes) {
      const size_t index = operands.size();
      const OperandInfo& info = index < opcode.operands.size() ? opcode.operands[index] : kUnnamed;
      const bool holds_value =
          info.kind == OperandKind::kRegister || info.kind == OperandKind::kSource ||
          (info.kind == OperandKind::kAny && (wish.reads.empty() || !wish.reads[0]->calls(BuiltinId::field)));
      if (index < opcode.results) {
        operands.push_back(Operand::def(result.is_virtual() && static_cast<int>(index) == result_index
                                            ? result
                                            : new_register(opcode, info, wish)));
      } else {
        operands.push_back(holds_value ? value_for(opcode, info, wish) : field_for(opcode, info, wish));
        for (const Term* read : wish.reads) values_.emplace(read, operands.back());
      }
    }
    for (size_t index = opcode.results; index < opcode.operands.size(); ++index) {
      if (opcode.operands[index].kind == OperandKind::kSource)
        set_source(opcode, operands, index, wishes[index]);
    }
    Instr& instr = add(opcode, std::move(operands), flags);
    is_legal_ = is_legal_ && (opcode.is(kGeneric) || !find_illegal(rewriter_, instr, {}, true));
    return instr;
  }

  // The instruction that all of `instr` stand for.
  Instr* add_matched(const Terms& instr, Reg result, int result_index) {
    const OpcodeInfo* opcode = is_legal_ && result_index >= 0 ? choose_opcode(instr) : nullptr;
    if (opcode == nullptr || opcode->is(kBranch | kPhi | kCall)) return nullptr;
    uint32_t flags = 0;
    for (const Term* condition : conditions_on(instr)) {
      if (condition->calls(BuiltinId::has_flags)) flags |= condition->arguments[1]->expr->constant.low();
      if (condition->calls(BuiltinId::has_flag)) flags |= instr_flag_named(word_of(condition->arguments[1]));
    }
    return &add_wished(*opcode, wishes_of(instr, *opcode), result, result_index, flags);
  }

  Function& function_;
  const Description& description_;
  const Path& path_;
  std::span<const Value> numbers_;
  std::minstd_rand& random_;
  PassRun run_;
  Rewriter rewriter_;
  std::string_view bank_;
  std::string_view type_ = "s32";
  std::unordered_multimap<const Term*, size_t> by_subject_;  // indices in the path
  std::map<const Term*, Operand> values_;
  Instr* before_ = nullptr;  // where new instructions go; null for the end
  int registers_ = 0;
  bool is_legal_ = true;
};

}  // namespace

std::vector<Value> numbers_to_try(const Path& path) {
  std::vector<int64_t> integers{0,  1,   2,    3,       4,  6,  8,         16,       31,
                                64, 255, 4096, 0x12345, -1, -2, INT32_MAX, INT32_MIN};
  std::vector<Value> numbers;
  for (const Term* term : all_terms(path)) {
    if (term->expr->kind == Expr::kHostCall && !term->calls(BuiltinId::is_constant)) continue;
    for (const Term* argument : term->arguments) {
      const Value& constant = argument->expr->constant;
      if (constant.kind() == Value::kFloat) numbers.insert(numbers.end(), 2, constant);
      if (constant.kind() != Value::kInt && constant.kind() != Value::kBits) continue;
      for (const int step : {-1, 0, 0, 1}) integers.push_back(static_cast<int64_t>(constant.low() + step));
    }
  }
  for (const int64_t integer : integers) numbers.push_back(Value::integer(integer));
  return numbers;
}

Instr* add_example(Function& function, const Path& path, std::span<const Value> numbers,
                   std::minstd_rand& random) {
  return ExampleBuilder(function, path, numbers, random).build();
}

}  // namespace remir::lint
