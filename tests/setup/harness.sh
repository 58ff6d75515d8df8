# shellcheck shell=bash
# Runs each test_* function on a made-up machine: an empty home, a small checkout with the real
# scripts, and a PATH with the basic tools and whatever stand-ins the test adds. Nothing is fetched.

# shellcheck source=tests/setup/expect.sh
. "$(dirname "${BASH_SOURCE[0]}")/expect.sh"
source_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
real_cmake=${REAL_CMAKE:-$(type -P cmake)}
real_ninja=$(type -P ninja)
real_setpriv=$(type -P setpriv)

# stand_in NAME: makes a program from the script on stdin.
stand_in() {
  { echo '#!/bin/bash' && cat; } >"$machine/bin/$1"
  chmod +x "$machine/bin/$1"
}

# A micromamba that records its arguments and "installs" cmake, ninja and tools that do nothing.
# It runs the script $machine/during-install, if there is one, half way.
add_package_manager() {
  stand_in micromamba <<SCRIPT
echo "\${0##*/} \$*" >>"$machine/installs"
mkdir -p "\$4/bin" "\$4/targets/x86_64-linux"
[[ ! -f "$machine/during-install" ]] || . "$machine/during-install"
ln -s "$real_cmake" "\$4/bin/cmake"
ln -s "$real_ninja" "\$4/bin/ninja"
for tool in nvcc cuobjdump nvdisasm g++; do
  printf '#!/bin/bash\necho 1.2.3\n' >"\$4/bin/\$tool" && chmod +x "\$4/bin/\$tool"
done
SCRIPT
}

# add_gpu DRIVER CAPABILITY NAME
add_gpu() { stand_in nvidia-smi <<<"echo '$1, $2, $3'"; }

# A checkout whose `course` prints its arguments and where it was told the checkout is.
make_checkout() {
  mkdir -p "$1/cmake/probe"
  cp -r "$source_root"/{scripts,Makefile,environment.yml} "$1"
  cp "$source_root/tests/setup/small-course.cmake" "$1/CMakeLists.txt"
  printf 'cmake_minimum_required(VERSION 3.25)\nproject(probe NONE)\n' >"$1/cmake/probe/CMakeLists.txt"
  cat >"$1/course.sh" <<'SCRIPT'
#!/bin/bash
echo "[$*] in $COURSE_ROOT"
SCRIPT
  chmod +x "$1/course.sh"
}

make_machine() {
  local tool variable
  mkdir -p "$machine"/{bin,home}
  for tool in bash cat chmod cp curl cut df dirname env find flock fold getconf grep head ln make \
    mkdir mktemp mv nproc readlink rm sed setsid sha256sum sleep sort stat tail tee timeout touch \
    tr uname wc; do
    ! type -P "$tool" >/dev/null || ln -s "$(type -P "$tool")" "$machine/bin"
  done
  make_checkout "$machine/course"
  for variable in $(compgen -e); do unset "$variable" 2>/dev/null; done
  export PATH=$machine/bin HOME=$machine/home CUDA_HOME=$machine/no-cuda
  export COURSE_MICROMAMBA_MIRROR=file://$machine/releases
  cd "$machine/course" || exit
}

# as_ordinary_user COMMAND...: without root's right to write whatever the permissions say.
as_ordinary_user() {
  if ((UID == 0)); then
    "$real_setpriv" --bounding-set=-dac_override --inh-caps=-dac_override "$@"
  else
    "$@"
  fi
}

# eventually COMMAND...: it succeeds within two minutes.
eventually() {
  local tries
  for ((tries = 0; tries < 1200; tries++)); do
    ! "$@" || return 0
    sleep 0.1
  done
  check_failed "never true: $*"
}

# A line of script that writes its process id to $machine/started, and then hangs.
hang() { echo "echo \$\$ >'$machine/id'; mv '$machine/id' '$machine/started'; exec sleep 600"; }

# Whether what ran that line has ended. Nothing may be there to collect its status.
hanger_has_ended() { ! grep -qsE '^State:\s+[^Z[:space:]]' "/proc/$(<"$machine/started")/status"; }

run_tests() {
  local name sentence failures=0
  for name in $(compgen -A function test_); do
    sentence=${name#test_}
    machine=$(mktemp -d /tmp/course-setup.XXXXXX)
    if (make_machine && "$name"); then
      echo "ok    ${sentence//_/ }"
    else
      echo "FAIL  ${sentence//_/ }"
      failures=$((failures + 1))
    fi
    chmod -R u+w "$machine" && rm -rf "$machine"
  done
  ((failures == 0))
}
