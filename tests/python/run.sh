#!/usr/bin/env bash
# Builds the Python package in build/release, where the library is already compiled, and checks it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$root/build/release
venv=$root/build/venv
python=$venv/bin/python
tools=('numpy>=2' 'nanobind==3.*' 'pytest==9.*' 'hypothesis==6.*' 'ruff==0.17.*' 'mypy==2.5.*')

usage() {
  cat <<'TEXT'
usage: tests/python/run.sh [--torch] [PYTEST ARGS]  run the tests; without --torch, skip PyTorch's
       tests/python/run.sh lint                     ruff and mypy
       tests/python/run.sh bench [GROUP...]         measure beside NumPy and PyTorch
       tests/python/run.sh grid [PATTERN]           measure everyday calls beside NumPy
       tests/python/run.sh gaps [PATTERN]           measure calls on missing values beside their peers
       tests/python/run.sh numpy                    run NumPy's own tests with Upsweep swapped in
       tests/python/run.sh configure                only add the extension to the build directory
TEXT
}

install_tools() {
  [[ -f $venv/tools && $(<"$venv/tools") == "${tools[*]}" ]] && return
  python3 -m venv "$venv"
  "$python" -m pip install --quiet --no-compile "${tools[@]}" >&2
  echo "${tools[*]}" >"$venv/tools"
}

configure() {
  install_tools
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DUPSWEEP_PYTHON=ON \
    -DPython_EXECUTABLE="$python" >/dev/null
}

build_package() {
  configure
  cmake --build "$build" -j "${UPSWEEP_JOBS:-$(getconf _NPROCESSORS_ONLN)}" \
    --target upsweep_python >&2
  export PYTHONPATH=$build/bindings/python
}

# PyPI's PyTorch for Linux brings gigabytes of CUDA libraries, and conda-forge's CPU build does not.
# That one needs its own interpreter, which borrows the venv's packages.
use_torch() {
  local prefix=$root/build/torch version
  "$python" -c 'import torch' 2>/dev/null && return
  version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
  if [[ ! -d $prefix/lib/python$version/site-packages/torch ]]; then
    command -v micromamba >/dev/null ||
      { echo "Install micromamba, or run: $python -m pip install torch" >&2; exit 1; }
    micromamba create --quiet --yes --no-pyc --prefix "$prefix" --override-channels \
      --channel conda-forge "python=$version" 'pytorch=2.*=cpu_generic*' >&2
  fi
  PYTHONPATH+=:$venv/lib/python$version/site-packages
  python=$prefix/bin/python
  # A broken installation must fail here, since the tests would only skip.
  "$python" -c 'import torch'
}

cd "$root"
export HYPOTHESIS_STORAGE_DIRECTORY=$root/build/hypothesis
case ${1:-} in
  -h | --help) usage ;;
  configure) configure ;;
  lint)
    install_tools
    "$python" -m ruff check --quiet
    "$python" -m ruff format --check --quiet
    "$python" -m mypy
    ;;
  bench)
    build_package
    "$python" -m pip install --quiet --no-compile scipy pandas >&2
    use_torch
    "$python" bench/python.py "${@:2}"
    ;;
  grid)
    build_package
    "$python" bench/grid/everyday.py "${@:2}"
    ;;
  gaps)
    build_package
    "$python" -m pip install --quiet --no-compile bottleneck pandas >&2
    "$python" bench/grid/gaps.py "${@:2}"
    ;;
  numpy)
    build_package
    "$python" tests/python/numpy_suite.py
    ;;
  *)
    build_package
    if [[ ${1:-} == --torch ]]; then
      use_torch
      shift
    fi
    "$python" -m pytest --quiet "$@"
    ;;
esac
