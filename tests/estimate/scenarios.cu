// Programs whose estimates and event times the tests look at. The argument names one.
#include <unistd.h>

#include <cstdio>
#include <cstring>

// As in kernels/micro_mixed.cu.
__global__ void update_in_place(float* cells, int stride) {
  cells[(blockIdx.x * blockDim.x + threadIdx.x) * stride] += 1;
}

__global__ void saxpy(const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = 0.5f * x[i] + y[i];
}

__global__ void polynomial(double* out, int degree) {
  double sum = 0;
  for (int i = 0; i < degree; ++i) sum = sum * threadIdx.x * 1e-4 + 0.25;  // the polynomial
  if (threadIdx.x == 0 && blockIdx.x == 0) *out = sum;
}

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

__global__ void greet() { printf("hello from thread %d\n", threadIdx.x); }

template <class T>
T* zeros(size_t count) {
  T* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

// Prints the microseconds that each of `count` calls takes, after one to warm up.
template <class Work>
void time_calls(int count, Work work) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  work();
  cudaDeviceSynchronize();
  cudaEventRecord(start);
  for (int i = 0; i < count; ++i) work();
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  printf("%f\n", 1000 * milliseconds / count);
}

int main(int, char** argv) {
  const auto is = [&](const char* name) { return strcmp(argv[1], name) == 0; };
  constexpr int n = 1 << 20;
  if (is("stride-1") || is("stride-32")) {
    const int stride = is("stride-1") ? 1 : 32;
    float* cells = zeros<float>(n * stride);
    time_calls(1, [&] { update_in_place<<<n / 256, 256>>>(cells, stride); });
  }
  if (is("tiny")) {
    float* cells = zeros<float>(32);
    time_calls(200, [&] { update_in_place<<<1, 32>>>(cells, 1); });
  }
  if (is("saxpy")) saxpy<<<n / 256, 256>>>(zeros<float>(n), zeros<float>(n));
  if (is("few-warps")) polynomial<<<4, 32>>>(zeros<double>(1), 4096);
  if (is("shared-bound")) polynomial<<<2048, 128, 40000>>>(zeros<double>(1), 256);
  if (is("sleep")) time_calls(1, [] { usleep(50'000); });
  if (is("spin")) time_calls(1, [] { spin<<<1, 1>>>(1'000'000); });
  if (is("printf")) greet<<<1, 2>>>();
  if (is("enormous")) {
    double* out = zeros<double>(1);
    polynomial<<<1 << 26, 256>>>(out, 256);
    double sum = 0;
    cudaMemcpy(&sum, out, sizeof sum, cudaMemcpyDeviceToHost);
    printf("the host has seen %f\n", sum);
  }
  cudaDeviceSynchronize();
}
