#!/usr/bin/env bash
# `why` and `trace` on kernels.cu, whose values are worked out by hand in the comments here.
# With the argument `slow`: also with -G, on a lesson, and `explain` on a long kernel.
set -euo pipefail

course=$COURSE_BUILD/bin/course
source=$COURSE_ROOT/tests/replay/kernels.cu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export COURSE_DEVICE=sim
failures=0

# line_with WORDS: the number of the line of kernels.cu that ends in this comment.
line_with() { grep -n "// $1\$" "$source" | cut -d: -f1; }

# expect BEHAVIOUR STATUS COMMAND...: runs `course`, and keeps its output on one line for `says`.
expect() {
  local status=0
  behaviour=$1
  "$course" "${@:3}" >output 2>&1 </dev/null || status=$?
  printed=$(tr -s ' \n' ' ' <output)
  ((status == $2)) || failed "it ended with $status"
}

failed() {
  printf 'FAILED: %s\n  %s\n%s\n' "$behaviour" "$1" "$(head -n 60 output)"
  failures=$((failures + 1))
}

says() {
  local words
  for words in "$@"; do [[ $printed == *"$words"* ]] || failed "it does not say: $words"; done
}

page_has() {
  local words
  for words in "$@"; do grep -qF -- "$words" page.html || failed "the page lacks: $words"; done
}

has_at_most_lines() { (($(wc -l <output) <= $1)) || failed "it has more than $1 lines"; }

test_why() {
  local program=$1
  # in[j] is j % 100, so the sum is 10 * 4950 * 2.5 = 123750, and a quarter of that is 30937.5.
  expect "a loop of 1,000 additions is folded, and leads to the launch before" 0 why "$program" 'out[0]' -- dot
  says "out[0] is 30937.5." "Thread 0 of block 0 wrote it at kernels.cu:$(line_with divides), in launch 2 (dot)" \
    "1000 values" "123502.5" "in[0] to in[999] (all 1000): written at kernels.cu:$(line_with counts)"
  has_at_most_lines 40

  # 0 + ... + 31 = 496, 64 + ... + 95 = 2544, and 28 + ... + 59 = 1392.
  expect "a sum is followed through atomics, shared memory and shuffles" 0 why "$program" 'results[0]' -- reduce
  says "results[0] is 4432." "out[0] = 3040 = 496 + 2544" "sums[0] = 1392" "16 = 0 + 16" "in[16] in thread 16" \
    "in[0] to in[31], in[64] to in[95] and in[128] to in[159] (96 of 1000)" \
    "set by the memset at kernels.cu:$(line_with clears)"

  # The largest float is about e to the 88.7.
  expect "a NaN leads to its birth, and to that of its infinity" 0 why "$program" 'out[95]' -- nan
  says "The NaN was born at kernels.cu:$(line_with 'makes a NaN'), in thread 95" "NaN = inf / inf" \
    "The infinity was born at kernels.cu:$(line_with overflows), in thread 95" "inf = expf(95)"

  expect "a value is followed through recursive calls" 0 why "$program" 'whole[3]' -- call
  says "whole[3] is 6." "(int)3" "in[3]: written at"

  # Thread 2 reads component 2 of vector 29, which is float 118.
  expect "a value is followed through an asynchronous copy of vectors" 0 why "$program" 'narrow[2]' -- stage
  says "narrow[2] is 18." "tile[29].z = 18 from in[29].z" "in[118] = 18"
}

test_questions() {
  expect "an element that nobody wrote gets the list of those that were" 0 why program 'out[500]' -- stride
  says "no thread wrote it" "Kernels wrote 32 of the 1000 elements: out[0] to out[31]"
  expect "a choice is shown with its comparison the right way round" 0 why program 'out[7]' -- clip
  says "out[7] = 7 = 7 > 50 ?"
  expect "a read out of bounds is named as the origin of its 0" 0 why program 'out[0]' -- overrun
  says "in[248]: out of bounds"
  expect "a run that is too large to follow whole is followed block by block" 0 why program 'out[0]' -- long
  says "Thread 0 of block 399 wrote it" "in[999] = 99"
  [[ $printed != *"not followed"* ]] || failed "it lacks steps"
  expect "--launch gives an earlier value" 0 why program 'numbers[95]' --launch 1 -- nan
  says "numbers[95] is 95."
  expect "--unfold shows every value of a line" 0 why program 'out[0]' --unfold "$(line_with adds)" -- dot
  says "in[500]"

  expect "an unknown array gets the names of the others" 2 why program 'nope[0]' -- dot
  says "in, numbers, out and results"
  expect "an index past the end is refused" 2 why program 'out[1000]' -- dot
  says "out has 1000 elements"
  expect "text that is no element is refused" 2 why program 'out[1][2]' -- dot
}

