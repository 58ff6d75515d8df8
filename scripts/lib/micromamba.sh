# shellcheck shell=bash
# Fetches micromamba from its makers' release, for a machine that has no conda of any kind.

micromamba_version=2.9.0-0
micromamba_releases=https://github.com/mamba-org/micromamba-releases/releases/download

# download_verified URL SHA256 FILE: FILE appears only when it is whole and has that checksum.
download_verified() {
  local url=$1 expected=$2 file=$3 actual status=0
  local curl=(ends_with_us curl --fail --location --progress-bar --connect-timeout 20
    --speed-limit 1 --speed-time 60 --output "$file.part")
  have curl || fail "curl is missing, so $url cannot be downloaded." "Install curl and try again."

  if [[ -s $file.part ]]; then
    # Go on from an interrupted download. Start over if the server or the part is not up to it.
    "${curl[@]}" --continue-at - "$url" >&2 || status=$?
    if [[ $(sha256sum <"$file.part") != "$expected "* ]]; then
      case $status in 0 | 22 | 33 | 36) rm -f "$file.part" && status=0 ;; esac
    else
      status=0
    fi
  fi
  if [[ ! -s $file.part && $status == 0 ]]; then
    "${curl[@]}" "$url" >&2 || status=$?
  fi
  ((status == 0)) || fail "could not download $url (curl's exit code is $status)." \
    "Check the network, and https_proxy if you use a proxy. The next try goes on from here."

  actual=$(sha256sum <"$file.part")
  if [[ $actual != "$expected "* ]]; then
    rm -f "$file.part"
    fail "$url has the wrong checksum, so it was deleted and not run." \
      "  expected $expected" "  got      ${actual%% *}" \
      "A proxy or a Wi-Fi login page may have answered in its place."
  fi
  chmod +x "$file.part"
  mv "$file.part" "$file"
}

# The release's file for this machine, and its SHA-256.
micromamba_release() {
  case $(uname -m) in
    x86_64) echo linux-64 366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3 ;;
    aarch64) echo linux-aarch64 9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7 ;;
  esac
}

# fetch_micromamba FOLDER: prints the path of the program.
fetch_micromamba() {
  local file=$1/micromamba-$micromamba_version platform checksum
  [[ ! -x $file ]] || { echo "$file" && return; }
  read -r platform checksum <<<"$(micromamba_release)"
  [[ -n $platform ]] || fail "NVIDIA has no CUDA toolkit for $(uname -m)."
  say "Downloading micromamba $micromamba_version (about 20 MB), which installs the rest."
  download_verified \
    "${COURSE_MICROMAMBA_MIRROR:-$micromamba_releases}/$micromamba_version/micromamba-$platform" \
    "$checksum" "$file"
  echo "$file"
}
