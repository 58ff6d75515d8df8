# shellcheck shell=bash
# scripts/course fetch headers|nvrtc|cupti|cublas|python [PACKAGE...]: installs what only some programs
# need, and prints its folder. `run` does this by itself; in `make shell` it is for the user to do.

. "$COURSE_ROOT/scripts/lib/fetch.sh"

case ${1:-}:$# in
  headers:1 | nvrtc:1 | cupti:1 | cublas:1 | python:*)
    use_toolchain
    "fetch_$1" "${@:2}"
    ;;
  *)
    fail "fetch takes one of these:" \
      "  headers               the headers of cuBLAS, cuRAND and NVTX" \
      "  nvrtc                 NVRTC, the compiler as a library" \
      "  cupti                 CUPTI, which times kernels on a GPU" \
      "  cublas                NVIDIA's own cuBLAS, which only a GPU can run" \
      "  python [PACKAGE...]   Python with NumPy, and these packages of conda-forge"
    ;;
esac