test_trace() {
  expect "a small run is recorded whole, with its source as text" 0 trace program -o page.html -- stride
  # Every 8th float is in a sector of its own. Every 2nd word puts two lanes on each even bank.
  page_has '"cost":32,"kind":"load"' '"cost":2,"kind":"store"' '"kind":"open"' '"remarks":[]' \
    '\u003c/script>\u003cscript>alert(1)\u003c/script> @SCRIPT@'

  expect "a large run is cut to the block with the finding" 1 trace program -o page.html --report report.json -- race
  page_has "it leaves out 99 of 100 blocks" '"block":77,"bytes":4' '"kind":"gap"'
  grep -q '"race"' report.json || failed "the report has no race"
  (($(wc -c <page.html) < 5000000)) || failed "the page is too large"

  expect "--block chooses the blocks" 0 trace program -o page.html --launch 2 --block 123 -- long
  page_has "it leaves out 399 of 400 blocks" '"block":123,'
  expect "a block that does not exist is refused" 2 trace program -o page.html --block 400 -- long

  cp "$source" mine.cu
  echo "int helper();" >notes.txt
  ln -s mine.cu link.html
  local file
  for file in mine.cu link.html notes.txt; do
    expect "the page does not replace $file" 2 trace mine.cu -o "$file"
    says "is no page"
  done
  cmp "$source" mine.cu
}

test_lesson() {
  mkdir answer
  cp "$COURSE_ROOT"/lessons/02-bounds/scale.hpp "$COURSE_ROOT"/solutions/02-bounds/{scale.cu,architectures.txt} answer
  sed -i 's/width - 1 - column/(width - column) % width/' answer/scale.cu
  expect "a failed check offers why for its first wrong element" 1 lesson 02 --from answer
  says "why 02 --from answer 'out[0]'"
  # The image is 32 wide, so this answer takes column 29 for column 3.
  expect "why takes the first failing case of a lesson" 0 why 02 --from answer 'out[3]'
  says "check \`image\`" "Thread (3, 0) of block (0, 0) wrote it at scale.cu:" "from in[29]"
  expect "trace takes the same case" 0 trace 02 --from answer -o page.html
  page_has "32 wide, 32 high" '"name":"mirror_kernel"' '"name":"scale.cu"'
}

test_wgmma() {
  nvcc -std=c++20 -arch=compute_90a -code=compute_90a -lineinfo -g -cudart shared \
    "${source%/*}/wgmma.cu" -o product
  # Row 27 and column 3: (27 + ... + 42) * 4 = 552 * 4.
  expect "a sum of a wgmma leads to its row of A and its column of B" 0 \
    why product 'out[219]' --device sim:sm_90
  says "out[219] is 2208." "a[216] to a[223] and a[728] to a[735]" "b[3], b[11]"
  expect "a trace shows what a wgmma reads" 0 trace product -o page.html --device sim:sm_90
  page_has '"multiplies":true'
}

test_explain() {
  printf '%s\n' '__global__ void k(float* x) {' '  float sum = 0;' '#pragma unroll' \
    '  for (int i = 0; i < 400; ++i) sum += x[i] * x[i];' '  x[0] = sum;' '}' >long.cu
  expect "explain sums up a long kernel on one screen" 0 explain long.cu
  says "400 FFMA" "--lines"
  has_at_most_lines 24
  expect "explain lists only the lines that are asked for" 0 explain long.cu --lines 5-6
  says "st.global.f32" "STG"
  [[ $printed != *LDG* ]] || failed "it lists line 4"
  expect "explain lists everything on request" 0 explain long.cu --all
  (($(grep -c FFMA output) >= 400)) || failed "it leaves instructions out"
  expect "a range that runs backwards is refused" 2 explain long.cu --lines 6-5
}

build() { nvcc -std=c++20 -arch=sm_86 -g -cudart shared "$1" "$source" -o program; }

if [[ ${1:-} == slow ]]; then
  build -G
  test_why program
  test_lesson
  test_explain
else
  build -lineinfo
  test_why program
  test_questions
  test_trace
  test_wgmma
fi
((failures == 0))
