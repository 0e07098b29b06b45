"""Faults for shipped rules. Each is a rule, the first such text after its name, and what takes its place."""

Fault = tuple[str, str, str]
# The file with the tests, the file of the pass, and the pass; with none, the file's own.
Place = tuple[str, str, str]

# To be found on dumps.
OF_PEEPHOLE = [
    ("fold_clamp", "with { clamp: true }", "with { clamp: false }"),
    ("fold_omod", "(0.5, .div2)", "(0.5, .mul2)"),
    ("fold_omod_of_sum", "omod: .mul2", "omod: .mul4"),
    ("fold_constant", "{ S: k }", "{ S: k ^ 1 }"),
    ("fold_literal_by_shrinking", "{ S: k }", "{ S: k + 1 }"),
    ("move_constant", "%r = k", "%r = ~k"),
    ("fold_sequence", "{ S: piece(whole, s) }", "{ S: piece(whole, .sub0) }"),
    ("fold_constant_addend", "{ src2: k }", "{ src2: k ^ 0x80000000 }"),
    ("fold_sign_change", "{ S: s }", "{ S: -s }"),
    ("fold_even_choice", "%r = k", "%r = k + 1"),
    ("drop_identity", "%r = %x", "%r = k"),
    ("fold_frame_index", "{ S: %f }", "{ S: 4 }"),
    ("forward_copy", "%r = %x", "%r = 1"),
    ("fold_copy", "{ S: %x[s] }", "{ S: 1 }"),
]

