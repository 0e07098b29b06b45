#include "engine/builtins/builtins.h"

#include <utility>

namespace remir {
namespace {

template <class... Arguments>
constexpr size_t arity(Value (* /*function*/)(Match&, Arguments...)) {
  return sizeof...(Arguments);
}

template <auto kFunction, size_t kLetters>
constexpr Builtin entry(std::string_view name, std::string_view spelling, const char (&signature)[kLetters]) {
  static_assert(kLetters == arity(kFunction) + 2,
                "a signature has a letter for each argument and one for the result");
  return {name, spelling, signature, [](Match& match, const Value* arguments) {
            return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
              return kFunction(match, arguments[kIndex]...);
            }(std::make_index_sequence<arity(kFunction)>());
          }};
}

#define REMIR_BUILTIN(name, spelling, signature) entry<builtins::name>(#name, spelling, signature)

constexpr Builtin kBuiltins[] = {
    REMIR_BUILTIN(root, "", "i"),
    REMIR_BUILTIN(producer, "", "vni"),
    REMIR_BUILTIN(is_opcode, "", "iwb"),
    REMIR_BUILTIN(is_opcode_like, "", "iwb"),
    REMIR_BUILTIN(either_way, "", "ii"),
    REMIR_BUILTIN(pick_operand, "", "ibn"),
    REMIR_BUILTIN(owned_operand, "", "inwn"),
    REMIR_BUILTIN(operand_count, "operand_count", "in"),
    REMIR_BUILTIN(result_count, "result_count", "in"),
    REMIR_BUILTIN(result, "", "inv"),
    REMIR_BUILTIN(results_from, "", "inl"),
    REMIR_BUILTIN(source, "", "ianv"),
    REMIR_BUILTIN(modified_source, "", "iav"),
    REMIR_BUILTIN(bare_source, "", "iav"),
    REMIR_BUILTIN(field, "", "iaa"),
    REMIR_BUILTIN(operands_from, "", "inl"),
    REMIR_BUILTIN(implicit_use, "", "ivv"),
    REMIR_BUILTIN(rest_is_neutral, "", "ibb"),
    REMIR_BUILTIN(has_flags, "", "inb"),
    REMIR_BUILTIN(same, "", "aab"),
    REMIR_BUILTIN(is_constant, "", "aab"),
    REMIR_BUILTIN(immediate, "", "vn"),
    REMIR_BUILTIN(is_register, "", "vvb"),
    REMIR_BUILTIN(physical, "register", "wv"),
    REMIR_BUILTIN(constant, "constant", "an"),
    REMIR_BUILTIN(is_const, "is_const", "ab"),
    REMIR_BUILTIN(negated, "negated", "aa"),
    REMIR_BUILTIN(magnitude, "magnitude", "aa"),
    REMIR_BUILTIN(is_negated, "is_negated", "vb"),
    REMIR_BUILTIN(is_magnitude, "is_magnitude", "vb"),
    REMIR_BUILTIN(unmodified, "unmodified", "vv"),
    REMIR_BUILTIN(displaced, "displaced", "ana"),
    REMIR_BUILTIN(part, "part", "vav"),
    REMIR_BUILTIN(slice, "slice", "anna"),
    REMIR_BUILTIN(whole, "whole", "vv"),
    REMIR_BUILTIN(subreg, "subreg", "vw"),
    REMIR_BUILTIN(selector, "selector", "vn"),
    REMIR_BUILTIN(piece, "piece", "iwv"),
    REMIR_BUILTIN(sub, "sub", "nv"),
    REMIR_BUILTIN(sub_at, "sub", "nnw"),
    REMIR_BUILTIN(reg, "reg", "wnv"),
    REMIR_BUILTIN(register_number, "register_number", "vn"),
    REMIR_BUILTIN(int_predicate, "intpred", "wv"),
    REMIR_BUILTIN(float_predicate, "floatpred", "wv"),
    REMIR_BUILTIN(intrinsic, "intrinsic", "wv"),
    REMIR_BUILTIN(symbol, "with_target_flags", "vwv"),
    REMIR_BUILTIN(frame_index, "frame_index", "nv"),
    REMIR_BUILTIN(is_reg, "is_reg", "ab"),
    REMIR_BUILTIN(is_virtual, "is_virtual", "ab"),
    REMIR_BUILTIN(is_physical, "is_physical", "ab"),
    REMIR_BUILTIN(is_imm, "is_imm", "ab"),
    REMIR_BUILTIN(is_symbol, "is_symbol", "ab"),
    REMIR_BUILTIN(is_frame_index, "is_frame_index", "ab"),
    REMIR_BUILTIN(is_undef, "is_undef", "ab"),
    REMIR_BUILTIN(per_lane, "per_lane", "ab"),
    REMIR_BUILTIN(value_width, "width", "vn"),
    REMIR_BUILTIN(register_class, "class", "vw"),
    REMIR_BUILTIN(bank, "bank", "vw"),
    REMIR_BUILTIN(is_banked, "is_banked", "vb"),
    REMIR_BUILTIN(is_in, "is_in", "vwb"),
    REMIR_BUILTIN(class_for, "class_for", "wnw"),
    REMIR_BUILTIN(type, "type", "vw"),
    REMIR_BUILTIN(has_type, "", "vwb"),
    REMIR_BUILTIN(elements, "elements", "vn"),
    REMIR_BUILTIN(address_space, "address_space", "vn"),
    REMIR_BUILTIN(operand_type, "operand_type", "vw"),
    REMIR_BUILTIN(stack_index, "stack_index", "vn"),
    REMIR_BUILTIN(stack_offset, "stack_offset", "vn"),
    REMIR_BUILTIN(stack_local_offset, "stack_local_offset", "vn"),
    REMIR_BUILTIN(stack_size, "stack_size", "vn"),
    REMIR_BUILTIN(stack_align, "stack_align", "vn"),
    REMIR_BUILTIN(one_user, "one_user", "vb"),
    REMIR_BUILTIN(user_count, "user_count", "vn"),
    REMIR_BUILTIN(unused, "unused", "vb"),
    REMIR_BUILTIN(live_after, "live_after", "vb"),
    REMIR_BUILTIN(live_before, "live_before", "vb"),
    REMIR_BUILTIN(opcode, "opcode", "iw"),
    REMIR_BUILTIN(opcode_attribute, "", "awa"),
    REMIR_BUILTIN(has_operand, "has_operand", "awb"),
    REMIR_BUILTIN(operand_name, "operand_name", "inw"),
    REMIR_BUILTIN(has_flag, "", "iwb"),
    REMIR_BUILTIN(has_property, "", "inb"),
    REMIR_BUILTIN(is_dead, "is_dead", "ib"),
    REMIR_BUILTIN(same_block, "same_block", "iib"),
    REMIR_BUILTIN(mem, "mem", "im"),
    REMIR_BUILTIN(memory_size, ".size", "mn"),
    REMIR_BUILTIN(memory_align, ".align", "mn"),
    REMIR_BUILTIN(memory_address_space, ".address_space", "mn"),
    REMIR_BUILTIN(memory_is_volatile, ".volatile", "mb"),
    REMIR_BUILTIN(memory_is_atomic, ".atomic", "mb"),
    REMIR_BUILTIN(memory_is_invariant, ".invariant", "mb"),
    REMIR_BUILTIN(memory_is_nontemporal, ".nontemporal", "mb"),
    REMIR_BUILTIN(memory_slice, ".slice", "mnnm"),
    REMIR_BUILTIN(mode_field, "", "wb"),
    REMIR_BUILTIN(cpu_attribute, "", "wa"),
    REMIR_BUILTIN(has_opcode, "has_opcode", "wb"),
    REMIR_BUILTIN(function_attribute, "attribute", "ww"),
    REMIR_BUILTIN(function_field, "field", "ww"),
    REMIR_BUILTIN(calling_convention, "calling_convention", "w"),
    REMIR_BUILTIN(has_feature, "has_feature", "wb"),
    REMIR_BUILTIN(operating_system, "operating_system", "w"),
    REMIR_BUILTIN(is_allocated, "is_allocated", "b"),
    REMIR_BUILTIN(external, "", "wla"),
    REMIR_BUILTIN(join, "", "aaw"),
    REMIR_BUILTIN(known, "known", "ab"),
    REMIR_BUILTIN(empty_list, "", "l"),
    REMIR_BUILTIN(push, "", "lal"),
    REMIR_BUILTIN(count, "count", "ln"),
    REMIR_BUILTIN(item, "item", "lna"),
    REMIR_BUILTIN(build, "", "wna"),
    REMIR_BUILTIN(edit, "", "iwna"),
    REMIR_BUILTIN(fresh, "", "wwv"),
    REMIR_BUILTIN(reclassed, "", "vwwv"),
    REMIR_BUILTIN(required, "", "aa"),
    REMIR_BUILTIN(overwritten, "", "vv"),
    REMIR_BUILTIN(as_undef, "", "vv"),
    REMIR_BUILTIN(define, "", "aaa"),
    REMIR_BUILTIN(set, "", "aaaa"),
    REMIR_BUILTIN(set_if_present, "", "aaaa"),
    REMIR_BUILTIN(append, "", "aaa"),
    REMIR_BUILTIN(add_implicit, "", "aaba"),
    REMIR_BUILTIN(keep_implicit, "", "aa"),
    REMIR_BUILTIN(access, "", "ama"),
    REMIR_BUILTIN(place, "", "aa"),
    REMIR_BUILTIN(forward, "", "vav"),
    REMIR_BUILTIN(read_cell, "", "wwlv"),
    REMIR_BUILTIN(write_cell, "", "wwlv"),
    REMIR_BUILTIN(refuse, "", "ww"),
};

}  // namespace

std::span<const Builtin> all_builtins() { return kBuiltins; }

}  // namespace remir
