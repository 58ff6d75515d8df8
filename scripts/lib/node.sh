# shellcheck shell=bash
# Node.js, with the packages that tests/site/package.json names.

# Puts node and the packages' programs on PATH, and installs them first if need be.
use_node() {
  local prefix packages=$COURSE_ROOT/build/node lock=$COURSE_ROOT/tests/site/package-lock.json
  prefix=$(tool_environment site "Node.js (about 45 MB to download)") || exit
  export PATH=$packages/node_modules/.bin:$prefix/bin:$PATH NODE_PATH=$packages/node_modules
  ! cmp -s "$lock" "$packages/installed.json" || return 0
  mkdir -p "$packages"
  cp "$COURSE_ROOT"/tests/site/package{,-lock}.json "$packages"
  npm ci --prefix "$packages" --silent --ignore-scripts --no-audit --no-fund ||
    fail "npm could not install the packages of tests/site/package.json."
  cp "$lock" "$packages/installed.json"
}
