# shellcheck shell=bash
# What the project's scripts need to set a machine up. Source it. It writes nothing to stdout.

export REMIR_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/remir

fail() {
  printf '%s\n' "$@" >&2
  exit 2
}

# Installs those of the named Debian packages that are missing. Other systems bring their own.
need_packages() {
  command -v dpkg-query >/dev/null || return 0
  local installed package missing=() sudo=()
  installed=$(dpkg-query --show --showformat='${db:Status-Status}:${Package} ' "$@" 2>/dev/null || true)
  for package in "$@"; do
    [[ " $installed" == *" installed:$package "* ]] || missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0

  echo "remir: installing the missing Debian packages: ${missing[*]}" >&2
  [[ $(id -u) -eq 0 ]] || sudo=(sudo)
  # One broken source must not stop an install that the others can serve.
  "${sudo[@]}" apt-get update -qq >&2 </dev/null || true
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=600 "${missing[@]}" >&2 </dev/null ||
    fail "remir: could not install them. As root, run:" "  apt-get install ${missing[*]}"
}

# Usage: conda_install PREFIX PACKAGE...  Returns 1 if there is neither micromamba nor conda.
conda_install() {
  local prefix=$1 installer
  shift
  installer=$(command -v micromamba || command -v conda) || return 1
  echo "remir: installing $* from conda-forge into $prefix" >&2
  "$installer" create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2 </dev/null || {
    rm -rf "$prefix"
    fail "remir: $installer could not install $*"
  }
}

# Usage: cxx_flags FILE  Prints the options that compile it by itself at the project's top, one a line.
cxx_flags() {
  printf '%s\n' -std=c++20 -I. -isystem bazel-bin -isystem "$(llvm-config-22 --includedir)"
  # One of dtl's templates, which nothing here uses, is ill-formed.
  if grep -q '^#include <dtl/' "$1"; then echo -fdelayed-template-parsing; fi
}
