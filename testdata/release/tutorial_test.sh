#!/usr/bin/env bash
set -euo pipefail
here=testdata/release
./remir lint --strict $here/field.rules
./remir rewrite --verify --rules $here/field.rules $here/kernel.mir | grep '%3:vgpr_32 = V_BFE_U32_e64 %0, 8, 8'
