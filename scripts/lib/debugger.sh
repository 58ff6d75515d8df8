# shellcheck shell=bash
# The libraries that only the debugger needs.

# Installs them if need be, and leaves the link by which CMake finds them.
use_debugger_libraries() {
  local prefix link=$COURSE_BUILD/debugger-libraries
  prefix=$(tool_environment debugger "the debugger's libraries (about 12 MB to download)") || exit
  [[ $(readlink "$link") != "$prefix" ]] || return 0
  # The first configuration empties the build folder, so it must come before the link.
  build_targets
  ln -sfn "$prefix" "$link"
}

# build_for_debugger SUBJECT: a file, a lesson's number or a drill's name.
build_for_debugger() {
  use_debugger_libraries
  if [[ $1 =~ ^[0-9]+$ ]] || is_drill "$1"; then
    build_for_exercise "$1" course-debugger
  else
    build_targets course-debugger
  fi
}
