#!/usr/bin/env bash
# Builds and runs a user's project away from the checkout.
# Usage: check.sh CMAKE COMPILER installed BUILD_DIRECTORY   installs, and moves the prefix
#        check.sh CMAKE COMPILER fetched                     FetchContent of the last commit
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
cmake=$1 compiler=$2 how=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$root/tests/consumer" "$work/project"
cd "$work"

fail() { echo "$1" >&2; exit 1; }

components=''
if [[ $how == installed ]]; then
  "$cmake" --install "$4" --prefix "$work/first" >/dev/null
  mv first moved
  [[ -z $(find moved -name 'upsweep-mpi-targets.cmake') ]] || components+='mpi;'
  [[ -z $(find moved -name 'libupsweep_opencl.*') ]] || components+='opencl;'
  options=(-DCMAKE_PREFIX_PATH="$work/moved" -DCOMPONENTS="$components")
elif commit=$(git -C "$root" rev-parse HEAD 2>/dev/null); then
  # This checks packaging, so the kernels are built unoptimised and for one instruction set.
  options=(-DFETCH="$commit" -DCMAKE_BUILD_TYPE=Debug
    -DCMAKE_CXX_FLAGS_DEBUG=-DHWY_COMPILE_ONLY_STATIC)
else
  echo "skipped consumer.fetched: this is not a git checkout"
  exit 77
fi

"$cmake" -S project -B build -DCHECKOUT="$root" -DCMAKE_CXX_COMPILER="$compiler" \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${options[@]}" >/dev/null
"$cmake" --build build
build/index_lines project/CMakeLists.txt
build/pinned_bits
[[ $components != *mpi* ]] || "$root/tests/mpi/mpirun.sh" 2 build/particle_offsets
if [[ $components == *opencl* ]] && ! said=$(build/on_opencl 2>&1); then
  [[ $said == *'libOpenCL.so.1 cannot be loaded'* ]] || fail "on_opencl failed: $said"
  echo "skipped the run on opencl: there is no libOpenCL"
fi

if [[ $how == installed ]] && ! command -v pkg-config >/dev/null; then
  echo "skipped the build through pkg-config: there is none"
elif [[ $how == installed ]]; then
  folder=$(dirname "$(find "$work/moved" -name upsweep-cxx.pc)")
  export PKG_CONFIG_PATH=$folder:${PKG_CONFIG_PATH:-}
  read -ra flags < <(pkg-config --cflags --libs upsweep-cxx)
  "$compiler" -std=c++20 project/version.cpp "${flags[@]}" -Wl,-rpath,"$folder/.." -o version
  ./version | diff <(pkg-config --modversion upsweep-cxx) -
fi

command=$(grep '"command".*index_lines\.cpp' build/compile_commands.json)
if grep -E -- ' -(W|f)' <<<"$command"; then fail "Our flags reached the consumer."; fi
if command -v ldd >/dev/null && ldd build/index_lines | grep -E 'OpenCL|mpi'; then
  fail "The consumer links libraries that it does not use."
fi
if [[ $how == fetched ]]; then
  if grep -E '^(OpenCL|MPI|GTest|CLI11)_' build/CMakeCache.txt; then
    fail "Dependencies were sought that the consumer does not use."
  fi
  if grep -E '"file".*upsweep-src/' build/compile_commands.json | grep -v 'upsweep-src/src/'; then
    fail "More than the library was added to the consumer's build."
  fi
  "$(dirname "$(command -v "$cmake")")/ctest" --test-dir build -N | grep 'Total Tests: 0'
fi
