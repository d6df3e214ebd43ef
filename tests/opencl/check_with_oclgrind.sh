#!/usr/bin/env bash
# Runs the conformance suite at small sizes under Oclgrind, which only logs what it finds.
# Usage: check_with_oclgrind.sh CONFORMANCE_PROGRAM
set -euo pipefail
suite=$1
log=$(mktemp)
trap 'rm "$log"' EXIT

export UPSWEEP_TEST_KEEP_BUFFERS=1

# Unoptimised, since it does not know all that LLVM can emit.
check() {
  oclgrind --build-options -cl-opt-disable "${checks[@]}" \
    --check-api --log "$log" "$suite" "$@"
  [[ ! -s $log ]] || { head -n 60 "$log"; exit 1; }
}

races=(--data-races --uniform-writes)

# Wrong offsets leave the output unspecified, so two writes to it may meet. None may stray outside.
checks=(--uninitialized)
check --gpu-kernels --longest=5000 refusal/offsets

checks=(--uninitialized "${races[@]}")

# Between them, every kernel, with and without the order, and with a struct for its state.
check --gpu-kernels --longest=33000 pinned/float 'fault/a partial tile' fault/operands
check --gpu-kernels --longest=26000 --thin=20 \
  axes/{'float plus',int32,24-byte,search} segments/{'float plus',24-byte,search} \
  compaction/{'select 4-byte','select by','float sums'} recurrence/{axes,segments}
check --host --gpu-kernels --limit=13000 --longest=40000 --thin=30 {axes,segments}/'float plus'
# That check crashes on the vector shuffles in a processor's sums.
checks=("${races[@]}")
check --longest=5000 order/appending
echo "Oclgrind found no race, no uninitialised value and no misuse of the API."
