#!/usr/bin/env bash
# Builds the libraries and the public headers with conda-forge's newest GCC, and its newest Clang on
# libc++. Warnings are errors.
# Usage: check_newest.sh PREFIX FLAG_FOR_FEW_INSTRUCTION_SETS
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
prefix=$1

if [[ ! -x $prefix/bin/clang++ ]]; then
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    gxx clangxx libcxx-devel llvm-openmp libhwy tbb-devel >&2
fi
# These compilers do not look in the system's directories.
mkdir -p "$prefix/opencl"
ln -sfn /usr/include/CL "$prefix/opencl/CL"

# check COMPILER [FLAG]
check() {
  local work=$prefix-$1
  cmake -S "$root" -B "$work" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER="$prefix/bin/$1" \
    -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_FLAGS="${2:-} '$few_isas'" -DUPSWEEP_WERROR=ON \
    -DOpenCL_INCLUDE_DIR="$prefix/opencl" -DOpenCL_LIBRARY=OpenCL -DUPSWEEP_MPI=OFF \
    -DUPSWEEP_CLI=OFF -DUPSWEEP_BUILD_EXAMPLES=OFF -DBUILD_TESTING=OFF >/dev/null
  cmake --build "$work" -j "${UPSWEEP_JOBS:-$(getconf _NPROCESSORS_ONLN)}" --target upsweep_c >&2
  "$prefix/bin/$1" ${2:+"$2"} -std=c++20 -O2 -fopenmp -Wall -Wextra -Wpedantic -Wshadow -Wconversion \
    -Wsign-conversion -Werror -I"$root/include" "$root/tests/hardening/public_headers.cpp" \
    "$work/src/libupsweep.a" -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lhwy -ltbb -ldl -pthread \
    -o "$work/public_headers"
  "$work/public_headers"
  echo "$("$prefix/bin/$1" --version | head -n 1) builds the libraries and headers with no warning."
}

few_isas=$2
check g++
check clang++ -stdlib=libc++
