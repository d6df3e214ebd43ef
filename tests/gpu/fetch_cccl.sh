#!/usr/bin/env bash
# Installs NVIDIA's package of CCCL, which is newer than the toolkit's, and prints where its headers are.
# Usage: fetch_cccl.sh DIRECTORY
set -euo pipefail
version=1.2.1
headers=$1/$version/cuda/cccl/headers/include

if [[ ! -f $headers/cub/version.cuh ]]; then
  python3 -m venv "$1/venv"
  "$1/venv/bin/pip" install --quiet --no-compile --no-deps --upgrade --target "$1/$version" \
    "cuda-cccl==$version" >&2
fi
echo "$headers"