SELECT = ("gcn/select/select.rules", "gcn-select")
VALU = ("gcn/valu/move_to_valu.rules", "gcn-move-to-valu")
R600 = ("r600/passes.rules", "r600-select")
# To be found on the rules' own tests.
BY_PLACE: dict[Place, list[Fault]] = {
    ("gcn/select/atomics.rules", *SELECT): [
        ("select_local_update", "false)) { addr: %base,", "false)) { addr: %x,"),
        ("select_local_compare_and_swap", "data0: %expected, data1: %new", "data0: %new, data1: %expected"),
    ],
    ("gcn/select/buffers.rules", *SELECT): [
        ("select_buffer_load", "(indexed, %vindex, %voffset)", "(indexed, %voffset, %vindex)"),
        ("select_buffer_load", "offset: offset, format?: format,\n          cpol", "offset: offset, format?: format ^ 8,\n          cpol"),
        ("select_buffer_store", "soffset: value(%soffset)", "soffset: 0"),
        ("select_buffer_update", "%x, sub(0), %expected, sub(1)", "%expected, sub(0), %x, sub(1)"),
        ("select_scalar_buffer_load", " / cpu.smem_offset_unit", ""),
    ],
    ("gcn/select/control.rules", *SELECT): [
        ("select_fence", "ordering: ordering, scope: scope", "ordering: scope, scope: ordering"),
        ("select_message", "value(%payload)", "0"),
        ("select_numbered_effect", "simm16: n", "simm16: n + 1"),
        ("select_plain_effect", '"s.barrier", S_BARRIER', '"s.barrier", WAVE_BARRIER'),
        ("select_reconvergence", "saved: %saved", "saved: exec_mask()"),
        ("select_scheduling_barrier", "SCHED_BARRIER allowed", "SCHED_BARRIER allowed + 1"),
    ],
    ("gcn/select/floats.rules", *SELECT): [("select_legacy_estimate", '"RSQ_CLAMP"', '"RSQ"')],
    ("gcn/select/graphics.rules", *SELECT): [
        ("select_first_interpolation", "attr: index, attrchan: channel", "attr: channel, attrchan: index"),
        ("select_second_interpolation", "src0: %first, vsrc: %j", "src0: %j, vsrc: %first"),
        ("select_flat_interpolation", "vsrc: vertex", "vsrc: 2 - vertex"),
        ("select_kill", "killvalue: 0", "killvalue: -1"),
        ("select_export", "vm: valid != 0", "vm: valid == 0"),
        ("select_export", "src2: %z", "src2: %y"),
        ("select_compressed_export", "src1: %zw, src2: %none", "src1: %none, src2: %zw"),
    ],
    ("gcn/select/integers.rules", *SELECT): [("select_media_intrinsic", "src1: %b, src2: %c", "src1: %c, src2: %b")],
    ("gcn/select/lanes.rules", *SELECT): [
        ("select_cycle_counter", "S_MEMTIME", "S_MEMREALTIME"),
        ("select_dpp", "old: %old", "old: %x"),
        ("select_dpp", "row_mask: rows, bank_mask: banks", "row_mask: banks, bank_mask: rows"),
        ("select_dpp", "bound != 0", "bound == 0"),
        ("select_group_size", "GET_GROUPSTATICSIZE", "S_MOV_B32 0"),
        ("select_hardware_register", "simm16: which", "simm16: which + 1"),
        ("select_inactive_value", "src1: %inactive", "src1: %active"),
        ("select_lane_mode", '"strict.wwm", STRICT_WWM', '"strict.wwm", STRICT_WQM'),
        ("select_lane_mode", '"wqm", WQM', '"wqm", SOFT_WQM'),
        ("select_permutation", "addr: %lane, data0: %x", "addr: %x, data0: %lane"),
        ("select_permutation", "(permute, PERMUTE)", "(permute, BPERMUTE)"),
        ("select_swizzle", "0xffff", "0x7fff"),
        ("select_wave_compare", "value(%a), value(%b)", "value(%b), value(%a)"),
        ("select_wave_state", '"s.memtime", S_MEMTIME', '"s.memtime", S_MEMREALTIME'),
    ],
    ("gcn/select/values.rules", *SELECT): [("select_stack_restore", "log2(cpu.wave_size)", "5")],
    ("gcn/select/vectors.rules", *SELECT): [
        ("select_element", "offset: 0", "offset: 1"),
        ("select_element", "src1: 1 }", "src1: 0 }"),
        ("select_vector_element_insertion", "offset: 0", "offset: 1"),
        ("select_scalar_element_insertion", "src1: i }", "src1: i + 1 }"),
    ],
    ("gcn/valu/copies_tests.rules", *VALU): [("gather", "= i with {}", "= IMPLICIT_DEF")],
    ("gcn/valu/conditions_tests.rules", *VALU): [("mask_of_branch", "{ vcc: %mask }", "{ vcc: $exec_lo }")],
    ("gcn/valu/arithmetic_tests.rules", *VALU): [("masked_carry_in", "V { src0: %a, src1: %b,", "V { src0: %b, src1: %a,")],
    ("gcn/finish/control_flow.rules", "gcn/finish/control_flow.rules", ""): [("repeat", "S_CBRANCH_EXECNZ", "S_CBRANCH_EXECZ")],
    ("r600/select/basics.rules", *R600): [
        ("select_size", "first + n", "first + n + 1"),
        ("select_barrier", "GROUP_BARRIER", "GROUP_BARRIER\n        GROUP_BARRIER"),
    ],
    ("r600/select/private.rules", *R600): [
        ("load_private_part", "src2: 8 * bytes(load)", "src2: 8"),
        ("store_private", "src1: 2", "src1: 1"),
        ("store_private_part", "src1: %bits, src2: %old", "src1: %old, src2: %bits"),
    ],
    ("x86/split_access.rules", "x86/split_access.rules", ""): [
        ("split_load", "SHL64ri %upper, 32", "SHL64ri %upper, 31"),
        ("split_load", "%g, mem(load), 4)", "$noreg, mem(load), 0)"),
        ("split_store", "BSWAP32r %reversed", "MOV32rr %reversed"),
        ("split_immediate_store", "k >> 32", "0"),
    ],
    ("hexagon/swap_mux.rules", "hexagon/swap_mux.rules", ""): [
        ("swap_registers", "Rs32: %b, Rt32: %a", "Rs32: %a, Rt32: %b"),
        ("swap_mixed", "C2_mux${To}", "C2_mux${From}"),
        ("swap_immediates", "Ii: %b, II: %a", "Ii: %a, II: %b"),
    ],
}
