#!/usr/bin/env bash
# Usage: sweep_test.sh CPU[:waveN]
set -euo pipefail
cpu=$1

# Usage: check MODULE COMMAND [OPTION]...
check() {
  local ir=$TEST_TMPDIR/$1.ll
  clang-22 --target=amdgcn-- -mcpu="${cpu%:*}" -nogpulib -O2 -cl-std=CL1.2 -S -emit-llvm "tools/dev/sweep/$1.cl" -o - |
    sed -E 's/ "target-(cpu|features)"="[^"]*"//g' >"$ir"
  python3 -B tools/dev/sweep/run "${@:2}" "$ir" --remir ./remir --cpus "$cpu" -j 1
}

check kernels stages
check conditions valu --all
