#!/usr/bin/env bash
# The headers and Julia's package give the version that CMake has.
# Usage: version_test.sh CXX_COMPILER VERSION
set -euo pipefail
cd "$(dirname "$0")/.."
compiler=$1 version=$2

# expect WHERE FOUND
expect() { [[ $2 == "$version" ]] || { echo "$1 has $2, not $version." >&2; exit 1; }; }

expect Project.toml "$(sed -n 's/^version = "\(.*\)"/\1/p' bindings/julia/Project.toml)"

for header in upsweep.hpp gpu.hpp metal.hpp mpi.hpp opencl.hpp; do
  grep -qx '#include "upsweep/version.h"' "include/upsweep/$header" ||
    { echo "$header does not give the version." >&2; exit 1; }
done
expect upsweep.h "$(printf '%s\n' '#include <upsweep/upsweep.h>' \
  'UPSWEEP_VERSION_MAJOR UPSWEEP_VERSION_MINOR UPSWEEP_VERSION_PATCH' |
  "$compiler" -x c -E -P -Iinclude -Ibindings/c/include - | tail -n 1 | tr ' ' .)"
