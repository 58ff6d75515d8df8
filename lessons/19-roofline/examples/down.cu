// Brightens an image. Neighbouring threads go down a column.
__global__ void brighten_pixels(const float* in, float* out, int height, int width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int pixel = i % height * width + i / height;
  if (i < height * width) out[pixel] = 1.5f * in[pixel] + 0.1f;
}

void brighten(const float* in, float* out, int height, int width) {
  brighten_pixels<<<(height * width + 255) / 256, 256>>>(in, out, height, width);
}
