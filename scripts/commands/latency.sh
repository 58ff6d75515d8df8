# shellcheck shell=bash
# scripts/course latency [NN | DRILL]...: the time from saving an answer to its verdict, beside the time
# that nvcc alone takes for a one-kernel program. The two alternate, and each figure is a median.

. "$COURSE_ROOT/scripts/lib/benchmark.sh"
rounds=${COURSE_ROUNDS:-5}
[[ $rounds =~ ^[1-9][0-9]*$ ]] || fail "COURSE_ROUNDS must be a number above 0."
use_toolchain
build_targets course-tools
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cat >"$scratch/one.cu" <<'CUDA'
__global__ void fill(int* out) { out[threadIdx.x] = 1; }
int main() { fill<<<1, 32>>>(nullptr); }
CUDA

milliseconds() {
  local start=${EPOCHREALTIME//[!0-9]/}
  "$@" >"$scratch/log" 2>&1 || fail "this failed: $*" "$(tail -n 20 "$scratch/log")"
  echo $(((${EPOCHREALTIME//[!0-9]/} - start) / 1000))
}

middle() { printf '%s\n' "$@" | median; }

# A new first line moves all the others, so neither the object nor its results can be reused.
edit_answer() {
  local file
  file=$(find "$scratch/answer" -name '*.cu*' | sort | head -n 1)
  if [[ -n $file ]]; then
    sed -i "1i // $1" "$file"
  else
    sed -i "1i # $1" "$scratch"/answer/*
  fi
}

measure() {
  local name=${1##*/} round seed alone=() saved=() unchanged=() grade
  rm -rf "$scratch/answer" && cp -r "$1" "$scratch/answer"
  grade=("$COURSE_ROOT/scripts/course" lesson "$name" --device sim --from "$scratch/answer")
  milliseconds "${grade[@]}" >/dev/null # Builds the lesson's checks, which happens once.
  for ((round = 0; round < rounds; round++)); do
    seed=${EPOCHREALTIME//[!0-9]/}
    edit_answer "$seed"
    alone+=("$(milliseconds nvcc "$scratch/one.cu" -o "$scratch/one")")
    saved+=("$(milliseconds "${grade[@]}" --seed "$seed")")
    unchanged+=("$(milliseconds "${grade[@]}" --seed "$seed")")
  done
  set -- "$(middle "${alone[@]}")" "$(middle "${saved[@]}")" "$(middle "${unchanged[@]}")"
  printf '%-24s %7d ms %7d ms %5d.%02d %9d ms\n' "$name" "$1" "$2" $(($2 / $1)) $((100 * $2 / $1 % 100)) "$3"
}

folders=()
for id in "${@:-}"; do
  ((${#id} != 1)) || id=0$id
  if is_drill "$id"; then
    folders+=("$COURSE_ROOT/solutions/drills/$id")
    continue
  fi
  if [[ ! $id =~ ^([0-9]|$) ]] || ! compgen -G "$COURSE_ROOT/solutions/$id*" >/dev/null; then
    fail "there is no solution of '$id'."
  fi
  folders+=("$COURSE_ROOT/solutions/${id:-[0-9]}"*/)
done
printf '%-24s %10s %10s %8s %12s\n' lesson "nvcc alone" "saved" ratio unchanged
for folder in "${folders[@]}"; do measure "${folder%/}"; done
