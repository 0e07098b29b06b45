#include "dsl/meaning/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "dsl/meaning/simplify.h"
#include "engine/mir/instr.h"

namespace remir {
namespace {

// An operand or a register is a constant handle, so that an `fn` can take one and an `if` can choose one.
constexpr uint64_t kRegisterHandle = 1U << 16;

Typed handle(uint64_t id) { return {{.constant = Value::handle(id)}, Type::kValue}; }
Typed integer(int64_t value) { return constant_expr(Value::integer(value)); }

Type type_of_view(Port::View view) {
  switch (view) {
    case Port::kWord: return Type::kWord;
    case Port::kLaneBit:
    case Port::kIsRegister:
    case Port::kFlag:
    case Port::kMode:
    case Port::kExploring: return Type::kBool;
    default: return Type::kNumber;
  }
}

Value constant(const Place& place, const Typed& typed, Value::Kind kind, std::string_view what) {
  if (typed.expr.kind != Expr::kConstant || typed.expr.constant.kind() != kind) {
    place.fail(fmt::format("expected {} that does not depend on the values of registers", what));
  }
  return typed.expr.constant;
}

std::string_view word(const Place& place, const Typed& typed) {
  return constant(place, typed, Value::kWord, "a word").as_word();
}

uint8_t width(const Place& place, const Typed& typed) {
  const uint64_t bits = constant(place, typed, Value::kInt, "a width").low();
  if (bits == 0 || bits > 128) throw Undecided(fmt::format("an operand of {} bits", bits));
  return bits;
}

Port port_of(const Place& place, const Typed& typed, Port::View view) {
  const uint64_t id = constant(place, typed, Value::kHandle, "an operand or a register").low();
  if (id >= kRegisterHandle) return {.view = view, .reg = static_cast<PhysRegId>(id - kRegisterHandle)};
  return {.view = view, .operand = static_cast<int8_t>(id)};
}

Port mode_port(const Place& place, const Description& description, std::string_view field) {
  const int index = description.find_mode_field(field);
  if (index < 0) place.fail(fmt::format("there is no mode '{}'", field));
  return {.view = Port::kMode,
          .name = description.mode_fields[index].name.view(),
          .mode_bit = static_cast<uint8_t>(1U << index)};
}

Typed host_call(MeaningCall call, std::string_view name, std::vector<Typed> arguments) {
  Expr expr{.kind = Expr::kHostCall, .slot = static_cast<uint32_t>(call), .name = lasting(name)};
  for (Typed& argument : arguments) expr.arguments.push_back(std::move(argument.expr));
  return {std::move(expr), Type::kNumber};
}

class Compiler : public Scope {
 public:
  Compiler(const Place& declaration, const MeaningContext& context, const MeaningQuery& query,
           const KnownPorts& known)
      : declaration_(declaration), context_(context), query_(query), known_(known) {}

  Meaning compile() {
    const Node& node = declaration_.node;
    meaning_.is_scalar = node.find(Syntax::kScalar) != nullptr;
    if (node.find(Syntax::kElementwise) != nullptr) meaning_.split = Meaning::kElements;
    if (node.find(Syntax::kPiecewise) != nullptr) meaning_.split = Meaning::kPieces;
    meaning_.reach = reach_of(node);
    for (const Node& statement : node.find(Syntax::kBody)->children) {
      if (statement.is(Syntax::kBind)) {
        bindings_[statement[0].text] = {.node = &statement[1]};
      } else {
        add_step(statement);
      }
    }
    if (!meaning_.steps.empty()) refuse_unread_settings();
    simplify(meaning_);
    return std::move(meaning_);
  }

  std::optional<Typed> variable(const Place& place, std::string_view name) override {
    if (const auto found = bindings_.find(name); found != bindings_.end() && found->second.node != nullptr) {
      return bound(found->second);
    }
    if (const int index = operand_index(name); index >= 0) return handle(index);
    if (name.starts_with('$')) {
      const auto reg = query_.subtarget.description().find_register(name.substr(1));
      return reg ? std::optional(handle(kRegisterHandle + *reg)) : std::nullopt;
    }
    if (name.starts_with("mode."))
      return input(mode_port(place, query_.subtarget.description(), name.substr(5)));
    if (name.starts_with("cpu.")) return cpu_attribute(name.substr(4));
    if (name == "poison") return Typed{};
    if (name == "exploring") return input({.view = Port::kExploring});
    if (name == "part") return input({.view = Port::kPart});
    if (name == "memory_size") return input({.view = Port::kMemoryBits});
    if (name == "lane") return host_call(MeaningCall::kLane, name, {});
    return std::nullopt;
  }

