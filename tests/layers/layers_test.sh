#!/usr/bin/env bash
# Includes point one way: a part includes only those above it in the table of docs/architecture.md,
# and no folders of common/ include each other, directly or through others.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../../common"

# Prints "FOLDER INCLUDED_FOLDER" once for each pair of different folders.
folder_includes() {
  grep -rEo --include='*.[ch]pp' --include='*.cu' --include='*.cuh' '^#include "[a-z_/]+/' -- * |
    sed -E 's|/[^/]*:#include "| |; s|/$||' |
    while read -r folder included; do
      [[ $folder == "$included" || ! -d $included ]] || echo "$folder $included"
    done | sort -u
}

declare -A rank=()
while read -r part; do
  rank[$part]=${#rank[@]}
done < <(sed -nE '/^## The parts/,/^## From/ s/^\| .([a-z]+). \|.*/\1/p' ../docs/architecture.md)

status=0
for part in */; do
  [[ -v rank[${part%/}] ]] || { echo "common/$part is not in the table of parts." && exit 1; }
done
includes=$(folder_includes)
[[ -n $includes ]] || { echo "No includes were found." && exit 1; }
while read -r folder included; do
  if ((rank[${included%%/*}] > rank[${folder%%/*}])); then
    echo "common/$folder includes common/$included, which is below it in the table of parts."
    status=1
  fi
done <<<"$includes"
# tsort names the folders of any cycle, and fails.
tsort <<<"$includes" >/dev/null || status=1
exit "$status"
