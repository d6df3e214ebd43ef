#!/usr/bin/env bash
# Runs the Julia package's tests. Usage: test.sh LIBRARY [EMULATED_LIBRARY METAL_STAND_IN]
# It takes $JULIA, else `julia`, else installs conda-forge's under build/.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cache=$here/../../build/julia

[[ -f ${1:-} ]] || { echo "usage: $0 PATH/TO/libupsweep_c.so" >&2; exit 2; }
library=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
mkdir -p "$cache"

julia=${JULIA:-$(command -v julia || echo "$cache/toolchain/bin/julia")}
if [[ -z ${JULIA:-} && ! -x $julia ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "Neither julia nor micromamba was found. Install one, or set JULIA." >&2
    exit 1
  fi
  echo "Installing conda-forge's julia into build/julia." >&2
  micromamba create -q -y -p "$cache/toolchain" --override-channels -c conda-forge julia >&2
fi

# The trailing colon keeps the depot with the standard library's compiled code. The tests call
# each of many methods once, so compiling them would take most of the time.
export JULIA_DEPOT_PATH=$cache/depot: POCL_CACHE_DIR=$cache/opencl POCL_WORK_GROUP_SPECIALIZATION=0
start=("$julia" --startup-file=no --project="$here")
UPSWEEP_LIBRARY=$library "${start[@]}" -O0 --compile=min "$here/test/runtests.jl"

(($# == 3)) || { echo "skipped the extensions' tests: they need the stand-ins, on Linux"; exit; }
UPSWEEP_LIBRARY=$2 METAL_STAND_IN=$3 "${start[@]}" -O1 "$here/test/devices.jl"