  std::optional<Typed> call(const Place& place, std::string_view name, std::vector<Typed>& given) override {
    const auto is = [&](std::string_view wanted, size_t count) {
      return name == wanted && given.size() == count;
    };
    static constexpr std::array<std::pair<std::string_view, Port::View>, 7> kViews{{
        {"lane_bit", Port::kLaneBit},
        {"number", Port::kNumber},
        {"predicate", Port::kWord},
        {"size", Port::kSize},
        {"elements", Port::kElements},
        {"address_space", Port::kAddressSpace},
        {"is_register", Port::kIsRegister},
    }};
    for (const auto& [spelling, view] : kViews) {
      if (is(spelling, 1)) return input(port_of(place, given[0], view));
    }
    if (is("read", 1) || is("read", 2)) {
      Port port = port_of(place, given[0], Port::kBits);
      port.width = width(place, given.size() == 2 ? given[1] : input(port_of(place, given[0], Port::kSize)));
      return input(port);
    }
    if (is("gathered", 2)) {
      Port port = port_of(place, given[0], Port::kBits);
      port.width = width(place, given[1]);
      port.is_gathered = true;
      return input(port);
    }
    if (is("whole_size", 1)) return input(port_of(place, given[0], Port::kSize), Meaning::kWhole);
    if (is("read_at", 3)) {
      width(place, given[2]);
      Port port = port_of(place, given[0], Port::kBits);
      if (port.operand < 0) place.fail("expected an operand");
      port.width = 1;
      given[0] = integer(port.operand);
      given.push_back(input(port));
      return host_call(MeaningCall::kReadAt, name, std::move(given));
    }
    if (is("class_size", 1)) return integer(class_size(info(place, given[0])));
    if (is("has", 1)) return constant_expr(Value::boolean(operand_index(word(place, given[0])) >= 0));
    if (is("setting", 2)) return number_or(operand_index(word(place, given[0])), given[1]);
    if (is("field", 3)) {
      const std::string owned =
          fmt::format("{}_{}", info(place, given[0]).name.view(), word(place, given[1]));
      return number_or(operand_index(owned), given[2]);
    }
    if (is("negated", 1)) return is_set(info(place, given[0]).neg);
    if (is("absolute", 1)) return is_set(info(place, given[0]).abs);
    if (is("flagged", 1)) {
      if (instr_flag_named(word(place, given[0])) == 0) place.fail("no instruction has this flag");
      return input({.view = Port::kFlag, .name = word(place, given[0])});
    }
    if (is("load", 3) || is("any_bits", 1)) {
      width(place, given.back());
      return host_call(name == "load" ? MeaningCall::kLoad : MeaningCall::kAnyBits, name, std::move(given));
    }
    if (is("read_lane", 2)) given.push_back(integer(32));
    if (is("read_lane", 3)) {
      width(place, given[2]);
      given[0] = integer(port_of(place, given[0], Port::kBits).operand);
      return host_call(MeaningCall::kReadLane, name, std::move(given));
    }
    return std::nullopt;
  }

  uint32_t new_slot() override { return meaning_.slot_count++; }

 private:
  struct Binding {
    const Node* node;  // null while it is being checked
    std::optional<Typed> value;
  };

  Place at(const Node& node) const { return {declaration_.file, node}; }
  Typed check(const Node& node) { return check_expr(declaration_.file, node, *this, context_.functions); }

  // A `let` is checked at its first use, so that a family may name operands that some members lack.
  Typed bound(Binding& binding) {
    if (binding.value) return *binding.value;
    const Node* node = std::exchange(binding.node, nullptr);
    Typed value = check(*node);
    if (value.expr.kind != Expr::kConstant && value.expr.kind != Expr::kVariable) {
      meaning_.steps.push_back({.slot = new_slot(), .values = {std::move(value.expr)}});
      value = variable_expr(meaning_.steps.back().slot, value.type);
    }
    binding = {node, value};
    return value;
  }

