#!/usr/bin/env bash
# Usage: sweep_test.sh CPU[:waveN]
set -euo pipefail
ir=$TEST_TMPDIR/kernels.ll
clang-22 --target=amdgcn-- -mcpu="${1%:*}" -nogpulib -O2 -cl-std=CL1.2 -S -emit-llvm tools/dev/sweep/kernels.cl -o - |
  sed -E 's/ "target-(cpu|features)"="[^"]*"//g' >"$ir"
python3 -B tools/dev/sweep/run stages "$ir" --remir ./remir --cpus "$1" -j 1
