// Every built-in, once. builtins.h explains the columns; tools/dev/built_ins_page makes docs/built-ins.md of
// the forms and texts, the headings, and the rows in comments, which are for what the checker spells itself.
// clang-format off

// Patterns. A key is an operand's name or index, as it is before a commutative instruction is turned round.
TWINNED(root, "i", "", "")
TWINNED(producer, "vni", "", "the instruction of which it is that result; -1 for an implicit one")
TWINNED(peer, "illbi", "", "chooses an instruction above that one, of these opcodes and with these operands; with true, all that it reads")
TWINNED(is_opcode, "iwb", "", "")
OF_OPCODE(is_opcode_like, "iwb", "", "`*` stands for any text", is_like(opcode.name.view(), first.as_word()))
TWINNED(either_way, "ii", "", "chooses whether to read it commuted")
TWINNED(pick_operand, "ibn", "", "chooses a source, or any use, and gives its index")
OF_OPCODE(owned_operand, "inwn", "", "the index of `src0_neg_X`, for that of `src0` and `_neg`", owned_index(opcode, first, second))
TWINNED(result, "inv", "", "")
TWINNED(results_from, "inl", "", "")
TWINNED(operands_from, "inl", "", "")
TWINNED(source, "iknv", "", "the value, if it is exactly under neg (1) and abs (2)")
TWINNED(modified_source, "ikv", "", "`src s`")
TWINNED(bare_source, "ikv", "", "`bare %x`")
TWINNED(field, "ika", "", "a flag as a bool, an enum or a name as a word, or a number")
TWINNED(implicit_use, "ivv", "", "")
TWINNED(rest_is_neutral, "ibb", "", "what the calls above did not read; with true, only the modifiers of that")
TWINNED(has_flags, "inb", "", "")
TWINNED(same, "aab", "", "of values, lists of them or instructions; else `==`")
TWINNED(is_constant, "aab", "", "a float literal is in the operand's type, in each half")
TWINNED(immediate, "vn", "", "")
TWINNED(is_register, "vvb", "", "")
TWINNED(has_type, "vwb", "", "")

// ## Uses
BUILTIN(one_user, "vb", kFree, "one_user(%x)", "whether exactly one instruction reads the value; debug uses do not count")
BUILTIN(user_count, "vn", kFreeOrUnknown, "user_count(%x)", "how many instructions read the value")
BUILTIN(unused, "vb", kFree, "unused(%x)", "whether no instruction reads the value")
BUILTIN(live_before, "vb", kFreeOrUnknown, "live_before($scc)", "whether a physical register is live just before the root")
BUILTIN(live_after, "vb", kFreeOrUnknown, "live_after($scc)", "whether a physical register is live just after the root")

// ## What an operand is
TWINNED(is_reg, "ab", "is_reg(%x)", "whether it is a register")
TWINNED(is_virtual, "ab", "is_virtual(%x)", "whether it is a virtual register")
TWINNED(is_physical, "ab", "is_physical(%x)", "whether it is a physical register")
TWINNED(is_imm, "ab", "is_imm(%x)", "whether it is an immediate")
TWINNED(is_symbol, "ab", "is_symbol(%x)", "whether it is a symbol")
TWINNED(is_frame_index, "ab", "is_frame_index(%x)", "whether it is a frame index")
TWINNED(is_undef, "ab", "is_undef(%x)", "whether it is marked `undef`")
TWINNED(constant, "an", "constant(%x)", "its bit pattern, as `const` finds it")
DERIVED(is_const, "ab", "is_const(%x)", "whether it has such a pattern", "(%x) = known(constant(%x))")
BUILTIN(is_inline, "ab", kFreeOrUnknown, "is_inline(k)", "whether that constant needs no literal: in its operand's type, or for a plain number in one of 32 bits")
TWINNED(is_negated, "vb", "is_negated(s)", "whether a `src s` is under neg")
TWINNED(is_magnitude, "vb", "is_magnitude(s)", "whether a `src s` is under abs")
TWINNED(value_width, "vn", "width(%x)", "its bits")
TWINNED(register_class, "vw", "class(%x)", "its register class, as a word")
TWINNED(bank, "vw", "bank(%x)", "its register bank, as a word")
TWINNED(is_banked, "vb", "is_banked(%x)", "whether it came with a bank, not with a class; a class that a rewrite gave it does not count")
TWINNED(is_in, "vwb", "is_in(%x, vgpr)", "whether it is in that class or bank")
TWINNED(per_lane, "ab", "per_lane(%x)", "whether each lane has a value of its own in it")
TWINNED(type, "vw", "type(%x)", "a generic register's type, as a word")
TWINNED(elements, "vn", "elements(%x)", "the elements of its type; 1 for a scalar")
TWINNED(address_space, "vn", "address_space(%x)", "a pointer's address space; -1 for another type")
TWINNED(operand_type, "vw", "operand_type(%x)", "how its instruction reads it: `.f32`, `.i16`, `.b32`, `.v2f16`, `.lane_mask` or `.none`")
TWINNED(subreg, "vw", "subreg(%x)", "its subregister as a word, or `.none`")
TWINNED(selector, "vn", "selector(%x)", "the `k` of `$alu_const[k]`")
BUILTIN(register_number, "vn", kDoubtful, "register_number(%x)", "a physical register's encoding")
BUILTIN(stack_index, "vn", kDoubtful, "stack_index(%x)", "the number of a frame index's stack object")
BUILTIN(stack_size, "vn", kDoubtful, "stack_size(%x)", "the size of its stack object")
TWINNED(stack_align, "vn", "stack_align(%x)", "the alignment of its stack object")
BUILTIN(stack_offset, "vn", kDoubtful, "stack_offset(%x)", "the offset of its stack object")
BUILTIN(stack_local_offset, "vn", kDoubtful, "stack_local_offset(%x)", "the `local-offset` of its stack object")

