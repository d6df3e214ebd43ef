#!/usr/bin/env bash
# Compiles and links the conformance suite for real GPUs, and inspects the sum kernels.
# Usage: check_compilers.sh cuda|hip WORK_DIRECTORY
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
here=$root/tests/gpu
mkdir -p "$2"
cd "$2"

fail() { echo "$1" >&2; exit 1; }

# all_zero COUNT PATTERN FILE: the figure in each of COUNT matches is 0.
all_zero() {
  local figures
  figures=$(grep -Eo "$2" "$3" | grep -Eo '[0-9]+')
  (($(wc -l <<<"$figures") == $1)) || fail "expected $1 figures for '$2' in $PWD/$3"
  if grep -qv '^0$' <<<"$figures"; then fail "a sum kernel spills: '$2' in $PWD/$3"; fi
}

# Status 77 is the suite saying that there is no GPU.
run_if_possible() { "$@" || (($? == 77)); }

# Five scans and five reductions. The count also shows that one line compiles no other kernel.
kernels=10
inspected="sum_kernels $kernels
many_line_sum_kernels 21"

check_cuda() {
  local nvcc=(nvcc -std=c++20 --extended-lambda -Werror all-warnings -I"$root/include" -I"$root")
  # The front end runs once for all three. Host code is left unoptimised; device code never is.
  local targets=(-gencode 'arch=compute_75,code=[sm_75,sm_80,sm_90]') name count words cccl

  while read -r name count; do
    "${nvcc[@]}" "${targets[@]}" -Xptxas -v -x cu -fatbin "$here/$name.cpp" -o "$name.fatbin" \
      2>"$name.txt" || fail "$(cat "$name.txt")"
    all_zero $((3 * count)) '[0-9]+ bytes spill stores' "$name.txt"
    all_zero $((3 * count)) '[0-9]+ bytes stack frame' "$name.txt"
  done <<<"$inspected"
  "${nvcc[@]}" -arch=sm_90 -x cu -ptx "$here/sum_kernels.cpp" -o sums.ptx
  awk -v want="$kernels" '/\.entry/ { seen = 0 }
    /ld\.global(\.nc)?\.(v4\..32|v2\..64)|cp\.async.*, 16;/ && !seen++ { wide++ }
    END { exit wide != want }' sums.ptx || fail "a sum kernel has no 16-byte load"

  while read -r name words; do
    # The device's pass alone is quicker, and rejects most.
    if "${nvcc[@]}" -D"$name" -ptx "$here/misuse.cu" -o misuse.ptx 2>misuse.txt &&
      "${nvcc[@]}" -D"$name" -c "$here/misuse.cu" -o misuse.o 2>misuse.txt; then
      fail "$name compiled"
    fi
    grep -m1 error misuse.txt | grep -q "$words" || fail "$name: no '$words' in $(cat misuse.txt)"
  done < <(sed -En 's|.*defined\(([A-Z_]+)\) +// (.*)|\1 \2|p' "$here/misuse.cu")

  # For the oldest and the newest, with PTX for any other card.
  "${nvcc[@]}" -gencode 'arch=compute_75,code=[sm_75,sm_90,compute_75]' -x cu \
    "$here/conformance.cpp" "$root/conformance/runners/gpu.cpp" -o conformance_gpu
  # Beside CUB's, the benchmarks' kernels are the suite's, and so only their source is checked.
  cccl=$("$here/fetch_cccl.sh" "$root/build/cccl")
  for name in "$root"/bench/gpu/*.cu; do
    "${nvcc[@]}" -I"$cccl" -I"$root/bindings/c/include" -arch=sm_90 --fdevice-syntax-only \
      -ptx "$name" -o bench.ptx
  done
  cmake -S "$root" -B project -G Ninja --log-level=WARNING -DUPSWEEP_CPU=OFF -DUPSWEEP_CUDA=ON \
    -DUPSWEEP_OPENCL=OFF -DUPSWEEP_METAL=OFF \
    -DCMAKE_CUDA_ARCHITECTURES=90 -DCMAKE_CUDA_FLAGS_RELEASE='-Werror all-warnings' >/dev/null
  cmake --build project --target cuda_arguments
  project/cuda_arguments
  run_if_possible ./conformance_gpu
  cmake --install project --prefix "$PWD/prefix" >/dev/null
  cmake -S "$here/consumer" -B consumer -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix" \
    -DCMAKE_CUDA_ARCHITECTURES=90 >/dev/null
  cmake --build consumer
  echo "CUDA: compiled and linked for sm_75 and sm_90, with no spills in the sum kernels there or for sm_80."
}

check_hip() {
  local libraries arch name count target=${UPSWEEP_HIP_ARCH:-gfx90a}
  libraries=$(dirname "$(dpkg -L rocm-device-libs | grep '/ocml\.bc$')")
  local hip=(clang++-19 -std=c++20 -O2 -Wall -Wextra -Werror -I"$root/include" -I"$root" -x hip
    --rocm-path=/usr -mcode-object-version=4 --rocm-device-lib-path="$libraries")
  for arch in gfx90a gfx1030; do
    while read -r name count; do
      "${hip[@]}" --offload-arch="$arch" --offload-device-only -S "$here/$name.cpp" \
        -o "$name.$arch.s" -Wno-unused-command-line-argument
      all_zero "$count" 'vgpr_spill_count: +[0-9]+' "$name.$arch.s"
      all_zero "$count" 'private_segment_fixed_size: +[0-9]+' "$name.$arch.s"
    done <<<"$inspected"
  done
  hip+=(-O1 -Xarch_host -O0 --offload-arch="$target")
  "${hip[@]}" "$here/hip_arguments.cu" -o hip_arguments -lamdhip64
  ./hip_arguments
  "${hip[@]}" "$here/conformance.cpp" "$root/conformance/runners/gpu.cpp" -o conformance -lamdhip64
  run_if_possible ./conformance
  echo "HIP: compiled and linked for $target, with no spills in the sum kernels for gfx90a or gfx1030."
}

"check_$1"
