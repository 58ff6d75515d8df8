# shellcheck shell=bash
# Messages, locks and the per-user cache. Set-up writes to stderr only: stdout is the command's.

say() { printf '%s\n' "$@" >&2; }

# fail CAUSE [ADVICE...]: ends with the exit code for usage and set-up.
fail() {
  say "course: $1" "${@:2}"
  exit 2
}

have() { command -v "$1" >/dev/null; }

# A short name for whatever is on stdin.
digest() {
  local sum
  sum=$(sha256sum)
  echo "${sum:0:10}"
}

# version_at_least HAVE WANT, for dotted numbers.
version_at_least() { printf '%s\n' "$2" "$1" | sort --check=quiet --version-sort; }

# cannot_write PATH FOLDER: FOLDER holds PATH, and is the one to give back to the user.
cannot_write() {
  local folder
  folder=$(printf %q "$2")
  fail "cannot write $1." "If it is read-only: chmod -R u+w $folder" \
    "If it was made with sudo: sudo chown -R \"\$USER\" $folder"
}

# can_write PATH: the file or folder, or else the nearest folder above it that exists.
can_write() {
  local path=$1
  while [[ ! -e $path ]]; do path=$(dirname -- "$path"); done
  [[ -w $path ]]
}

# write_atomically FILE TEXT: a reader sees the old text or the new, never a part.
write_atomically() {
  can_write "$1.$$" || cannot_write "$1" "$(dirname "$1")"
  if ! printf '%s\n' "$2" 2>/dev/null >"$1.$$" || ! mv -f "$1.$$" "$1"; then
    rm -f "$1.$$"
    fail "cannot write $1." "Is the disk full?"
  fi
}

# says_disk_is_full: whether the log on stdin does.
says_disk_is_full() { grep -qiE 'no space left|quota exceeded'; }

# free_megabytes FOLDER
free_megabytes() { df --output=avail -m "$1" | tail -n 1; }

# In a subshell: whether the script that started it has been killed.
was_killed() { ! kill -0 $$ 2>/dev/null; }

# ends_with_us COMMAND...: a signal to this script alone, even SIGKILL, ends COMMAND too.
ends_with_us() (
  local command=$BASHPID
  while kill -0 "$command"; do
    ! was_killed || { kill "$command" && break; }
    sleep 0.2
  done </dev/null &>/dev/null 9>&- &
  exec "$@"
)

# with_lock FILE COMMAND...: runs COMMAND in a subshell that holds FILE. The kernel drops the lock
# when the last process that holds it ends, so a killed command leaves no stale one.
with_lock() {
  local file=$1
  shift
  have flock || fail "flock is missing." "Install your distribution's util-linux package."
  can_write "$file" || cannot_write "$file" "$(dirname "$file")"
  touch "$file" 2>/dev/null || fail "cannot write $file." "Is the disk full?"
  (
    # ninja catches Ctrl-C and exits, after which bash would carry on and report a failed build.
    trap 'trap - INT && kill -INT $BASHPID' INT
    if ! flock --wait 2 9; then
      say "Waiting for another course command to finish its set-up or build..."
      flock 9
    fi
    "$@"
  ) 9>>"$file"
}

# conda-forge's g++ cannot link from a path with spaces, and nvcc hands its own path to a shell.
is_plain_path() {
  local LC_ALL=C
  [[ $1 =~ ^/[A-Za-z0-9_./+@-]*$ ]]
}

# The folder for toolchains, which all of a user's checkouts share.
cache_folder() {
  if [[ -n ${COURSE_CACHE:-} ]]; then
    is_plain_path "$COURSE_CACHE" ||
      fail "COURSE_CACHE must be an absolute path of ASCII letters, digits and _./+@- only." \
        "The compilers cannot run from '$COURSE_CACHE'."
    mkdir -p "$COURSE_CACHE" 2>/dev/null || fail "cannot create COURSE_CACHE, $COURSE_CACHE."
    echo "$COURSE_CACHE"
    return
  fi
  local folder=${XDG_CACHE_HOME:-${HOME:-}/.cache}/kernel-to-cubin
  if ! is_plain_path "$folder" || ! mkdir -p "$folder" 2>/dev/null || [[ ! -w $folder ]]; then
    folder=/var/tmp/kernel-to-cubin-$UID
    mkdir -m 700 "$folder" 2>/dev/null || true
    [[ -O $folder && ! -L $folder ]] ||
      fail "found no folder to keep the toolchain in." "Set COURSE_CACHE to one that you can write."
  fi
  echo "$folder"
}

# show_progress TEXT: on a terminal each call overwrites the last; in a log each is a line.
show_progress() {
  if [[ -t 2 && ${TERM:-dumb} != dumb ]]; then
    printf '\r  %.76s\033[K' "$1" >&2
    progress_on_screen=yes
  else
    say "  $1"
  fi
}

end_progress() {
  [[ -z ${progress_on_screen:-} ]] || printf '\r\033[K' >&2
  progress_on_screen=
}
