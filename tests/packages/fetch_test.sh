#!/usr/bin/env bash
# Checks how a dependency is fetched, on archives that it makes itself.
# Usage: fetch_test.sh CMAKE
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
cmake=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir good changed project kept
for name in good changed; do
  echo "$name" >"$name/content"
  "$cmake" -E tar czf "$name.tar.gz" "$name"
done
cp good.tar.gz kept/another-name.tar.gz
checksum=$("$cmake" -E sha256sum good.tar.gz | cut -d ' ' -f 1)
cat >project/CMakeLists.txt <<TEXT
cmake_minimum_required(VERSION 3.22)
project(fetching NONE)
include("$root/cmake/fetch.cmake")
foreach(name IN LISTS SERVED)
  list(APPEND upsweep_thing_pins "file://$work/\${name}.tar.gz" $checksum)
endforeach()
upsweep_fetch(thing Thing \${NEED})
if(upsweep_thing_source)
  file(READ \${upsweep_thing_source}/content content)
  message(STATUS "It holds \${content}")
endif()
TEXT

# expect STATUS WORDS [CMAKE ARGS]
expect() {
  rm -rf build
  expect_again "$@"
}

expect_again() {
  local status=0
  "$cmake" -S project -B build "${@:3}" >log 2>&1 || status=$?
  [[ $status == "$1" && $(tr -s '\n ' ' ' <log) == *"$2"* ]] ||
    { cat log; echo "Expected status $1 and '$2' from: ${*:3}"; exit 1; }
}

expect 0 'It holds good' -DSERVED='absent;changed;good'
expect 1 "not $checksum" -DSERVED=changed -DNEED=REQUIRED
expect 0 'does without Thing' -DSERVED=absent
expect 0 'It holds good' -DSERVED=absent -DUPSWEEP_ARCHIVES="$work/kept"
expect 0 'It holds changed' -DSERVED=good -DFETCHCONTENT_SOURCE_DIR_UPSWEEP_THING="$work/changed"
expect 1 'UPSWEEP_FETCH is NEVER' -DSERVED=good -DNEED=REQUIRED -DUPSWEEP_FETCH=NEVER
expect 1 'needs Thing' -DSERVED=good -DNEED=REQUIRED -DFETCHCONTENT_FULLY_DISCONNECTED=ON
UPSWEEP_ARCHIVES=$work/kept expect_again 0 'It holds good'
expect 1 'not a folder' -DFETCHCONTENT_SOURCE_DIR_UPSWEEP_THING="$work/absent"
