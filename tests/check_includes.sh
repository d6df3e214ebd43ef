#!/usr/bin/env bash
# Fails if an include points away from core/, or a dependency is used outside its place.
# Usage: check_includes.sh [ROOT]
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"
status=0

# forbid WHY PATTERN EXCEPTION DIRECTORY...: EXCEPTION is matched against "file:line:text".
forbid() {
  local found
  found=$(grep -rnE --exclude=CMakeLists.txt "$2" "${@:4}") || (($? == 1))
  if found=$(grep -vE "$3|^$" <<<"$found"); then
    printf '%s:\n%s\n' "$1" "$found"
    status=1
  fi
}

# includes_only DIRECTORY ALLOWED: ALLOWED is how paths of our own headers may start.
includes_only() {
  forbid "$1 may include only $2" '^# *include *("|<upsweep/)' "include *[\"<]($2)" "$1"
}

headers=include/upsweep
includes_only $headers/core 'upsweep/core/'
includes_only $headers/algorithm 'upsweep/(core|algorithm)/'
for directory in "$headers"/backend/*; do
  allowed="core|backend/${directory##*/}"
  [[ ! $directory =~ /(cpu|opencl|metal)$ ]] || allowed+='|backend/compiled'
  [[ $directory != */openmp ]] || allowed+='|backend/cpu'
  # It runs on a local back end, by default the host's.
  [[ $directory != */mpi ]] || allowed+='|backend/(cpu|serial)'
  includes_only "$directory" "upsweep/($allowed)/"
done
includes_only $headers/backend/gpu/platform 'upsweep/(core|backend/gpu/platform)/'
includes_only src/cpu/simd 'upsweep/(core|backend/cpu)/|cpu/simd/|engine/(conversions|gaps|host_memory).hpp'
includes_only src/cpu 'upsweep/(core|backend/cpu)/|cpu/|engine/(byte_order|carries|conversions|gaps|host_gaps|host_memory).hpp'
includes_only src/device 'upsweep/(core|backend/(opencl|metal))/|device/|engine/(gaps|host_memory|step_input).hpp|kernel_text.hpp'
includes_only src/engine 'upsweep/(core|algorithm|backend/(compiled|cpu|serial))/|engine/'
forbid 'Only src/device/opencl knows its vendor' 'include.*opencl/|\<(cl[A-Z_]|CL_)[A-Za-z_]+' \
  '^src/device/(opencl/|kernels/|source.cpp:.*cl_khr_fp64)' src/device
forbid 'Only src/device/metal knows its vendor' 'include.*metal/|mtl::' '^src/device/metal/' src/device
forbid 'Only the suite and its runners include cases' '"conformance/cases/' \
  '^conformance/(cases/|runners/|suite.hpp)' conformance
forbid 'Only runners include runners' '"conformance/runners/' '^conformance/runners/' conformance

forbid 'Highway belongs in src/cpu/simd' '[<"]hwy/|hwy::|HWY_' '^src/cpu/simd/' include src conformance
forbid 'oneTBB belongs in src/cpu/own_pool.cpp' '[<"/]tbb[/.]|tbb::' '^src/cpu/own_pool.cpp:' include src conformance
forbid 'CUDA and HIP belong in gpu/platform' \
  '<cuda[_./]|[<"](hip/|cub/|thrust/)|\<(cuda|hip)[A-Z]|UPSWEEP_GPU_(API|CALL)|(thread|block)Idx' \
  "^$headers/backend/gpu/platform/|^src/cuda/host_side.hpp" include src
forbid 'OpenCL belongs in src/device/opencl' '[<"](Open)?CL/' '^src/device/opencl/' include src
forbid 'MPI belongs in backend/mpi' '[<"]mpi\.h[>"]' "^$headers/backend/mpi/" include src conformance
exit "$status"
