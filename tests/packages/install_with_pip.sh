#!/usr/bin/env bash
# Inside check.sh's root: pip installs from a git URL and from a source package, and builds a wheel.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
python3 -m venv tools
tools/bin/pip install --quiet --no-compile build auditwheel patchelf

# pip keeps the wheel that it builds for a commit, so one build serves this and the wheel below.
url=git+file://$root@$(git -C "$root" rev-parse HEAD)#egg=upsweep
"$here/use_package.sh" "$url"

git clone --quiet "$root" checkout
tools/bin/python -m build --sdist --outdir . checkout >/dev/null
"$here/use_package.sh" "$PWD"/upsweep-*.tar.gz

tools/bin/pip wheel --quiet --no-deps --wheel-dir built "$url"
PATH=$PWD/tools/bin:$PATH auditwheel repair --wheel-dir repaired built/*.whl
contents=$(python3 -m zipfile --list repaired/*.whl)
for name in highway tbb cli11 opencl_headers; do
  grep -q "dist-info/licenses/$name/LICENSE" <<<"$contents" ||
    { echo "The wheel lacks the licence of $name." >&2; exit 1; }
done
"$here/use_package.sh" "$PWD"/repaired/*.whl

# The command starts inside Python, which must not change how it takes signals and descriptors.
python3 -m venv with_tests
with_tests/bin/pip install --quiet --no-compile pytest repaired/*.whl
PYTHON=$PWD/with_tests/bin/python "$root/tests/cli/run.sh" with_tests/bin/upsweep -o cache_dir="$PWD/cache" \
  -k 'not test_results and not test_streaming and not test_compaction'
