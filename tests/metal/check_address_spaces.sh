#!/usr/bin/env bash
# Metal wants every pointer to name its address space, which the stand-in's C++ cannot check. So the
# texts that the library sends are also compiled as C++ for OpenCL, where an unmarked one shows.
# Usage: check_address_spaces.sh DIRECTORY_OF_THE_METAL_TESTS
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# It reads the standard input.
is_sound() {
  sed -E 's/\[\[[a-z_]+(\([0-9]+\))?\]\]//g' |
    clang-19 -x clcpp -cl-std=clc++2021 -cl-no-stdinc -w -I"$here/stand_in" -fsyntax-only \
      -fno-color-diagnostics -Xclang -ast-dump - >"$work/tree" &&
    ! grep -E "(VarDecl|CStyleCastExpr) .*'[^']*__generic[^']* \*" "$work/tree"
}

mkdir "$work/texts"
STAND_IN_SAVES_TO=$work/texts LD_PRELOAD=$1/libmetal_stand_in.so "$1/conformance_metal" buffers 9 \
  pinned/ mapped/ recurrence/segments "compaction/select by" "compaction/run lengths" \
  offsets/ search/float "segments/float plus" "axes/float plus" pieces/float \
  "user/grouping of 24" >/dev/null
texts=("$work"/texts/*)
for text in "${texts[@]}"; do
  is_sound <"$text" || { echo "A pointer above has no address space, or the wrong one." >&2; exit 1; }
done
for spoiling in 's/private const block/const block/' 's/private const block/global const block/'; do
  if sed "$spoiling" "${texts[0]}" | is_sound >/dev/null 2>&1; then
    echo "The check does not notice $spoiling." >&2
    exit 1
  fi
done
echo "Every pointer names its address space, in ${#texts[@]} programs."
