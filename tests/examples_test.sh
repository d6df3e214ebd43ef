#!/usr/bin/env bash
# Usage: examples_test.sh DIRECTORY_OF_PROGRAMS
set -euo pipefail
programs=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

# prints EXPECTED PROGRAM [ARGUMENT]: lines are joined by '|'.
prints() {
  local got
  got=$("$programs/$2" "${@:3}" | paste -sd '|')
  [[ $got == "$1" ]] || { echo "$2 printed '$got', expected '$1'" >&2; exit 1; }
}

# refuses WORDS TEXT
refuses() {
  printf '%b' "$2" >bad.mtx
  if "$programs/row_offsets" bad.mtx >out.txt 2>error.txt; then echo "accepted: $2" >&2; exit 1; fi
  if [[ -s out.txt ]] || ! grep -q "$1" error.txt; then echo "no '$1' in: $(cat error.txt)" >&2; exit 1; fi
}

prints '3 x 3 box: 1275|whole image: 39168000' summed_area
prints 'books 1250|books 2149|rent 90000|travel 4300|travel 3100|travel 3860' running_total
prints '4096 cells agree with the loop' cell_list
prints '1000000 keys agree with the loop' radix_pass
prints '100000 rows agree with the loop' sparse_product
prints '128000 returns agree with the loop' discounted_returns
prints 'weight 0.0: 0 draws|weight 0.1: about 100000|weight 0.2: about 200000' sample_cdf

general='%%MatrixMarket matrix coordinate real general\n'
printf '%b' "$general"'% a comment\n4 5 4\n4 5 1e3\n1 1 2.5\n3 2 -1\n1 4 7\n' >general.mtx
prints '0|2|2|3|4' row_offsets general.mtx
printf '%b' '\xEF\xBB\xBF%%MatrixMarket MATRIX Coordinate Pattern Symmetric\r\n\r\n 3\t3 2\r\n1 1\r\n3 1' >symmetric.mtx
prints '0|2|2|3' row_offsets symmetric.mtx
printf '%b' "$general"'0 0 0\n' >empty.mtx
prints '0' row_offsets empty.mtx

refuses 'banner' '1 1 1\n1 1 1\n'
refuses 'coordinate' '%%MatrixMarket matrix array real general\n1 1\n2.5\n'
refuses 'line 3: the entry (3, 1) is outside' "$general"'2 2 1\n3 1 1\n'
refuses 'line 3: expected 2 whole numbers' "$general"'2 2 1\n1 1.5\n'
refuses '1 entries, not 2' "$general"'2 2 2\n1 1 1\n'
refuses 'rows' "$general"'9000000000000000000 1 0\n'
refuses 'lacks a value' "$general"'12 12 1\n12 1'
refuses 'one triangle' '%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n2 1\n1 2\n'
