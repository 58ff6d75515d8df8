# shellcheck shell=bash
# scripts/course ncu ARGUMENT...: Nsight Compute, NVIDIA's profiler. It needs a GPU. The system's own
# is used if there is one, since that suits its driver. Otherwise it is installed on first use.

for ncu in ncu "${CUDA_HOME:-${CUDA_PATH:-/usr/local/cuda}}/bin/ncu"; do
  ! have "$ncu" || exec "$ncu" "$@"
done
[[ -n $(list_gpus) ]] ||
  fail "Nsight Compute needs an NVIDIA GPU, and this machine has none." \
    "'scripts/course run --profile FILE.cu' estimates times and limiters without one."

version=$(required_cuda)
version=${version:-13.0}
packages=$COURSE_ROOT/scripts/environments/nsight.yml
prefix=$(environment_prefix "nsight$version" "$packages" "$version")
ensure_environment "$prefix" "Nsight Compute (about 400 MB to download)" "$packages" "$version"
exec "$prefix/bin/ncu" "$@"
