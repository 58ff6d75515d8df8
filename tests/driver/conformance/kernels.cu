// The device code that the tests load at run time, as PTX, as a cubin and as a fatbin.
__device__ int counter = 7;
__constant__ int table[4] = {1, 2, 3, 4};
__managed__ int tally = 3;

extern "C" __global__ void fill(int* out, int value) { out[threadIdx.x] = value; }
extern "C" __global__ void mixed(char a, double* out, short b, double c) { *out = a + b + c; }
extern "C" __global__ void count() { counter += table[3]; }
extern "C" __global__ void add_to_tally(int value) { tally += value; }

extern "C" __global__ void __launch_bounds__(128) reverse(int* data) {
  __shared__ int tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

// Runs for long enough that the host finds it unfinished, unless the host has waited.
extern "C" __global__ void linger(int microseconds) {
  for (int i = 0; i < microseconds / 500; ++i) __nanosleep(500000);
}

__global__ void mangled(int* out) { *out = 1; }
