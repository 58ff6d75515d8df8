// The GPU's side of a program that adds a tax and a fee to prices.
__constant__ float charges[2];  // The rate of tax, and the fee

__device__ float round_to_cents(float price);  // Defined in cents.cu

__global__ void add_charges(float* prices, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) prices[i] = round_to_cents(prices[i] * (1 + charges[0]) + charges[1]);
}
