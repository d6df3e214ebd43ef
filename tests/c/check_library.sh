#!/usr/bin/env bash
# Checks that a built library exports only its own symbols, and runs with no driver.
# Usage: check_library.sh LIBRARY C_COMPILER WORK_DIRECTORY
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
library=$1 compiler=$2 work=$3

fail() { echo "$1" >&2; exit 1; }

declared=$(grep '^UPSWEEP_API' "$here/../../bindings/c/include/upsweep/upsweep.h" |
  grep -Eo 'upsweep_[a-z_]+\(' | tr -d '(' | sort)
exported=$(nm -D --defined-only "$library" | awk '{ print $NF }' | sort)
[[ $exported == "$declared" ]] || fail "the library exports: $exported"

needed=$(objdump -p "$library" | grep NEEDED)
if grep -Ei 'opencl|cuda|upsweep' <<<"$needed"; then fail "the library needs the above to load"; fi

# Empty files hide the real ones.
mkdir -p "$work/no_drivers"
touch "$work"/no_drivers/{libOpenCL.so.1,libcuda.so.1}
"$compiler" -std=c99 -I"$here"/../../{bindings/c/,}include "$here/interface_test.c" "$library" -lm \
  -o "$work/interface_test"
LD_LIBRARY_PATH=$work/no_drivers:$(dirname "$library") "$work/interface_test" | tee "$work/reasons"
grep -Eq '^upsweep::gpu: (not built|there is no device)' "$work/reasons" || fail "gpu gave no reason"
grep -Eq '^upsweep::opencl: (not built|libOpenCL)' "$work/reasons" || fail "opencl gave no reason"
