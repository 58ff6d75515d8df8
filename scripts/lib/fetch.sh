# shellcheck shell=bash
# Packages that only some programs need. Each function prints the folder that it has filled, and
# needs the toolchain to be in use.

cuda_version() { cut -d ' ' -f 2 <<<"$COURSE_ACTIVE"; }

# fetch_toolkit_part NAME WHAT LINK: installs scripts/environments/NAME.yml for this CUDA version.
# LINK, in the build folder, then leads to its include and lib.
fetch_toolkit_part() {
  local packages=$COURSE_ROOT/scripts/environments/$1.yml link=$COURSE_BUILD/$3 version prefix folder
  version=$(cuda_version)
  prefix=$(environment_prefix "$1$version" "$packages" "$version") || exit
  ensure_environment "$prefix" "$2" "$packages" "$version" || exit
  folder=$(echo "$prefix"/targets/*)
  if [[ ! $link -ef $folder ]]; then
    can_write "${link%/*}" || cannot_write "${link%/*}" "$COURSE_ROOT/build"
    mkdir -p "${link%/*}"
    ln -sfn "$folder" "$link"
  fi
  echo "$folder"
}

fetch_headers() {
  without_dependencies=yes fetch_toolkit_part headers \
    "the headers of cuBLAS, cuRAND and NVTX (under 1 MB to download)" fetched/headers
}

fetch_nvrtc() { fetch_toolkit_part nvrtc "NVRTC (about 75 MB to download)" fetched/nvrtc; }

fetch_cupti() {
  without_dependencies=yes fetch_toolkit_part cupti "CUPTI (about 7 MB to download)" fetched/cupti
}

fetch_cublas() { fetch_toolkit_part cublas "cuBLAS (about 400 MB to download)" cublas; }

# describe_python PACKAGE...: what is to be installed, and how much that is.
describe_python() {
  local package words="Python and NumPy (about 70 MB to download)"
  for package in "$@"; do
    case ${package%%[=<>!~]*} in
      pytorch-cpu) words+=", PyTorch for the CPU (110 MB more)" ;;
      cuda-bindings) words+=", cuda.bindings and NVRTC (130 MB more)" ;;
      *) words+=", $package (its size follows)" ;;
    esac
  done
  echo "$words"
}

# fetch_python PACKAGE...: each set of packages has its own environment, so that none can break
# another. They share their files on disk.
fetch_python() {
  local packages=$COURSE_ROOT/scripts/environments/numpy.yml version package prefix more=()
  version=$(cuda_version)
  for package in "$@"; do
    [[ $package =~ ^[A-Za-z0-9_][A-Za-z0-9_.-]*([=\<\>!~][A-Za-z0-9_.*,=\<\>!~+]+)?$ ]] ||
      fail "'$package' is not the name of a package." \
        "Name one of conda-forge's, as in scipy or scipy=1.16."
  done
  (($# == 0)) || mapfile -t more < <(printf '%s\n' "$@" | LC_ALL=C sort -u)
  prefix=$(environment_prefix "numpy$version" "$packages" "$version" "${more[@]}") || exit
  ensure_environment "$prefix" "$(describe_python "${more[@]}")" "$packages" "$version" \
    "${more[@]}" || exit
  echo "$prefix"
}
