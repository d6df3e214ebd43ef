#!/usr/bin/env bash
# Builds a folder that tests and measures the gpu back end on a machine with only NVIDIA's driver.
# Usage: build.sh PACK WORK_DIRECTORY CUDA_ARCHITECTURES
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../../.." && pwd)
pack=$1
work=$2
most_mebibytes=60
programs=(conformance_gpu cuda_arguments c_sweep_gpu c_gaps_gpu bench_gpu bench_gpu_c sweep_gpu)

cccl=$("$here/../fetch_cccl.sh" "$root/build/cccl")
# The C library's CPU kernels do not run here, so it gets only the plainest.
cmake -S "$root" -B "$work" -G Ninja --log-level=WARNING -DUPSWEEP_CUDA=ON -DUPSWEEP_C_CUDA=ON \
  -DUPSWEEP_OPENCL=OFF -DUPSWEEP_MPI=OFF -DUPSWEEP_CLI=OFF -DUPSWEEP_BUILD_EXAMPLES=OFF \
  -DUPSWEEP_METAL=OFF -DBUILD_TESTING=OFF \
  -DUPSWEEP_CCCL_DIR="$cccl" -DCMAKE_CUDA_ARCHITECTURES="$3" \
  -DCMAKE_CXX_FLAGS=-DHWY_COMPILE_ONLY_SCALAR \
  -DCMAKE_CUDA_FLAGS_RELEASE='-O1 -Xfatbin=-compress-all' >/dev/null
cmake --build "$work" -j "${UPSWEEP_JOBS:-$(getconf _NPROCESSORS_ONLN)}" --target "${programs[@]}" >&2

rm -rf "$pack"
mkdir -p "$pack/bin" "$pack/lib"
cp "$here/run" "$pack/"
for program in "${programs[@]}"; do strip -o "$pack/bin/$program" "$work/$program"; done
# Every system has the C run-time, which also must be its own.
ldd "$work/c_sweep_gpu" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|rt|pthread)\.so/ { print $1, $3 }' |
  while read -r name path; do strip -o "$pack/lib/$name" "$path"; done
{
  echo "Upsweep $(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$work/CMakeCache.txt")," \
    "commit $(git -C "$root" describe --always --dirty 2>/dev/null || echo unknown), for $3"
  nvcc --version | grep release
} >"$pack/built-from"

size=$(du -sm --apparent-size "$pack" | cut -f 1)
((size < most_mebibytes)) || { echo "$pack has $size MiB; the limit is $most_mebibytes." >&2; exit 1; }
echo "$pack has $size MiB. Copy it to a machine with an NVIDIA GPU, and start its script 'run'."
