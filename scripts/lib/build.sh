# shellcheck shell=bash
# Configures and builds $COURSE_BUILD. Silent when nothing is stale.

build_jobs() { echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"; }

# Says what CMake, ninja, the linker or nvcc would trip over in the checkout's path, if anything.
why_not_this_path() {
  local unfit=$'[][\'"`#,:;\\|<>[:cntrl:]]'
  [[ $COURSE_ROOT =~ $unfit ]] || return 0
  echo "the compilers cannot build in a path that has ${BASH_REMATCH[0]} in it"
}

# require_writable FOLDER [FIND_OPTION...]: names the first thing in a folder of build/ that is not.
require_writable() {
  local locked
  locked=$(find "$@" ! -type l ! -writable -print -quit 2>/dev/null) || true
  [[ -z $locked || ! -e $locked ]] || cannot_write "$locked" "$COURSE_ROOT/build"
}

# build_failed WHAT LOG
build_failed() {
  ! was_killed || exit
  if says_disk_is_full <"$2" || (($(free_megabytes "$COURSE_BUILD") <= 1)); then
    fail "$1 failed: the disk is full." "Free some space and run the same command again."
  fi
  ! grep -qiE 'permission denied|error copying' "$2" || require_writable "$COURSE_BUILD"
  grep -vE '^(\[[0-9]+/[0-9]+\]|-- )' "$2" | cut -c 1-400 | head -n 60 >&2 || true
  fail "$1 failed. No exercise of yours is part of this step." \
    "The whole log is $2." "Try 'make doctor', or 'make clean' and the same command again."
}

configure_build() {
  local stamp=$COURSE_BUILD/configured root='' options=() fresh=()
  read -ra options <<<"${COURSE_CMAKE_ARGS:-}"
  if [[ -n ${CMAKE_CXX_COMPILER_LAUNCHER:-} ]]; then
    options+=("-DCMAKE_CXX_COMPILER_LAUNCHER=$CMAKE_CXX_COMPILER_LAUNCHER")
  fi

  [[ ! -f $stamp || ! -f $COURSE_BUILD/build.ninja ]] || IFS= read -r root <"$stamp"
  if [[ $root == "$COURSE_ROOT" ]]; then
    # CMake remembers options, so leaving them out is no change.
    [[ ${#options[@]} -gt 0 && $(<"$stamp") != "$root"$'\n'"${options[*]}" ]] || return 0
  else
    # New, interrupted, or made where the checkout used to be: CMake's files hold absolute paths.
    find "$COURSE_BUILD" -mindepth 1 -maxdepth 1 ! -name build.lock -exec rm -rf {} +
    fresh=(-G Ninja "-DCOURSE_CPU_LEVEL=$COURSE_CPU_LEVEL")
    say "Configuring ${COURSE_BUILD#"$COURSE_ROOT"/}"
    # Only editors read these, so the build can go on without them.
    ! can_write "$COURSE_ROOT/.cache/editor" || write_editor_flags
  fi
  cmake -S "$COURSE_ROOT" -B "$COURSE_BUILD" "${fresh[@]}" "${options[@]}" \
    >"$COURSE_BUILD/configure.log" 2>&1 || build_failed configuring "$COURSE_BUILD/configure.log"
  write_atomically "$stamp" "$COURSE_ROOT"$'\n'"${options[*]}"
}

show_build_progress() {
  local line announced=
  while IFS= read -r line; do
    [[ $line == \[[0-9]*/*\]* && $line != *Re-checking* && $line != *Re-running* ]] || continue
    [[ -n $announced ]] || say "Building the course's own tools. Later runs reuse them."
    announced=yes
    show_progress "$line"
  done
  end_progress
}

configure_and_build() {
  local log=$COURSE_BUILD/build.log
  configure_build
  (($#)) || return 0
  export NINJA_STATUS='[%f/%t] '
  ends_with_us ninja -C "$COURSE_BUILD" -j "$(build_jobs)" "$@" </dev/null 2>&1 |
    tee "$log" | show_build_progress || build_failed "building the course's own tools" "$log"
}

# build_targets [TARGET...]: with no target, only configures. Whatever else builds in this folder
# must hold build.lock too.
build_targets() {
  local flaw
  flaw=$(why_not_this_path)
  [[ -z $flaw ]] || fail "$flaw." "Rename or move $COURSE_ROOT. Spaces and accents are fine."
  [[ -e $COURSE_BUILD || ! -e $COURSE_ROOT/build ]] || require_writable "$COURSE_ROOT/build" -maxdepth 0
  require_writable "$COURSE_BUILD" -maxdepth 1
  mkdir -p "$COURSE_BUILD" 2>/dev/null ||
    fail "cannot create $COURSE_BUILD." "The checkout must be yours to write, on a disk with room."
  with_lock "$COURSE_BUILD/build.lock" configure_and_build "$@"
}

is_drill() {
  [[ $1 != */* && -f $COURSE_ROOT/tests/drills/$1/drill.toml && -f $COURSE_ROOT/tests/drills/$1/checks.cpp ]]
}

# build_for_exercise ID [TARGET...]: all that one verdict needs, so that `course` need not ask ninja again.
build_for_exercise() {
  local id=$1 checks
  [[ ${#id} != 1 ]] || id=0$id
  checks=("$COURSE_ROOT/tests/lessons/$id"-*/*checks.cpp)
  if is_drill "$id" || [[ $id =~ ^[0-9]+$ && -f ${checks[0]} && -f ${checks[0]%/*}/lesson.toml ]]; then
    build_targets course-tools "checks-$id" "${@:2}"
    export COURSE_NO_BUILD=1
  else
    build_targets course-tools "${@:2}"
  fi
}
