#!/usr/bin/env bash
# Installs the last commit in each way that a user can, in a Debian root that has none of the
# dependencies and no network. The packages are unoptimised, and so not for use.
# `fetched` builds the pinned dependencies with optimisation, and tests the kernels on them.
# Usage: check.sh WORK_DIRECTORY [pip | wheel | cmake | fetched | conda | workflow]...
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
mkdir -p "$1"
work=$(cd "$1" && pwd)
shift
(($# > 0)) || set -- pip wheel cmake fetched conda workflow

# With the same compiler and relative paths in each build, ccache compiles most files once.
settings=(CCACHE_BASEDIR=/tmp CCACHE_COMPILERCHECK=content CMAKE_GENERATOR='Unix Makefiles'
  CXX=c++ SKBUILD_BUILD_DIR=build/package
  CMAKE_BUILD_PARALLEL_LEVEL="${UPSWEEP_JOBS:-$(getconf _NPROCESSORS_ONLN)}")
quickly=(CCACHE_DIR="$work/shared/ccache" CMAKE_CXX_COMPILER_LAUNCHER="$here/compile_quickly.sh")

make_root() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" rm -rf "$work/root.partial"
  "${as_root[@]}" debootstrap --variant=minbase \
    --include=g++,make,cmake,git,pkgconf,ccache,python3-venv,python3-dev \
    bookworm "$work/root.partial" >"$work/root.log"
  mv "$work/root.partial" "$work/root"
}

prepare_root() {
  [[ -d $work/root ]] || make_root
  if grep -E '^Package: .*(hwy|tbb|cli11|opencl)' "$work/root/var/lib/dpkg/status"; then
    echo "The root has those dependencies." >&2
    exit 1
  fi
  cmake -DFOLDER="$work/shared/archives" -P "$here/download_archives.cmake"
  [[ -d $work/venv ]] || python3 -m venv "$work/venv"
  "$work/venv/bin/pip" download --quiet --only-binary=:all: --python-version 3.11 \
    --dest "$work/shared/wheels" scikit-build-core 'nanobind<4' numpy build auditwheel patchelf pytest
}

# in_root SCRIPT [ARGUMENT...]: there, the checkout is /mnt and the shared folder is /srv.
in_root() {
  bwrap --ro-bind "$work/root" / --ro-bind "$root" /mnt --bind "$work/shared" /srv --tmpfs /tmp \
    --dev /dev --proc /proc --unshare-net --die-with-parent --chdir /tmp \
    env -i PATH=/usr/bin HOME=/tmp LANG=C.UTF-8 "${settings[@]}" CCACHE_DIR=/srv/ccache \
    CMAKE_CXX_COMPILER_LAUNCHER=/mnt/tests/packages/compile_quickly.sh \
    PIP_NO_INDEX=1 PIP_FIND_LINKS=/srv/wheels UPSWEEP_ARCHIVES=/srv/archives \
    "/mnt/tests/packages/$1" "${@:2}"
}

install_tools() {
  [[ -x $work/tools/bin/rattler-build ]] ||
    micromamba create --quiet --yes --prefix "$work/tools" --override-channels --channel conda-forge \
      rattler-build actionlint >&2
}

check_pip() {
  prepare_root
  in_root install_with_pip.sh
}

check_cmake() {
  prepare_root
  in_root install_with_cmake.sh
}

# Built outside the root, so auditwheel has the system's libraries to put in.
check_wheel() {
  prepare_root
  rm -rf "$work/built" "$work/shared/repaired"
  "$work/venv/bin/pip" install --quiet --no-compile auditwheel patchelf
  env "${settings[@]}" "${quickly[@]}" SKBUILD_CMAKE_DEFINE=UPSWEEP_FETCH=NEVER \
    "$work/venv/bin/pip" wheel --quiet --no-deps --no-cache-dir --wheel-dir "$work/built" \
    "git+file://$root@$(git -C "$root" rev-parse HEAD)"
  PATH=$work/venv/bin:$PATH auditwheel repair --wheel-dir "$work/shared/repaired" "$work"/built/*.whl
  if [[ $(echo "$work"/shared/repaired/*.whl) != *-cp311-* ]] ||
    ! printf '%s\n' "$(getconf GNU_LIBC_VERSION)" 'glibc 2.36' | sort -VC; then
    echo "skipped the wheel's use: it was built for another system than Debian 12, with Python 3.11"
    return
  fi
  in_root use_package.sh "/srv/repaired/$(basename "$work"/shared/repaired/*.whl)"
}

# Shared too, which no other check is.
check_fetched() {
  local build=$work/fetched jobs=${UPSWEEP_JOBS:-$(getconf _NPROCESSORS_ONLN)}
  cmake -DFOLDER="$work/shared/archives" -P "$here/download_archives.cmake"
  cmake -S "$root" -B "$build" -G Ninja -DUPSWEEP_FETCH=ALWAYS -DBUILD_SHARED_LIBS=ON \
    -DUPSWEEP_ARCHIVES="$work/shared/archives" -DUPSWEEP_METAL=OFF -DUPSWEEP_MPI=OFF
  cmake --build "$build" -j "$jobs" --target conformance_cpu c_gaps_test stress_test
  "$build/tests/conformance_cpu" best 3
  "$build/tests/conformance_cpu" others 3
  "$build/tests/c/c_gaps_test" cpu 3000
  "$build/tests/hardening/stress_test" 3
}

check_conda() {
  install_tools
  rm -rf "$work/checkout" "$work/conda"
  git clone --quiet "$root" "$work/checkout"
  env "${quickly[@]}" CPU_COUNT="${UPSWEEP_JOBS:-$(getconf _NPROCESSORS_ONLN)}" \
    "$work/tools/bin/rattler-build" build --experimental --channel conda-forge --no-build-id \
    --env-isolation none --package-format conda:1 --output-dir "$work/conda" \
    --recipe "$work/checkout/packaging/conda"
}

check_workflow() {
  install_tools
  "$work/tools/bin/actionlint" "$root"/.github/workflows/*.yml
}

mkdir -p "$work/shared"
for name in "$@"; do
  [[ $(type -t "check_$name") == function ]] || { echo "There is no check called $name." >&2; exit 2; }
done
for name in "$@"; do
  "check_$name"
  echo "The check of $name has ended, $SECONDS s from the start."
done