// ## Known bits
TWINNED(known_zeros, "vn", "known_zeros(%x)", "a pattern of the operand's width, with the bits that are surely 0")
TWINNED(known_ones, "vn", "known_ones(%x)", "the same for those that are surely 1")
TWINNED(known_sign_bits, "vn", "sign_bits(%x)", "how many of its top bits are surely equal; at least 1")

// ## Making an operand
TWINNED(negated, "aa", "negated(s)", "the value with neg toggled")
TWINNED(magnitude, "aa", "magnitude(s)", "the value under abs alone")
TWINNED(unmodified, "vv", "unmodified(s)", "the value with neither neg nor abs")
TWINNED(part, "xav", "part(%x, .sub0)", "that subregister, also written `%x.sub0` or `%x[s]`; with a number, that selector")
TWINNED(slice, "anna", "slice(%x, offset, bits)", "those bits of a register or a constant")
TWINNED(whole, "vv", "whole(%x)", "the register without its subregister")
TWINNED(piece, "iwv", "piece(i, .sub1)", "the input of a `REG_SEQUENCE` that is, or holds, that part")
TWINNED(sub, "nv", "sub(n)", "the subregister index of piece `n`, as wide as the operand before it")
TWINNED(sub_at, "nnw", "sub(offset, bits)", "the name of the subregister at those bits")
TWINNED(displaced, "ana", "displaced(%x, n)", "an immediate or a symbol, plus `n`")
BUILTIN(symbol, "vwv", kUnfollowed, "with_target_flags(%x, \"amdgpu-rel32-lo\")", "a symbol with those flags")
DERIVED(reg, "wnv", "reg(CLASS, n)", "member `n` of a class", "(of, n) = physical(class_member(of, n))")
OF_CPU(class_member, "wnw", "", "its name", member_name(cpu, first, second))
TWINNED(physical, "Wv", "register(name)", "the physical register of that name")
BUILTIN(frame_index, "nv", kUnfollowed, "frame_index(n)", "`%stack.n`")
BUILTIN(int_predicate, "wv", kNamedOperand, "intpred(eq)", "that predicate of integers")
BUILTIN(float_predicate, "wv", kNamedOperand, "floatpred(olt)", "that predicate of floats")
BUILTIN(intrinsic, "wv", kNamedOperand, "intrinsic(@llvm.amdgcn.rcp)", "that intrinsic")
TWINNED(class_for, "wnw", "class_for(bank, bits)", "the class for a generic register of that bank and width")