  int operand_index(std::string_view name) const {
    const Node* positions = declaration_.node.find(Syntax::kOperands);
    if (positions == nullptr) return query_.opcode.operand_index(name);
    const auto found = std::ranges::find(positions->children, name, &Node::text);
    return found == positions->children.end() ? -1 : static_cast<int>(found - positions->children.begin());
  }

  const OperandInfo& info(const Place& place, const Typed& operand) const {
    const auto index = static_cast<uint8_t>(port_of(place, operand, Port::kBits).operand);
    if (index >= query_.opcode.operands.size()) place.fail("the description does not list this operand");
    return query_.opcode.operands[index];
  }

  unsigned class_size(const OperandInfo& operand) const {
    const ClassId id = operand.classes[query_.subtarget.mode];
    return id == kNoClass ? 0 : query_.subtarget.description().classes[id].bits;
  }

  Typed cpu_attribute(std::string_view name) const {
    const Attribute* attribute = query_.subtarget.attribute(name);
    if (attribute == nullptr) {
      throw Undecided(
          fmt::format("{} depends on the CPU's '{}': name one CPU", query_.opcode.name.view(), name));
    }
    return attribute->word.empty() ? integer(attribute->number)
                                   : constant_expr(Value::word(attribute->word.view()));
  }

  Typed input(const Port& port) { return input(port, meaning_.split); }
  Typed input(Port port, Meaning::Split split) {
    if (port.view == Port::kSize) port.split = split;
    const auto found = std::ranges::find(read_, port, &decltype(read_)::value_type::first);
    if (found != read_.end()) return found->second;
    const bool varies = port.view == Port::kBits || port.view == Port::kLaneBit || port.view == Port::kPart;
    std::optional<Value> value;
    if (port.view == Port::kSize && port.reg != 0) {
      value = Value::integer(query_.subtarget.description().registers[port.reg].bits);
    } else if (!varies) {
      value = known_(port);
    }
    if (!value && port.view == Port::kSize) {
      throw Undecided(fmt::format("{} needs the widths of its operands", query_.opcode.name.view()));
    }
    if (!value) meaning_.inputs.push_back({port, new_slot()});
    Typed typed =
        value ? constant_expr(*value) : variable_expr(meaning_.inputs.back().slot, type_of_view(port.view));
    read_.emplace_back(port, typed);
    return typed;
  }

  Typed number(int operand) {
    return input({.view = Port::kNumber, .operand = static_cast<int8_t>(operand)});
  }
  Typed number_or(int operand, const Typed& otherwise) { return operand < 0 ? otherwise : number(operand); }

  Typed is_set(const ModifierBits& bits) {
    if (!bits.exists()) return constant_expr(Value::boolean(false));
    Expr set = number(bits.operand).expr;
    if (query_.opcode.operands[bits.operand].kind != OperandKind::kFlag) {
      set = primitive_expr("bit_and", {std::move(set), integer(bits.mask).expr});
    }
    return {primitive_expr("ne", {std::move(set), integer(0).expr}), Type::kBool};
  }

  // Sets the guard, and says whether the step can ever be taken.
  static bool guard(MeaningStep& step, Expr condition) {
    if (condition.kind == Expr::kConstant) return condition.constant.is_true();
    step.guard = std::move(condition);
    return true;
  }

  void add_step(const Node& statement) {
    MeaningStep step;
    if (const Node* when = statement.find(Syntax::kWhen)) {
      Typed condition = check((*when)[0]);
      require_type(at((*when)[0]), condition, Type::kBool);
      if (!guard(step, std::move(condition.expr))) return;
    }
    if (statement.is(Syntax::kAssign)) {
      step.kind = MeaningStep::kWrite;
      step.port = destination(statement[0]);
      Typed value = check(statement[1]);
      if (step.port.view != Port::kBits) require_type(at(statement[1]), value, Type::kBool);
      if (value.type == Type::kValue) at(statement[1]).fail("this is an operand; `read` gives its bits");
      step.values.push_back(std::move(value.expr));
    } else {
      effect(statement[0], step);
    }
    meaning_.steps.push_back(std::move(step));
  }

