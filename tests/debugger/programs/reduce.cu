// Barriers in a loop, lanes that branch apart, and two launches of one kernel.
#include <cstdio>

__global__ void block_sums(const int* in, int* sums, int n) {
  __shared__ int partial[256];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  int value = 0;
  if (i < n) {
    value = in[i];
  }
  partial[t] = value;
  __syncthreads();
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (t < stride) {
      partial[t] += partial[t + stride];
    }
    __syncthreads();
  }
  if (t == 0) {
    sums[blockIdx.x] = partial[0];
  }
}

__global__ void branches(int* out) {
  int lane = threadIdx.x;
  int choice = 7;
  if (lane % 3 == 0) {
    choice = lane * 10;
  } else {
    out[lane] = choice;
    choice = -lane;
  }
  int total = 0;
  for (int k = 0; k < lane; ++k) {
    total += k;
  }
  out[lane] = choice + total;
}

int main() {
  constexpr int n = 1000;
  int values[n];
  for (int i = 0; i < n; ++i) values[i] = i;
  int *in, *sums, *total, *out;
  cudaMalloc(&in, sizeof values);
  cudaMalloc(&sums, 4 * sizeof(int));
  cudaMalloc(&total, sizeof(int));
  cudaMalloc(&out, 32 * sizeof(int));
  cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
  std::puts("launching");
  std::fflush(stdout);
  block_sums<<<4, 256>>>(in, sums, n);
  block_sums<<<1, 256>>>(sums, total, 4);
  branches<<<1, 32>>>(out);
  int sum = 0;
  cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost);
  std::printf("sum = %d\n", sum);
  for (int* buffer : {in, sums, total, out}) cudaFree(buffer);
}
