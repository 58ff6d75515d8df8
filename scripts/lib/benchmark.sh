# shellcheck shell=bash disable=SC2154
# The parts of `scripts/course benchmark` and `latency`. Each keeps its files in $scratch.

workloads=$COURSE_ROOT/tests/workloads

build_workloads() {
  [[ ! -f $scratch/simulated ]] || return 0
  build_targets course-run
  local flags=(-O2 -arch=compute_75 -lineinfo -cudart=shared)
  nvcc "${flags[@]}" "$workloads/workloads.cu" -o "$scratch/simulated"
  nvcc "${flags[@]}" "$workloads/scattered.cu" -o "$scratch/scattered"
  nvcc "${flags[@]}" "$workloads/many.cu" -o "$scratch/many"
  "$CXX" -O2 "$workloads/workloads-native.cpp" -o "$scratch/native"
  # LD_PRELOAD cannot hold a space. The runtime finds the device in the folder beside it.
  cp -r "$COURSE_BUILD"/lib/{libcourse-cudart.so,course} "$scratch"
}

simulated() { LD_PRELOAD=$scratch/libcourse-cudart.so "$@"; }

# median [COLUMN]: the line of stdin that is in the middle by that column.
median() { sort -g -k "${1:-1}" | awk '{ lines[NR] = $0 } END { print lines[int((NR + 1) / 2)] }'; }

# timed ROUNDS COMMAND...: the checksum, and the median of the seconds that the workload reports.
timed() {
  local round
  for ((round = 0; round < $1; round++)); do "${@:2}"; done >"$scratch/rounds"
  median 6 <"$scratch/rounds" | cut -d ' ' -f 4,6
}

# seconds_of PROGRAM ARGUMENT...: what one simulated run reports.
seconds_of() { simulated "$scratch/$1" "${@:2}" | cut -d ' ' -f 6; }

benchmark_speed() {
  build_workloads
  local lack='' name size threads ours theirs native
  have oclgrind || lack="oclgrind is not installed"
  [[ -n $lack ]] || /usr/bin/g++ -O2 "$workloads/workloads-opencl.cpp" -lOpenCL -o "$scratch/opencl" \
    2>/dev/null || lack="the system's g++ cannot build an OpenCL program"
  [[ -z $lack ]] || echo "Oclgrind is skipped: $lack. On Debian, install oclgrind and ocl-icd-opencl-dev."
  printf '%-20s %10s %10s %10s %8s\n' "ns per thread" native simulator Oclgrind ratio
  while read -r name size threads; do
    native=$(timed 9 "$scratch/native" "$name" "$size")
    ours=$(timed 9 simulated "$scratch/simulated" "$name" "$size")
    theirs="${native% *} 0"
    [[ -n $lack ]] ||
      theirs=$(timed 1 oclgrind --data-races --uninitialized "$scratch/opencl" "$name" "$size")
    [[ ${ours% *} == "${native% *}" && ${theirs% *} == "${native% *}" ]] ||
      fail "the checksums of $name differ: $native, $ours, $theirs."
    awk -v name="$name $size" -v scale="$threads" '{
      printf "%-20s %10.2f %10.1f", name, $2 * 1e9 / scale, $4 * 1e9 / scale
      if ($6 > 0) printf " %10.0f %8.0f\n", $6 * 1e9 / scale, $6 / $4; else printf " %10s\n", "skipped"
    }' <<<"$native $ours $theirs"
  done <<'SIZES'
add 2097152 2097152
reduce 1048576 1048576
matmul 128 16384
histogram 2097152 2097152
SIZES
}

