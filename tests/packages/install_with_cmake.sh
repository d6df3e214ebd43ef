#!/usr/bin/env bash
# Inside check.sh's root: a user's project takes Upsweep installed, and by FetchContent.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

git clone --quiet "$root" checkout
build=$PWD/checkout/build/package
# Position-independent, as pip's build is, to share its objects.
cmake -S checkout -B "$build" -DCMAKE_POSITION_INDEPENDENT_CODE=ON >/dev/null
cmake --build "$build" --target upsweep_c upsweep_cli process_{plugin,unload} scarce_threads >/dev/null
# Unloading and scarce threads depend on how oneTBB is linked.
ctest --test-dir "$build" --output-on-failure -R '^(process[.](unload|threads)|c[.]installed|cli[.]installed)'
if nm --demangle --extern-only "$build/src/libupsweep.a" | grep -E '\<(hwy|tbb)::'; then
  echo "Those would clash with a program's own Highway or oneTBB." >&2
  exit 1
fi

"$root/tests/consumer/check.sh" cmake g++ installed "$build"
"$root/tests/consumer/check.sh" cmake g++ fetched
