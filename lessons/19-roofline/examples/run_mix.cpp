// Calls `mix` once: course run --profile mix.cu examples/run_mix.cpp
#include "../kernels.hpp"
#include "floats.hpp"

int main(int argc, char** argv) {
  const int n = size_from(argc, argv, 1 << 21);
  const Floats tracks(track_count * n), gains(track_count), out(n);
  mix(tracks.data, gains.data, out.data, n);
  CUDA_CHECK(cudaDeviceSynchronize());
}
