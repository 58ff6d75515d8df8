# shellcheck shell=bash
# Creates conda-forge environments in the per-user cache.

# package_specs FILE [CUDA [PACKAGE...]]: the dependencies of an environment file, and then these
# packages, one on a line.
package_specs() {
  sed -E -e '1,/^dependencies:/d' -e "s/=[^ ]+ +# ${2:-none}: /=/" "$1" |
    sed -nE 's/^ +- ([^ #]+).*/\1/p'
  (($# < 3)) || printf '%s\n' "${@:3}"
}

# environment_prefix NAME FILE [CUDA [PACKAGE...]]: where it lives. A change of the pins gives a new place.
environment_prefix() {
  local cache
  cache=$(cache_folder) || exit
  echo "$cache/$1-$({ package_specs "${@:2}" && uname -m; } | digest)"
}

environment_is_ready() { [[ -f $1/.ready ]]; }

find_package_manager() {
  local candidate
  for candidate in micromamba "${MAMBA_EXE:-mamba}" mamba "${CONDA_EXE:-conda}" conda; do
    type -P "$candidate" && return
  done
  return 1
}

# explain_install_failure LOG: the likely cause, from the package manager's own words.
explain_install_failure() {
  local words unknown
  words=$(tail -n 40 "$1")
  # micromamba writes "scipy =1.99 * does not exist", with "=*" for any version.
  unknown=$(sed -nE '/does not exist/ { s/.*─ (.*) does not exist.*/\1/; s/ =?\*//g; p; q }' <<<"$words")
  if says_disk_is_full <<<"$words"; then
    echo "the disk is full. Free some space, or set COURSE_CACHE to a folder on another disk."
  elif grep -qiE 'certificate|ssl (connect )?error|sslerror' <<<"$words"; then
    echo "a certificate was refused. Behind a company proxy, set CONDA_SSL_VERIFY to its CA file."
  elif grep -qiE 'resolve host|connect|timeout|timed out|download error|CondaHTTPError' <<<"$words"; then
    echo "conda-forge could not be reached. Check the network, and https_proxy if you use a proxy."
  elif [[ -n $unknown ]]; then
    echo "conda-forge has no package $unknown for this machine. Check its name and version."
  elif grep -qiE 'could not solve|nothing provides|PackagesNotFound|Unsatisfiable' <<<"$words"; then
    echo "conda-forge has no such set of packages for this machine. Is its Linux very old?"
  else
    echo "it was interrupted, or the package manager failed for a reason of its own."
  fi
}

install_environment() {
  local prefix=$1 what=$2 cache=${1%/*} manager specs
  # Another command may have done it while this one waited for the lock.
  ! environment_is_ready "$prefix" || return 0
  mapfile -t specs < <(package_specs "${@:3}")
  say "Installing $what." "  from  conda-forge: ${specs[*]}" "  into  $prefix" \
    "This happens once and needs no root. If it is interrupted, run the same command again."

  if ! manager=$(find_package_manager); then
    manager=$(fetch_micromamba "$cache") || exit
    export MAMBA_ROOT_PREFIX=$cache/mamba
  fi
  # Half an environment cannot be trusted, but the packages that were downloaded are kept.
  rm -rf "$prefix"
  if ! ends_with_us "$manager" create --yes --prefix "$prefix" --override-channels \
    --channel conda-forge ${without_dependencies:+--no-deps} "${specs[@]}" </dev/null 2>&1 |
    tee "$prefix.log" | show_install_progress; then
    ! was_killed || exit
    tail -n 15 "$prefix.log" >&2
    fail "set-up failed: $(explain_install_failure "$prefix.log")" \
      "The whole log is $prefix.log. 'make doctor' checks this machine."
  fi
  write_atomically "$prefix/.ready" "${specs[*]}"
}

# Shows that the package manager is moving, without its tables.
show_install_progress() {
  local line
  while IFS= read -r line; do
    case $line in
      *'Total download'* | Linking* | Downloading* | *'transaction:'*) show_progress "$line" ;;
      *' @ '*B/s*) show_progress "Downloaded ${line%% *}" ;;
    esac
  done
  end_progress
}

# ensure_environment PREFIX WHAT FILE [CUDA [PACKAGE...]]: with `without_dependencies` set, installs
# only the packages that are named.
ensure_environment() {
  environment_is_ready "$1" || with_lock "$1.lock" install_environment "$@"
}

# tool_environment NAME WHAT: installs scripts/environments/NAME.yml and prints its prefix.
tool_environment() {
  local file=$COURSE_ROOT/scripts/environments/$1.yml prefix
  prefix=$(environment_prefix "$1" "$file") || exit
  ensure_environment "$prefix" "$2" "$file" || exit
  echo "$prefix"
}