// ## Instructions
TWINNED(opcode, "iw", "opcode(i)", "its opcode, as a word")
TWINNED(operand_count, "in", "operand_count(i)", "its explicit operands, results included")
TWINNED(result_count, "in", "result_count(i)", "its results")
OF_OPCODE(has_operand, "awb", "has_operand(i, .clamp)", "whether it, or an opcode, has that operand", first.kind() == Value::kWord ? answer(opcode.operand_index(first.as_name()) >= 0) : Value())
OF_OPCODE(operand_name, "inw", "operand_name(i, n)", "the name of operand `n`", operand_name_at(opcode, first))
BUILTIN(is_dead, "ib", kFree, "is_dead(i)", "whether it could be erased")
BUILTIN(is_pure, "ib", kFree, "is_pure(i)", "whether it only computes its results, from operands that never change and the opcode's own implicit ones")
BUILTIN(adjacent, "iib", kFree, "adjacent(i, j)", "whether nothing but debug instructions is between them")
BUILTIN(same_block, "iib", kFree, "same_block(i, j)", "whether both are in one block")
TWINNED(has_flag, "iwb", "", "")
// | `nsz(i)`, `nnan(i)`, `ninf(i)` | the flag, or the function's attribute for it |
// | `contract(i)`, `nuw(i)`, `nofpexcept(i)`, … | any other flag, as MIR spells it |
OF_OPCODE(opcode_attribute, "awa", "", "", find_attribute(opcode.attributes, first.as_name()))
// | `clamp_kind(i)`, `e32(i)`, … | an attribute of it, or of an opcode; `remir describe` shows them |
OF_OPCODE(may_load, "ib", "may_load(i)", "whether its opcode may read memory", opcode.is(kMayLoad))
OF_OPCODE(may_store, "ib", "may_store(i)", "whether its opcode may write memory", opcode.is(kMayStore))
OF_OPCODE(has_side_effects, "ib", "has_side_effects(i)", "whether its opcode has effects that no operand shows", opcode.is(kHasSideEffects))
OF_OPCODE(is_convergent, "ib", "is_convergent(i)", "whether its opcode reads or writes other lanes than its own", opcode.is(kConvergent))
OF_OPCODE(is_generic, "ib", "is_generic(i)", "whether it has a `G_` opcode", opcode.is(kGeneric))
OF_OPCODE(is_terminator, "ib", "is_terminator(i)", "whether it belongs at the end of a block", opcode.is(kTerminator))
OF_OPCODE(is_branch, "ib", "is_branch(i)", "whether it is a branch", opcode.is(kBranch))
OF_OPCODE(is_call, "ib", "is_call(i)", "whether it is a call", opcode.is(kCall))
OF_OPCODE(is_return, "ib", "is_return(i)", "whether it is a return", opcode.is(kReturn))
OF_OPCODE(is_phi, "ib", "is_phi(i)", "whether it is a `PHI` or a `G_PHI`", opcode.is(kPhi))
OF_OPCODE(is_move, "ib", "is_move(i)", "whether it is a `COPY` or a plain move", opcode.is(kMove))

// ## Branches
BUILTIN(next_block, "v", kUnfollowed, "next_block()", "the block that follows the root's in the text")
BUILTIN(leads_to, "vv", kUnfollowed, "leads_to(%b)", "where a block goes on to that is empty, or only holds an unconditional branch")
BUILTIN(skipped, "il", kUnfollowed, "skipped(i)", "the list of the instructions between a conditional branch and its target, if that is a straight way down of at most 64")
BUILTIN(skips_idle_code, "ib", kUnfollowed, "skips_idle_code(i)", "whether those would make no difference at the target if they ran with no lane active")

// ## Memory operands
TWINNED(mem, "im", "mem(i)", "the instruction's memory operand, if it has exactly one")
TWINNED(memory_size, "mn", "m.size", "the bytes that it accesses")
TWINNED(memory_align, "mn", "m.align", "its alignment in bytes")
TWINNED(memory_address_space, "mn", "m.address_space", "the number of its address space")
BUILTIN(memory_is_volatile, "mb", kFree, "m.volatile", "whether the access is volatile")
BUILTIN(memory_is_atomic, "mb", kFree, "m.atomic", "whether the access is atomic")
BUILTIN(memory_is_invariant, "mb", kFree, "m.invariant", "whether the memory never changes")
BUILTIN(memory_is_nontemporal, "mb", kFree, "m.nontemporal", "whether the access is nontemporal")
TWINNED(memory_slice, "mnnm", "m.slice(offset, bytes)", "the memory operand of that piece")