# PoCL compiles the same kernels to vector code for this CPU, and checks nothing.
benchmark_pocl() {
  local prefix name size round
  prefix=$(tool_environment pocl "PoCL, an OpenCL compiler for CPUs") || exit
  build_workloads
  "$CXX" -O2 "$workloads/workloads-opencl.cpp" -idirafter "$prefix/include" "$prefix/lib/libOpenCL.so" \
    -Wl,-rpath,"$prefix/lib" -o "$scratch/pocl"
  printf '%-20s %10s %10s %8s\n' seconds PoCL simulator ratio
  while read -r name size; do
    # The two take turns, and the median ratio counts. WARM=1 leaves out PoCL's compiler.
    for ((round = 0; round < ${COURSE_ROUNDS:-7}; round++)); do
      WARM=1 OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors POCL_CACHE_DIR=$scratch/pocl-cache \
        "$scratch/pocl" "$name" "$size"
      simulated "$scratch/simulated" "$name" "$size"
    done >"$scratch/rounds"
    (($(cut -d ' ' -f 4 "$scratch/rounds" | sort -u | wc -l) == 1)) ||
      fail "the checksums of $name differ." "$(head -n 2 "$scratch/rounds")"
    paste - - <"$scratch/rounds" | awk '{ print $1, $2, $6, $12, $12 / $6 }' | median 5
  done >"$scratch/ratios" <<'SIZES'
add 16000003
reduce 8000009
matmul 509
histogram 16000003
SIZES
  awk '{ printf "%-20s %10.3f %10.3f %8.2f\n", $1 " " $2, $3, $4, $5; logs += log($5) }
    END { printf "%-42s %8.2f\n", "geometric mean", exp(logs / NR) }' "$scratch/ratios"
}

# peak_kib PROGRAM ARGUMENT...
peak_kib() {
  "$(type -P time)" -f %M -o "$scratch/peak" env LD_PRELOAD="$scratch/libcourse-cudart.so" "$@" >/dev/null
  cat "$scratch/peak"
}

benchmark_growth() {
  type -P time >/dev/null || { echo "Growth is skipped: GNU time is not installed." && return; }
  build_workloads
  local program name small large bytes round time peaks
  printf '%-12s %7s %7s %7s %11s %9s %10s\n' growth work time memory "device MiB" "peak MiB" "limit MiB"
  while read -r program name small large bytes; do
    # The two sizes take turns, and the median ratio counts.
    time=$(for ((round = 0; round < 7; round++)); do
      echo "$(seconds_of "$program" "$name" "$small") $(seconds_of "$program" "$name" "$large")"
    done | awk '{ print $2 / $1 }' | median)
    peaks="$(peak_kib "$scratch/$program" "$name" "$small") $(peak_kib "$scratch/$program" "$name" "$large")"
    awk -v name="$name" -v small="$small" -v large="$large" -v mib="$((bytes >> 20))" '{
      work = (large / small) ^ (name == "matmul" ? 3 : 1)
      printf "%-12s %6.1fx %6.1fx %6.1fx %11d %9d %10d\n", name, work, $1, $3 / $2, mib, $3 / 1024, 5 * mib + 100
    }' <<<"$time $peaks"
  done <<SIZES
simulated add 4000000 40000000 $((12 * 40000000))
simulated reduce 4000000 40000000 $((4 * 40000000))
simulated matmul 320 688 $((12 * 688 * 688))
simulated histogram 4000000 40000000 40000000
scattered pixels 2000000 20000000 $((3 * 20000000))
many managed 2000 20000 0
many pooled 2000 20000 0
many buffers 2000 20000 0
many long-graph 2000 20000 0
many wide-graph 2000 20000 0
many streams 2000 20000 0
many events 2000 20000 0
many launches 10000 100000 0
many inlined 1000 10000 0
SIZES
}

