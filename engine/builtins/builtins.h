#pragma once

#include <span>
#include <string_view>

#include "engine/expr/value.h"

// All that a rule does to a function. Generated C++ calls these by name, the interpreter through the table,
// and the prover reads them symbolically. Instructions, values, memory operands, lists and drafts are
// handles. What does not apply gives an undefined value.
namespace remir {

class Match;

struct Builtin {
  std::string_view name;      // in namespace remir::builtins
  std::string_view spelling;  // what rules write; empty if only the checker calls it. Overloads share one
  // A letter for each argument, then the result: b bool, n number, w word, v value, i instruction, m memory
  // operand, l list, a any.
  std::string_view signature;
  Value (*apply)(Match& match, const Value* arguments);
};

std::span<const Builtin> all_builtins();

namespace builtins {

using In = const Value&;

// Patterns. A `key` is an operand's name or index, as it is before a commutative instruction is turned round.
Value root(Match& m);
Value producer(Match& m, In value, In result);  // `result` is an index, or -1 for an implicit definition
Value is_opcode(Match& m, In instr, In name);
Value is_opcode_like(Match& m, In instr, In glob);                 // `*` stands for any text
Value either_way(Match& m, In instr);                              // chooses whether to read it commuted
Value pick_operand(Match& m, In instr, In any_use);                // chooses a source, or any use: its index
Value owned_operand(Match& m, In instr, In key, In part_of_name);  // the index of `src0_neg_X` for "_neg"
Value operand_count(Match& m, In instr);                           // explicit ones, results included
Value result_count(Match& m, In instr);
Value result(Match& m, In instr, In index);
Value results_from(Match& m, In instr, In index);
Value source(Match& m, In instr, In key, In modifiers);  // the value, if exactly under neg (1) and abs (2)
Value modified_source(Match& m, In instr, In key);       // `src s`
Value bare_source(Match& m, In instr, In key);           // `bare %x`
Value field(Match& m, In instr, In key);  // a flag as a bool, an enum or a name as a word, a number
Value operands_from(Match& m, In instr, In index);
Value implicit_use(Match& m, In instr, In reg);
Value rest_is_neutral(Match& m, In instr, In frees_unnamed);  // what the calls above did not read
Value has_flags(Match& m, In instr, In flags);
Value same(Match& m, In first, In second);           // of values, lists of them or instructions; else `==`
Value is_constant(Match& m, In value, In expected);  // a float literal is in the operand's type, in each half
Value immediate(Match& m, In value);
Value is_register(Match& m, In value, In reg);
Value physical(Match& m, In name);  // `$vcc`

// Values.
Value constant(Match& m, In value);
Value is_const(Match& m, In value);
Value negated(Match& m, In value);
Value magnitude(Match& m, In value);
Value is_negated(Match& m, In value);
Value is_magnitude(Match& m, In value);
Value unmodified(Match& m, In value);
Value displaced(Match& m, In value, In offset);  // `%symbol + 4`
Value part(Match& m, In value, In index);        // `%x[s]`: a subregister by word, or a selector by number
Value slice(Match& m, In value, In offset, In bits);
Value whole(Match& m, In value);
Value subreg(Match& m, In value);
Value selector(Match& m, In value);
Value piece(Match& m, In sequence, In subreg);  // the input of a REG_SEQUENCE that is, or holds, that part
Value sub(Match& m, In index);  // the subregister index of piece `index`, as wide as the operand before it
Value sub_at(Match& m, In offset, In bits);
Value reg(Match& m, In reg_class, In index);
Value register_number(Match& m, In value);
Value int_predicate(Match& m, In name);
Value float_predicate(Match& m, In name);
Value intrinsic(Match& m, In name);
Value symbol(Match& m, In value, In target_flags);
Value frame_index(Match& m, In number);
Value is_reg(Match& m, In value);
Value is_virtual(Match& m, In value);
Value is_physical(Match& m, In value);
Value is_imm(Match& m, In value);
Value is_symbol(Match& m, In value);
Value is_frame_index(Match& m, In value);
Value is_undef(Match& m, In value);
Value per_lane(Match& m, In value);
Value value_width(Match& m, In value);
Value register_class(Match& m, In value);
Value bank(Match& m, In value);
Value is_banked(Match& m, In value);  // it came with a bank, not with a class
Value is_in(Match& m, In value, In class_or_bank);
Value class_for(Match& m, In bank, In bits);
Value type(Match& m, In value);
Value has_type(Match& m, In value, In type);
Value elements(Match& m, In value);
Value address_space(Match& m, In value);
Value operand_type(Match& m, In value);
Value stack_index(Match& m, In value);
Value stack_offset(Match& m, In value);
Value stack_local_offset(Match& m, In value);
Value stack_size(Match& m, In value);
Value stack_align(Match& m, In value);
Value one_user(Match& m, In value);
Value user_count(Match& m, In value);
Value unused(Match& m, In value);
Value live_after(Match& m, In value);  // after the root
Value live_before(Match& m, In value);

// Instructions and their memory operands.
Value opcode(Match& m, In instr);
Value opcode_attribute(Match& m, In instr_or_opcode, In name);  // `clamp_kind(i)`
Value has_operand(Match& m, In instr_or_opcode, In name);
Value operand_name(Match& m, In instr, In index);
Value has_flag(Match& m, In instr, In name);       // `nsz(i)`: its flag, or the function's attribute
Value has_property(Match& m, In instr, In flags);  // `may_load(i)`: an OpcodeFlag
Value is_dead(Match& m, In instr);
Value same_block(Match& m, In first, In second);
Value mem(Match& m, In instr);
Value memory_size(Match& m, In memory);
Value memory_align(Match& m, In memory);
Value memory_address_space(Match& m, In memory);
Value memory_is_volatile(Match& m, In memory);
Value memory_is_atomic(Match& m, In memory);
Value memory_is_invariant(Match& m, In memory);
Value memory_is_nontemporal(Match& m, In memory);
Value memory_slice(Match& m, In memory, In offset, In bytes);

// The function and its CPU.
Value mode_field(Match& m, In name);
Value cpu_attribute(Match& m, In name);  // `cpu.NAME`
Value has_opcode(Match& m, In name);
Value function_attribute(Match& m, In key);
Value function_field(Match& m, In path);
Value calling_convention(Match& m);
Value has_feature(Match& m, In name);
Value operating_system(Match& m);  // the third part of the triple
Value is_allocated(Match& m);
Value external(Match& m, In name, In arguments);

// Words and lists.
Value join(Match& m, In first, In second);  // `word(a, b, …)`
Value known(Match& m, In anything);
Value empty_list(Match& m);
Value push(Match& m, In list, In anything);  // adds to that very list, and gives it
Value count(Match& m, In list);
Value item(Match& m, In list, In index);

// Emitting. A draft is an instruction being built. After a refusal these do nothing.
Value build(Match& m, In opcode, In flags);
Value edit(Match& m, In instr, In opcode,
           In flags);  // `opcode` is undefined to keep it; flags -1 keeps them all
Value fresh(Match& m, In class_or_bank, In type);  // either may be undefined; with no class, its definition's
Value reclassed(Match& m, In value, In class_or_bank, In type);
Value required(Match& m, In anything);  // itself; refuses if it is undefined
Value overwritten(Match& m, In value);
Value as_undef(Match& m, In value);
Value define(Match& m, In draft, In value);  // the next result; a list gives several
Value set(Match& m, In draft, In key, In anything);
Value set_if_present(Match& m, In draft, In key, In anything);
Value append(Match& m, In draft, In anything);  // the next operand by position; a list gives several
Value add_implicit(Match& m, In draft, In value, In is_def);
Value keep_implicit(Match& m, In draft);
Value access(Match& m, In draft, In memory);
Value place(Match& m, In draft);
Value forward(Match& m, In result, In anything);
Value read_cell(Match& m, In name, In reg_class, In indices);
Value write_cell(Match& m, In name, In reg_class, In indices);
Value refuse(Match& m, In message);

}  // namespace builtins
}  // namespace remir
