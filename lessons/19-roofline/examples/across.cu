// Brightens an image. Neighbouring threads go across a row.
__global__ void brighten_pixels(const float* in, float* out, int height, int width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < height * width) out[i] = 1.5f * in[i] + 0.1f;
}

void brighten(const float* in, float* out, int height, int width) {
  brighten_pixels<<<(height * width + 255) / 256, 256>>>(in, out, height, width);
}
