#!/usr/bin/env bash
# Installs the Python package into a new environment, and uses it and its command.
# Usage: use_package.sh REQUIREMENT
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
environment=$(mktemp -d)
trap 'rm -rf "$environment"' EXIT

python3 -m venv "$environment"
"$environment/bin/pip" install --quiet --no-compile "$1"
PATH=$environment/bin:$PATH python "$here/use_package.py"
echo "pip install $1 works."
