#!/usr/bin/env bash
# Usage: fuzz.sh [SECONDS]
# Fuzzes the .npy header parser under AddressSanitizer and UBSan. An input that breaks it is left
# in build/fuzz/found; add it to test_bad_input.py.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$root/build/fuzz
compiler=${FUZZ_CXX:-clang++-19}
if ! command -v "$compiler" >/dev/null; then
  echo "skipped fuzzing: $compiler was not found; set FUZZ_CXX to a Clang with libFuzzer"
  exit 77
fi

mkdir -p "$work/corpus" "$work/found"
"$compiler" -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -D_GLIBCXX_ASSERTIONS -I "$root" -I "$root/include" -I "$root/bindings/c/include" \
  "$root/cli/npy_header.cpp" "$root/tests/cli/fuzz_header.cpp" -o "$work/fuzz_header"

cd "$work"
printf "\x93NUMPY\x01\x00\x3a\x00{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }\n" \
  >corpus/file
echo "{'descr': '>i8', 'fortran_order': True, 'shape': (10L, 0, 288230376151711L), }" >corpus/old
echo "{'shape': (), \"descr\": '|b1', 'fortran_order': False}" >corpus/scalar
echo "{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (2, 3), }" >corpus/structured
./fuzz_header corpus -max_total_time="${1:-60}" -max_len=512 -timeout=5 -artifact_prefix=found/ \
  -verbosity=0 -print_final_stats=1
