#!/usr/bin/env bash
# record.sh FOLDER: gives cuda-gdb, which needs a GPU, the commands of each
# transcripts/PROGRAM-NAME.txt, and writes what it prints to a file of that name in FOLDER.
set -euo pipefail
out=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")/programs"
built=$(mktemp -d)
trap 'rm -r "$built"' EXIT

for transcript in ../transcripts/*.txt; do
  name=${transcript##*/}
  program=$built/${name%%-*}
  [[ -f $program ]] ||
    nvcc -g -G -std=c++20 -arch=native -I../../../common "${name%%-*}.cu" -o "$program"
  options=()
  while IFS= read -r command; do
    options+=(-ex "echo (cuda-gdb) $command\\n" -ex "$command")
  done < <(sed -n 's/^(cuda-gdb) //p' "$transcript")
  # Its status is that of the last command. Lines about the host's threads are left out.
  { timeout 120 cuda-gdb --nx --batch "${options[@]}" "$program" 2>&1 || true; } |
    sed -E -e "s|$PWD/||g" -e '/^(\[(New|Thread|Detaching)|Using host)/d' >"$built/$name"
  cp "$built/$name" "$out"
done