  Port destination(const Node& node) {
    if (node.is(Syntax::kMember) && node[0].text == "mode")
      return mode_port(at(node), query_.subtarget.description(), node[1].text);
    const bool is_bit = node.is(Syntax::kCall) && node[0].text == "lane_bit" && node.children.size() == 2;
    return port_of(at(node), check(is_bit ? node[1] : node), is_bit ? Port::kLaneBit : Port::kBits);
  }

  void effect(const Node& node, MeaningStep& step) {
    struct Effect {
      std::string_view name;
      MeaningStep::Kind kind;
      size_t arity;  // the least, for an event or a hint
      bool has_port;
    };
    static constexpr std::array<Effect, 6> kEffects{{{"event", MeaningStep::kEvent, 1, false},
                                                     {"hint", MeaningStep::kHint, 1, false},
                                                     {"store", MeaningStep::kStore, 3, false},
                                                     {"jump", MeaningStep::kJump, 1, true},
                                                     {"write_lane", MeaningStep::kWriteLane, 4, true},
                                                     {"refuse", MeaningStep::kRefuse, 1, false}}};
    const auto* found =
        node.is(Syntax::kCall) ? std::ranges::find(kEffects, node[0].text, &Effect::name) : kEffects.end();
    const bool is_traced =
        found != kEffects.end() && (found->kind == MeaningStep::kEvent || found->kind == MeaningStep::kHint);
    if (found == kEffects.end() || node.children.size() <= found->arity ||
        (!is_traced && node.children.size() != found->arity + 1)) {
      at(node).fail(
          "expected `PLACE = VALUE`, store(space, address, value), jump(block), write_lane(operand, lane, "
          "value, old), event(name, values), hint(name, values) "
          "or refuse(why)");
    }
    step.kind = found->kind;
    if (found->has_port) step.port = port_of(at(node[1]), check(node[1]), Port::kBits);
    for (size_t i = found->has_port ? 2 : 1; i < node.children.size(); ++i)
      step.values.push_back(check(node[i]).expr);
    if (is_traced) word(at(node[1]), {step.values[0], Type::kWord});
    if (step.kind == MeaningStep::kWriteLane) {
      step.values.back() = integer(port_of(at(node[4]), check(node[4]), Port::kBits).operand).expr;
    }
  }

  // So that a modifier which the meaning forgot is never taken for neutral.
  void refuse_unread_settings() {
    for (int index = 0; std::cmp_less(index, query_.opcode.operands.size()); ++index) {
      const OperandInfo& operand = query_.opcode.operands[index];
      const bool is_read =
          std::ranges::any_of(read_, [&](const auto& read) { return read.first.operand == index; });
      if (is_read || !operand.has_neutral || operand.is_part_of_value ||
          operand.kind == OperandKind::kRegister || operand.kind == OperandKind::kSource ||
          context_.ignored_operands.contains(operand.name.view())) {
        continue;
      }
      const std::string why = fmt::format("no meaning with {} set", operand.name.view());
      MeaningStep step{.kind = MeaningStep::kRefuse,
                       .values = {constant_expr(Value::word(lasting(why))).expr}};
      if (guard(step, primitive_expr("ne", {number(index).expr, integer(operand.neutral).expr}))) {
        meaning_.steps.insert(meaning_.steps.begin(), std::move(step));
      }
    }
  }

  const Place& declaration_;
  const MeaningContext& context_;
  const MeaningQuery& query_;
  const KnownPorts& known_;
  std::map<std::string, Binding, std::less<>> bindings_;
  std::vector<std::pair<Port, Typed>> read_;
  Meaning meaning_;
};

}  // namespace

Meaning::Reach reach_of(const Node& meaning) {
  if (meaning.find(Syntax::kWholeQuad) != nullptr) return Meaning::kWholeQuad;
  if (meaning.find(Syntax::kWholeWave) != nullptr) return Meaning::kWholeWave;
  return meaning.find(Syntax::kEveryLane) != nullptr ? Meaning::kEveryLane : Meaning::kActiveLanes;
}

Meaning compile_meaning(const Place& declaration, const MeaningContext& context, const MeaningQuery& query,
                        const KnownPorts& known) {
  return Compiler(declaration, context, query, known).compile();
}

}  // namespace remir
