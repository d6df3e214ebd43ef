#!/usr/bin/env bash
# Compiles what depends on the system against the headers of macOS, which Zig's package carries.
# Usage: check_macos_headers.sh DIRECTORY_WITH_ZIGS_VENV BUILD_DIRECTORY
set -euo pipefail
cd "$(dirname "$0")/../.."
zig=$("$1/venv/bin/python" -c 'import ziglang; print(ziglang.__path__[0])')/lib

# The libraries' headers are the same on any system, so they are borrowed without the rest of Linux's.
borrowed=$1/include
mkdir -p "$borrowed/OpenCL"
for name in CL CLI gtest hwy oneapi tbb; do ln -sfn "/usr/include/$name" "$borrowed/$name"; done
echo '#include <CL/cl.h>' >"$borrowed/OpenCL/opencl.h"

# Apple's Clang leaves modules off, and its headers look for that.
compile=("${zig%/lib}/zig" clang --target=arm64-apple-macos13.3 -std=c++20 -fsyntax-only -nostdinc -Wall -Werror
  -fno-cxx-modules
  -isystem "$zig/libcxx/include" -isystem "$zig/libcxxabi/include"
  -isystem "$zig/include" -isystem "$zig/libc/include/any-darwin-any"
  -isystem "$borrowed" -I. -Iinclude -Isrc -Ibindings/c/include -I"$2/src/device"
  -DUPSWEEP_VERSION='""' -DUPSWEEP_C_HAS_METAL -DUPSWEEP_C_HAS_OPENCL -DUPSWEEP_CONFORMS_ON_METAL)
# Zig keeps the configuration of libc++ in its driver, and says it when asked.
read -ra settings < <("${zig%/lib}/zig" c++ -target aarch64-macos -x c++ -E -dM - </dev/null |
  awk '$2 ~ /^_LIBCPP/ { printf "-D%s=%s ", $2, $3 } END { print "" }')

printf '%s\n' cli/*.cpp bindings/c/src/*.cpp src/cpu/{own_pool,threads}.cpp src/cpu/simd/dispatch.cpp \
  src/device/*.cpp src/device/metal/*.cpp src/device/opencl/{queue,runtime}.cpp \
  conformance/runners/metal.cpp tests/metal/{conformance,metal_test}.cpp |
  xargs -P "${UPSWEEP_JOBS:-$(getconf _NPROCESSORS_ONLN)}" -n 1 "${compile[@]}" "${settings[@]}"
echo "The source compiles against the headers of macOS."