benchmark_cores() {
  (($(nproc) > 1)) || { echo "Cores are skipped: this machine has one." && return; }
  build_workloads
  local program name size round
  printf '%-20s %10s %10s %8s %11s\n' seconds "1 core" "2 cores" ratio "two copies"
  while read -r program name size; do
    for ((round = 0; round < 11; round++)); do
      COURSE_SIM_CORES=1 seconds_of "$program" "$name" "$size"
      COURSE_SIM_CORES=2 seconds_of "$program" "$name" "$size"
      # What the machine gives to two programs that share nothing.
      COURSE_SIM_CORES=1 seconds_of "$program" "$name" "$size" &
      COURSE_SIM_CORES=1 seconds_of "$program" "$name" "$size"
      wait
    done | paste - - - - | awk '{ print $1, $2, $1 / $2, 4 * $1 / ($3 + $4) }' >"$scratch/rounds"
    echo "$(median 3 <"$scratch/rounds") $(median 4 <"$scratch/rounds")" |
      awk -v name="$name $size" '{ printf "%-20s %10.3f %10.3f %8.2f %11.2f\n", name, $1, $2, $3, $8 }'
  done <<'SIZES'
simulated add 16000000
simulated reduce 8000000
simulated matmul 384
simulated histogram 16000000
scattered pixels 2000000
SIZES
}

# cpu_seconds COMMAND...: the user and system time of a run and its children.
cpu_seconds() {
  local TIMEFORMAT='%U %S'
  { time "$@" >/dev/null 2>&1; } 2>&1 | awk '{ print $1 + $2 }'
}

# What the estimate adds to a run that keeps the counters. A first run also has to make the SASS.
benchmark_estimate() {
  build_targets course-run
  local flags=(-O2 -arch=compute_75 -lineinfo -cudart=shared) name size round
  cp -r "$COURSE_BUILD"/lib/{libcourse-cudart.so,course} "$scratch"
  nvcc "${flags[@]}" -c "$workloads/workloads.cu" -o "$scratch/workloads.o"
  nvcc "${flags[@]}" "$scratch/workloads.o" -o "$scratch/profiled"
  nvcc "${flags[@]}" -std=c++20 -I"$COURSE_ROOT/common" "$scratch/workloads.o" \
    "$workloads/counters_only.cpp" -o "$scratch/counted"
  printf '%-20s %10s %10s %8s %10s\n' "CPU seconds" counters estimate ratio "first run"
  while read -r name size; do
    for ((round = 0; round < ${COURSE_ROUNDS:-5}; round++)); do
      cpu_seconds simulated "$scratch/counted" "$name" "$size"
      COURSE_SIM_PROFILE=1 cpu_seconds simulated "$scratch/profiled" "$name" "$size"
    done | paste - - | awk '{ print $1, $2, $2 / $1 }' >"$scratch/rounds"
    echo "$(median 3 <"$scratch/rounds")" "$(COURSE_BUILD=$scratch/$name COURSE_SIM_PROFILE=1 \
      cpu_seconds simulated "$scratch/profiled" "$name" "$size")" |
      awk -v name="$name $size" '{ printf "%-20s %10.2f %10.2f %8.2f %10.2f\n", name, $1, $2, $3, $4 }'
  done <<'SIZES'
add 16000000
reduce 8000000
matmul 512
histogram 16000000
SIZES
}

benchmark_verdict() { "$COURSE_ROOT/scripts/course" latency; }

# cold_seconds TARGET: one make in a new clone, with nothing set up and nothing built.
cold_seconds() {
  local start=$SECONDS
  rm -rf "$scratch/clone" "$scratch/cache"
  git clone --quiet "$COURSE_ROOT" "$scratch/clone"
  env -i HOME="$HOME" PATH="${PATH#"$(cache_folder)"/*:}" COURSE_CACHE="$scratch/cache" \
    make -C "$scratch/clone" "$1" >"$scratch/log" 2>&1 ||
    fail "make $1 failed." "$(tail -n 20 "$scratch/log")"
  echo $((SECONDS - start))
}

benchmark_cold() {
  local seconds
  seconds=$(cold_seconds solution-01)
  echo "From a new clone to a first verdict: $seconds s"
  seconds=$(cold_seconds test)
  echo "From a new clone to the end of make test: $seconds s"
}
