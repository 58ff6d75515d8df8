# shellcheck shell=bash
# scripts/course doctor: what this machine has, and the cure for each mismatch. It installs and
# builds nothing, so it works when set-up has failed.

(($# == 0)) || fail "doctor takes no arguments."
set +e
problems=0

# row STATE TOPIC TEXT [ADVICE]: STATE is ok, note, or FIX for what stops the course.
row() {
  [[ $1 != FIX ]] || problems=$((problems + 1))
  local label line
  printf -v label '  %-4s  %-10s' "$1" "$2"
  while IFS= read -r line; do
    printf '%-18s %s\n' "$label" "${line% }"
    label=
  done < <(printf '%s\n' "${@:3}" | fold -s -w 61)
}

check_machine() {
  local tool missing=() free level
  for tool in make flock sha256sum; do have "$tool" || missing+=("$tool"); done
  level=$(cpu_level)
  case $(uname -m) in
    x86_64 | aarch64) row ok machine "$(uname -sm), $(nproc) cores, ${level:-portable code}" ;;
    *) row FIX machine "NVIDIA has no toolkit for $(uname -m)." "Use an x86-64 or Arm machine." ;;
  esac
  ((${#missing[@]} == 0)) ||
    row FIX tools "Missing: ${missing[*]}." "Install make, util-linux and coreutils."
  have git || row note git "Not installed. Only 'make update' needs it."

  free=$(free_megabytes "$COURSE_ROOT")
  if [[ ! -w $COURSE_ROOT || (-e $COURSE_ROOT/build && ! -w $COURSE_ROOT/build) ]]; then
    row FIX checkout "You cannot write in it. Was make run with sudo?" \
      "Clone it again, or: sudo chown -R \$USER ."
  elif [[ -n $(why_not_this_path) ]]; then
    row FIX checkout "$COURSE_ROOT: $(why_not_this_path)." "Rename or move it."
  elif ((free < 500)); then
    row FIX checkout "Its disk has only $((free)) MB free." "Free 500 MB for the build."
  else
    row ok checkout "$COURSE_ROOT"
  fi
}

check_gpu() {
  local gpus driver capability name
  gpus=$(list_gpus)
  if [[ -z $gpus ]] && have nvidia-smi; then
    row note GPU "nvidia-smi is installed but gets no answer from a driver, so lessons run on the simulator." \
      "If there is a GPU: reboot after a driver update, and start a container with --gpus all."
    return
  elif [[ -z $gpus ]]; then
    row ok GPU "None. The simulator grades every lesson in full."
    return
  fi
  while IFS=', ' read -r driver capability name; do
    row ok GPU "$name, compute capability $capability"
  done <<<"$gpus"

  IFS=', ' read -r driver capability name <<<"$gpus"
  if ! version_at_least "$driver" 525; then
    row note driver "$driver is too old for CUDA 12 and 13, so lessons run on the simulator." \
      "To use the GPU, install driver 580 or newer."
  elif [[ $cuda == 13.* && -n $(why_not_cuda_13) ]]; then
    row FIX driver "The toolkit is CUDA $cuda, but $(why_not_cuda_13)." \
      "Unset COURSE_CUDA and run 'make setup', which then chooses 12.9."
  elif ! version_at_least "$driver" 575; then
    row note driver "$driver runs CUDA 12.9's cubins, but cannot compile its PTX." \
      "For that, install driver 575 or newer."
  else
    row ok driver "$driver"
  fi
  [[ ${CUDA_VISIBLE_DEVICES-0} =~ ^[0-9A-Z] ]] ||
    row note GPU "CUDA_VISIBLE_DEVICES hides it. Unset that to use it."
}

# What set-up needs that this machine may lack.
check_installer() {
  local free
  free=$(free_megabytes "$cache")
  ((free >= 2500)) || row FIX disk "$cache has $((free)) MB free, and set-up needs 2500." \
    "Free some, or set COURSE_CACHE to a folder on another disk."
  find_package_manager >/dev/null || have curl ||
    row FIX curl "Not installed, and set-up downloads with it." "Install curl."
  if compgen -G '/lib/ld-musl*' >/dev/null && ! getconf GNU_LIBC_VERSION &>/dev/null; then
    row FIX libc "nvcc needs glibc, and this Linux has musl." "Use the dev container."
  fi
}

check_tools() {
  local tool version broken
  for tool in nvcc cuobjdump nvdisasm "$CXX" cmake ninja; do
    if version=$("$tool" --version 2>/dev/null); then
      version=$(grep -oE '[0-9]+\.[0-9]+\.[0-9]+' <<<"$version" | head -n 1)
      row ok "${tool##*/}" "$version"
    else
      broken="Install it again, then run 'make setup'."
      [[ $kind != conda ]] || broken="Delete $cache/$name and run 'make setup'."
      row FIX "${tool##*/}" "Missing or broken." "$broken"
    fi
  done
}

check_toolchain() {
  local lack prefix
  if [[ $kind == system || ($kind == conda && -f $cache/$name/.ready) ]]; then
    use_toolchain
    row ok toolkit "CUDA $cuda from ${kind/conda/conda-forge}: $(dirname "$(type -P nvcc)")"
    check_tools
    if [[ -x $COURSE_BUILD/bin/course ]]; then
      row ok build "${COURSE_BUILD#"$COURSE_ROOT"/}"
    else
      row note build "Not finished. 'make' builds it, or says what stops it."
    fi
    return
  fi

  lack=$(why_not_system "$cuda")
  prefix=$(conda_prefix "${cuda:-13.0}")
  if [[ -z $lack ]] || environment_is_ready "$prefix"; then
    row note toolkit "Installed, but not chosen yet. Run 'make'."
    return
  elif [[ -f $prefix.log ]]; then
    row FIX toolkit "Set-up did not finish: $(explain_install_failure "$prefix.log")" \
      "'make' goes on from there. The log is $prefix.log"
  else
    row note toolkit "Not set up. 'make' installs CUDA ${cuda:-13.0} from conda-forge."
  fi
  row note system "Its own toolchain will not do: $lack."
  check_installer
}

check_variables() {
  local name
  for name in CUDA_FORCE_PTX_JIT CUDA_DISABLE_PTX_JIT; do
    [[ ${!name:-0} == 0 ]] ||
      row note variable "$name is set, which changes the image that a program loads. Unset it."
  done
  [[ :${LD_LIBRARY_PATH:-}: != */stubs:* ]] ||
    row note variable "LD_LIBRARY_PATH has a stubs folder, whose libcuda hides the driver's. Remove it."
}

kind='' cuda='' name=''
check_machine
if ! cache=$(cache_folder 2>&1); then
  row FIX cache "${cache#course: }"
elif [[ ! ${COURSE_CUDA:-13.0} =~ ^(12\.9|13\.0)$ ]]; then
  row FIX variable "COURSE_CUDA is '$COURSE_CUDA'." "Unset it, or set it to 13.0 or 12.9."
else
  read -r kind cuda name <<<"${COURSE_ACTIVE:-$(cat "$(choice_file)" 2>/dev/null)}"
  cuda=${cuda:-$(required_cuda 2>/dev/null)}
  check_gpu
  check_toolchain
fi
check_variables

echo
if ((problems)); then
  echo "$problems to fix. Then run 'make doctor' again."
  exit 2
fi
echo "Nothing to fix."
