#include "engine/mir/function.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/diagnostic.h"
#include "engine/mir/declarations.h"
#include "engine/mir/function_state.h"
#include "engine/mir/target_hooks.h"

namespace remir {

Function::State::State(const SourceFile& file, std::string_view source, const IrIndex& ir)
    : file(file), source(source), ir(ir), header(file, source) {}

std::string_view Function::State::keep(std::string_view text) {
  return file.contains(text.begin()) ? text : arena.copy_text(text);
}

std::string_view Function::State::keep_unquoted(std::string_view scalar) {
  std::string storage;
  return keep(unquote(scalar, storage));
}

Reg Function::State::register_spelled(std::string_view name_or_number) const {
  if (const auto number = parse_number<uint32_t>(name_or_number)) return register_numbered(*number);
  const auto found = other_registers.find(uint64_t{names.find(name_or_number)} << 32);
  return found == other_registers.end() ? Reg() : found->second;
}

Reg Function::State::register_numbered(uint32_t number) const {
  if (number < registers_by_number.size()) return registers_by_number[number];
  const auto found = other_registers.find(number);
  return found == other_registers.end() ? Reg() : found->second;
}

Function::Function(std::unique_ptr<State> state) : state_(std::move(state)), core_(*state_) {}
Function::~Function() = default;

std::string_view Function::name() const { return state_->name; }
const SourceFile& Function::file() const { return state_->file; }
std::string_view Function::source() const { return state_->source; }
std::span<const Instr* const> Function::opaque_instrs() const { return state_->opaque_instrs; }

Block* Function::block_numbered(int64_t number) const {
  const std::span<Block* const> blocks = core_.blocks;
  if (static_cast<uint64_t>(number) < blocks.size() && blocks[number]->number == number)
    return blocks[number];
  const auto found = state_->misnumbered_blocks.find(number);
  return found == state_->misnumbered_blocks.end() ? nullptr : found->second;
}

std::optional<std::string_view> Function::field(std::string_view path) const {
  State& state = *state_;
  std::optional<YamlNode> node;
  if (const size_t dot = path.rfind('.'); dot == std::string_view::npos) {
    node = state.header.find(path);
  } else {
    if (state.last_map_path != path.substr(0, dot)) {
      state.last_map = state.header.find(path.substr(0, dot));
      state.last_map_path = path.substr(0, dot);
    }
    if (state.last_map) node = state.last_map->find(path.substr(dot + 1));
  }
  if (!node) return std::nullopt;
  return state.keep_unquoted(node->shape() == YamlNode::kScalar ? node->scalar() : node->content());
}

std::optional<std::string_view> Function::attribute(std::string_view key) const {
  return state_->ir_function.attribute(key);
}

std::string_view Function::calling_convention() const { return state_->ir_function.calling_convention(); }

std::span<const StackObject> Function::stack() const {
  if (!state_->stack) state_->stack = read_stack(*state_);
  return *state_->stack;
}

const StackObject* Function::stack_object(int64_t index) const {
  const std::span<const StackObject> objects = stack();
  const auto found = std::ranges::lower_bound(objects, index, {}, &StackObject::index);
  return found != objects.end() && found->index == index ? &*found : nullptr;
}

bool Function::tracks_liveness() const { return field("tracksRegLiveness") == "true"; }

NameId Function::intern(std::string_view text) {
  const NameId id = state_->names.find(text);
  return id != 0 || text.empty() ? id : state_->names.add(state_->keep(text));
}

LowLevelType Function::type_named(std::string_view text) {
  LowLevelType& recent = state_->recent_types[quick_hash(text) % state_->recent_types.size()];
  if (!same_text(this->text(recent.text), text)) recent = read_type(text);
  return recent;
}

LowLevelType Function::read_type(std::string_view text) {
  LowLevelType type;
  std::string_view element = text;
  bool is_scalable = false;
  if (text.starts_with('<') && text.ends_with('>')) {
    element = trim(text.substr(1, text.size() - 2));
    is_scalable = element.starts_with("vscale");
    if (is_scalable) take_until(element, 'x');
    type.elements = parse_number<uint16_t>(trim(take_until(element, 'x'))).value_or(0);
    element = trim(element);
    if (type.elements == 0) return {};
  }
  const size_t digits = std::min(element.find_first_of("0123456789"), element.size());
  const auto number = parse_number<uint32_t>(element.substr(digits));
  const std::string_view letters = element.substr(0, digits);
  if (!number || (letters != "s" && letters != "p" && letters != "i" && letters != "f" && letters != "bf"))
    return {};
  unsigned bits = *number;
  if (letters == "p") {
    type.address_space = static_cast<int32_t>(*number);
    const Target* target = subtarget().target;
    bits = state_->ir.pointer_bits(*number);
    if (bits == 0) bits = target != nullptr ? target->hooks.pointer_bits(subtarget(), *number) : 64;
  }
  type.element_bits = is_scalable || bits > UINT16_MAX ? 0 : bits;
  // One spelling for a vector, so that equal types have equal ids.
  const bool is_untidy =
      type.elements != 0 && !is_scalable &&
      (text.find(" x ") == std::string_view::npos || std::ranges::count_if(text, is_blank) != 2);
  type.text = is_untidy ? intern(fmt::format("<{} x {}>", type.elements, element)) : intern(text);
  return type;
}

RegisterKind Function::kind_of_class(ClassId reg_class) {
  RegisterKind& recent = state_->recent_classes[reg_class % state_->recent_classes.size()];
  if (recent.reg_class == reg_class) return recent;
  const std::string_view name = description().classes[reg_class].name.view();
  const NameId id = state_->names.find(name);
  return recent = {.reg_class = reg_class, .name = id != 0 ? id : state_->names.add(name)};
}

unsigned Function::bits_by_table(const Operand& operand) const {
  if (!operand.is_reg() || subtarget().target == nullptr) return 0;
  const Description& tables = description();
  if (operand.subreg != 0)
    return operand.subreg < tables.subregs.size() ? tables.subregs[operand.subreg].bits : 0;
  return operand.reg.id < tables.registers.size() ? tables.registers[operand.reg.id].bits : 0;
}

}  // namespace remir
