// The kernels that the scripts beside this file call, as a shared library or through NVRTC.
extern "C" __global__ void scale_kernel(float* values, int n, float factor) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] *= factor;
}

#ifndef __CUDACC_RTC__
// Scales the first `scaled` of `n` values, so more than `n` is a mistake.
extern "C" int scale(float* host, int n, int scaled, float factor) {
  float* values = nullptr;
  cudaMalloc(&values, n * sizeof(float));
  cudaMemcpy(values, host, n * sizeof(float), cudaMemcpyHostToDevice);
  scale_kernel<<<(scaled + 63) / 64, 64>>>(values, scaled, factor);
  cudaMemcpy(host, values, n * sizeof(float), cudaMemcpyDeviceToHost);
  return cudaFree(values);
}

extern "C" void* allocate(int bytes) {
  void* buffer = nullptr;
  cudaMalloc(&buffer, bytes);
  return buffer;
}
#endif
