// Device code alone. by_hand.cpp is the program that loads it.
extern "C" __global__ void fill(float* out, float value, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = value;
}
