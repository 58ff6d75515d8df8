# shellcheck shell=bash
# scripts/course benchmark [speed|pocl|growth|cores|estimate|verdict|cold]...: the figures of docs/performance.md.

. "$COURSE_ROOT/scripts/lib/benchmark.sh"
(($#)) || set -- speed pocl growth cores estimate verdict
for part in "$@"; do
  [[ $(type -t "benchmark_$part") == function ]] ||
    fail "there is no benchmark '$part'." "There are speed, pocl, growth, cores, estimate, verdict and cold."
done
use_toolchain
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
echo "$(sed -n 's/^model name[^:]*: //p' /proc/cpuinfo | head -n 1), $(nproc) cores"
for part in "$@"; do
  echo
  "benchmark_$part"
done
