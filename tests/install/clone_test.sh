#!/usr/bin/env bash
# An ordinary user clones the real course from a git URL into an awkward path, and studies lesson 05
# there, with .git and without. tests/setup has more such cases, on a checkout of stand-ins.
# shellcheck source=tests/setup/expect.sh
. "$(dirname "$0")/../setup/expect.sh"
set -e

skip() { echo "Skipped: $1" && exit 77; }
[[ -n ${COURSE_ACTIVE:-} ]] || skip "it needs the toolchain that 'make test' chooses."
command -v git >/dev/null || skip "git is not installed."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
checkout="$scratch/cours à moi (1)"
lesson=05-ptx-sass

publish_course() {
  mkdir -p "$scratch/origin/lessons" && cd "$scratch/origin"
  cp -r "$COURSE_ROOT"/{.gitignore,CMakeLists.txt,LICENSE,Makefile,environment.yml} .
  cp -r "$COURSE_ROOT"/{cmake,common,scripts,solutions,tests} .
  cp -r "tests/lessons/$lesson/starter" "lessons/$lesson"
  git init -q && git add -A && git -c user.name=a -c user.email=a@localhost commit -qm course
}

# Compiling the tools again would take minutes, so the clone gets this build's objects. places.cpp
# holds the checkout's path, and is compiled, like all that is CUDA. Everything is linked anew.
lend_objects() {
  cat >"$scratch/compile" <<'SCRIPT'
#!/usr/bin/env bash
object=${*: -3:1}
[[ $object != */places.cpp.o && -f $LENDER/$object ]] || exec "$@"
cp "$LENDER/$object" "$object"
SCRIPT
  chmod +x "$scratch/compile"
  export LENDER=$COURSE_BUILD CMAKE_CXX_COMPILER_LAUNCHER=$scratch/compile
}

# Root becomes a user who can write only in the scratch folder, but can read root's toolchain.
choose_user() {
  as_user=(env)
  ((UID == 0)) || return 0
  as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups --securebits=+no_setuid_fixup
    --inh-caps=+dac_read_search --ambient-caps=+dac_read_search)
  if ! "${as_user[@]}" true || ! chown -R 65534:65534 "$scratch"; then
    skip "root cannot become an ordinary user here."
  fi
}

# shellcheck source=scripts/lib/common.sh
COURSE_CACHE=$(. "$COURSE_ROOT/scripts/lib/common.sh" && cache_folder)
export COURSE_CACHE HOME=$scratch COURSE_DEVICE=sim CMAKE_BUILD_PARALLEL_LEVEL=1
publish_course
lend_objects
choose_user
unset COURSE_ROOT COURSE_BUILD XDG_CONFIG_HOME

"${as_user[@]}" git clone -q "file://$scratch/origin" "$checkout"
cd "$checkout"
run "${as_user[@]}" make lesson-05
expect_in "$out" "ok the pixels are right"
expect_in "$out" "lessons/$lesson/blend.cu:"
expect_in "$out" "Stuck? make hint-05"
expect_equal "$("${as_user[@]}" git status --short)" ""

rm -rf .git
cp "solutions/$lesson"/* "lessons/$lesson"
run "${as_user[@]}" scripts/course lesson 05 --check pixels wide
expect_status 0
expect_equal "$err" ""
run "${as_user[@]}" make reset-05
expect_status 0
expect cmp {"tests/lessons/$lesson/starter","lessons/$lesson"}/blend.cu
expect cmp "solutions/$lesson/blend.cu" "$(find .course/backups -name blend.cu)"