// ## The function and its CPU
TWINNED(mode_field, "wb", "", "")
// | `mode.ieee`, `mode.dx10_clamp`, … | that field of the target's float mode. Every field is unknown after a write of `$mode` |
DERIVED(mode_input_denormals, "wb", "mode.input_denormals(.f32)", "whether denormals of that type are kept on input", "(of) = mode_field(join(of, \"_input_denormals\"))")
DERIVED(mode_output_denormals, "wb", "mode.output_denormals(.f32)", "whether denormals of that type are kept on output", "(of) = mode_field(join(of, \"_output_denormals\"))")
DERIVED(mode_denormals, "wb", "mode.denormals(.f32)", "whether denormals of that type are kept on either", "(of) = mode_input_denormals(of) || mode_output_denormals(of)")
OF_CPU(cpu_attribute, "wa", "", "", cpu.attribute(first.as_name()))
// | `cpu.generation`, … | an attribute of the CPU, unknown if none is named and they disagree; `remir describe gcn` shows them |
BUILTIN(cpu_name, "w", kFreeOrUnknown, "cpu_name()", "as it was named, for messages; the empty word if none was")
OF_CPU(has_opcode, "wb", "has_opcode(V_FMAC_F32_e64)", "whether the CPU has it", cpu_has_opcode(cpu, first))
BUILTIN(function_attribute, "ww", kFreeOrUnknown, "attribute(\"amdgpu-ieee\")", "an attribute of the IR function, as a word")
TWINNED(function_field, "ww", "field(\"frameInfo.stackSize\")", "a scalar of the function's YAML, as a word")
BUILTIN(operating_system, "w", kFreeOrUnknown, "operating_system()", "the third part of the target triple, such as `.amdhsa`; the empty word if there is none")
BUILTIN(calling_convention, "w", kFreeOrUnknown, "calling_convention()", "such as `.amdgpu_ps`; the empty word for the default one")
BUILTIN(has_feature, "wb", kFree, "has_feature(\"name\")", "whether the function's `target-features`, or else `--mattr`, turn it on; a CPU's own features are `cpu.NAME`")
BUILTIN(is_allocated, "b", kFree, "is_allocated()", "whether the function has no virtual register")
TWINNED(external, "wla", "", "")

// ## Words and lists
TWINNED(join, "aaw", "", "")
// | `word(a, b, …)` | its arguments joined. To choose an opcode, a [table](language.md#tables) is safer |
// | `list(a, b, …)` | a list of them |
TWINNED(known, "Ab", "known(x)", "whether `x` is not unknown")
TWINNED(empty_list, "l", "", "")
TWINNED(push, "lal", "", "adds to that very list, and gives it")
TWINNED(count, "ln", "count(%e)", "the length of a list")
TWINNED(item, "lna", "item(%e, n)", "item `n` of a list, from 0")
BUILTIN(registers, "ll", kUnfollowed, "registers(%e)", "the items that are registers, without `$noreg`")
TWINNED(look_up, "aaaaaa", "", "a LookupTable's value for its keys")

// Emitting. A draft is an instruction being built. After a refusal these do nothing.
TWINNED(build, "wna", "", "of an opcode and flags")
TWINNED(edit, "iwna", "", "an unknown opcode keeps it; flags -1 keeps them all")
TWINNED(fresh, "WWv", "", "of a class or bank and a type; either may be unknown, and with no class it takes its definition's")
TWINNED(reclassed, "vWWv", "", "")
TWINNED(required, "Aa", "", "itself; refuses if it is unknown")
TWINNED(overwritten, "vv", "", "")
BUILTIN(as_undef, "vv", kUnfollowed, "", "")
TWINNED(define, "aaa", "", "the next result; a list gives several")
TWINNED(set, "aaaa", "", "")
TWINNED(set_if_present, "aaaa", "", "")
TWINNED(append, "aaa", "", "the next operand by position; a list gives several")
TWINNED(add_implicit, "aaba", "", "with true, a result")
BUILTIN(keep_implicit, "aa", kFirstArgument, "", "")
BUILTIN(access, "ama", kFirstArgument, "", "")
TWINNED(place, "aa", "", "")
TWINNED(forward, "xav", "", "")
BUILTIN(read_cell, "wwlv", kUnfollowed, "", "of a name, a class and indices")
BUILTIN(write_cell, "wwlv", kUnfollowed, "", "")
BUILTIN(refuse, "ww", kUnfollowed, "", "")

#undef BUILTIN
#undef TWINNED
#undef OF_OPCODE
#undef OF_CPU
#undef DERIVED
