// Every kind of variable that the debugger prints, and calls to step into.
#include <cuda_fp16.h>

#include <cstdio>

enum Colour { red, green = 5, blue };
struct Point {
  float x, y;
};
struct Shape {
  Point corner;
  int sides[3];
  Colour colour;
  unsigned filled : 1, layer : 4;
  const char* name;
};
struct Base {
  short id;
};
struct Derived : Base {
  double weight;
  __device__ double scaled(int by) const {
    double product = weight * by;
    return product + id;
  }
};
union Bits {
  float real;
  unsigned word;
};

__constant__ float weights[4] = {0.5f, 1.5f, 2.5f, 0.1f};
__device__ int counter = 7;
namespace table {
__device__ long long big[2][3] = {{1, 2, 3}, {4, 5, -6000000000}};
}

__device__ float square(float value) {
  float result = value * value;
  return result;
}

__device__ __forceinline__ int twice(int number) {
  int doubled = number * 2;
  return doubled;
}

__device__ int factorial(int n) {
  if (n <= 1) return 1;
  int rest = factorial(n - 1);
  return n * rest;
}

template <typename T>
__device__ T larger(const T& a, const T& b) {
  return a > b ? a : b;
}

__device__ Point moved(Point from, float by) {
  from.x += by;
  return from;
}

__global__ void tour(const float* in, float* __restrict__ out, int n, Shape shape) {
  __shared__ float tile[64];
  extern __shared__ int spare[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = in[i];
  tile[threadIdx.x] = x;
  spare[threadIdx.x] = -i;
  __syncthreads();
  int local[4] = {i, i + 1, i + 2, i + 3};
  Point p = {x, x / 3};
  float* to_shared = &tile[2];
  int* to_local = &local[1];
  const float* to_constant = weights;
  bool odd = i % 2 != 0;
  char letter = 'a' + i % 26;
  unsigned char byte = 200;
  size_t wide = size_t{1} << 40;
  double third = 1.0 / 3;
  float4 quad = make_float4(x, 1, 2, 3);
  __half half = __float2half(x);
  Bits bits = {x};
  Derived derived;
  derived.id = 3;
  derived.weight = 0.25;
  char word[8] = "warp";
  int zeros[16] = {};
  float sum = 0;
  for (int k = 0; k < 4; ++k) {
    float term = weights[k] * local[k];
    sum += term;
  }
  float squared = square(x);
  int two = twice(i);
  int six = factorial(3);
  float most = larger(sum, squared);
  Point q = moved(p, 2);
  double heavy = derived.scaled(two);
  if (odd) {
    sum += *to_shared;
  } else {
    sum -= *to_local;
  }
  out[i] = sum + most + six + q.x + heavy + *to_constant + letter + byte + wide % 7 + third +
           quad.y + __half2float(half) + bits.real + word[i % 4] + zeros[i % 16] + counter +
           table::big[0][1] + shape.sides[i % 3] + spare[0] + fmaxf(x, 1);
}

template <int Step>
__global__ void grid(int* cells, int width) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  cells[row * width + column] = row * Step + column;
}

int main() {
  constexpr int n = 256;
  float values[n];
  for (int i = 0; i < n; ++i) values[i] = 0.5f * i;
  float *in, *out;
  int* cells;
  cudaMalloc(&in, sizeof values);
  cudaMalloc(&out, sizeof values);
  cudaMalloc(&cells, 16 * 8 * sizeof(int));
  cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, sizeof values);
  const Shape shape = {{1.5f, -2}, {3, 4, 5}, green, 1, 9, nullptr};
  std::puts("launching");
  tour<<<4, 64, 64 * sizeof(int)>>>(in, out, n, shape);
  grid<100><<<dim3(2, 2), dim3(8, 4)>>>(cells, 16);
  cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
  std::printf("out[3] = %g\n", values[3]);
  cudaFree(in);
  cudaFree(out);
  cudaFree(cells);
}
