#!/usr/bin/env bash
# The pack's script, over the emulator and over stand-ins that fail, hang and find no GPU.
# Usage: run_test.sh CONFORMANCE_EMULATED
set -euo pipefail
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
mkdir bin
cp "$(dirname "$0")/run" .
echo 'a test' >built-from

stand_in() { printf '#!/bin/sh\n%s\n' "$2" >"bin/$1" && chmod +x "bin/$1"; }
fail() { echo "$1" >&2; cat output >&2; exit 1; }
expect_line() { grep -Eq "$2" "$1" || fail "$1 lacks '$2'"; }

expect_status() {
  local status=0
  ./run "${@:2}" >output 2>&1 || status=$?
  ((status == $1)) || fail "run ${*:2} gave $status, not $1"
}

ln -s "$1" bin/conformance_gpu
OUT=passing expect_status 0 --only smoke,faults --limit 300
expect_line passing/report.txt '^smoke +passed'
expect_line passing/report.txt '^5 passed, 0 failed, 0 skipped'
expect_line passing/log.txt 'running huge/five faults/an offset wraps'
if grep -q running passing/report.txt; then fail "the report names cases that passed"; fi

rm bin/conformance_gpu
stand_in conformance_gpu 'true'
stand_in bench_gpu 'echo "  running a wrong row"; exit 3'
stand_in c_sweep_gpu 'echo "  running an endless case"; trap "" TERM; while :; do sleep 1; done'
stand_in bench_gpu_c 'true'
stand_in sweep_gpu 'exit 77'
expect_status 1 --only speed,suite,c,sweep --limit 4 failing
expect_line failing/report.txt '^speed +FAILED with status 3'
expect_line failing/report.txt '^suite +FAILED with status 127'
expect_line failing/report.txt '^c +RAN OUT OF TIME'
expect_line failing/report.txt 'running an endless case'
expect_line failing/report.txt '^sweep +skipped'

expect_status 2 --only smok
stand_in conformance_gpu 'exit 77'
expect_status 77 absent
expect_line output 'There is no GPU'
[[ ! -e absent ]] || fail "a report was written with no GPU"

# Each stage may take two seconds more to be stopped, and so may the ten that look for a GPU.
sed -n 's/^stages=(\(.*\))/\1/p' run | tr ' ' '\n' |
  awk -F: '{ all += $2 + 2 } NR == 4 { first = all } END { exit !(NR == 8 && first < 120 && all + 12 < 600) }' ||
  fail "the stages' limits are too long"
