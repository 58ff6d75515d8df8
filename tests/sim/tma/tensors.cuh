// Tensor maps, addresses and sizes, and what the host knows of the memory behind a map.

namespace box_is_read {  // legal
__global__ void kernel(GRID_CONSTANT CUtensorMap map, int x, int y, int* out) {
  TILE_AND_BARRIER;
  if (t == 0) {
    ARRIVE_AND_EXPECT(full, 256);
    LOAD_BOX(tile, &map, x, y, full);  // here
  }
  WAIT(full, 0);
  out[t] = tile[t];
}
PROGRAM {
  int *matrix = counting(256), *out = unset(64);
  const CUtensorMap map = map_of(matrix, 16, 16);
  // The same launch again must see what has changed behind its map.
  for (int round = 0; round < 6; ++round) {
    if (round == 5) cudaMemset(matrix, 1, 1024);
    kernel<<<1, 64>>>(map, -4, 12, out);
    EXPECT(fetch(out + 4) == (round < 5 ? 192 : 0x01010101) && fetch(out + 63) == 0);
  }
}
}  // namespace box_is_read

namespace map_has_more_rows_than_its_buffer {  // out-of-bounds
PROGRAM {
  box_is_read::kernel<<<1, 64>>>(map_of(zeros(192), fixed ? 12 : 16, 16), 0, 8, unset(64));
}
}  // namespace map_has_more_rows_than_its_buffer

namespace map_outlives_its_buffer {  // use-after-free
PROGRAM {
  int* matrix = nullptr;
  cudaMalloc(&matrix, 1024);
  CUtensorMap map = map_of(matrix, 16, 16);
  cudaFree(matrix);
  if (fixed) map = map_of(zeros(256), 16, 16);
  box_is_read::kernel<<<1, 64>>>(map, 0, 0, unset(64));
}
}  // namespace map_outlives_its_buffer

namespace halo_starts_one_element_early {  // misaligned
PROGRAM { box_is_read::kernel<<<1, 64>>>(map_of(zeros(256), 16, 16), fixed ? 4 : 7, 7, unset(64)); }
}  // namespace halo_starts_one_element_early

namespace other_stream_fills_the_tensor {  // missing-wait
PROGRAM {
  int *matrix = zeros(256), *out = unset(64);
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  const CUtensorMap map = map_of(matrix, 16, 16);
  cudaMemsetAsync(matrix + (fixed ? 8 : 4), 1, 32, streams[0]);  // here
  box_is_read::kernel<<<1, 64, 0, streams[1]>>>(map, 0, 0, out);
  cudaDeviceSynchronize();
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
}
}  // namespace other_stream_fills_the_tensor

namespace host_reads_what_a_map_stores_to {  // missing-wait
PROGRAM {
  int* matrix = nullptr;
  cudaMallocManaged(&matrix, 1024);
  buffers.push_back(matrix);
  for (int i = 0; i < 256; ++i) matrix[i] = i;
  loaded_tile_is_stored_with_no_fence::kernel<<<1, 1>>>(map_of(matrix, 16, 16));
  if (fixed) cudaDeviceSynchronize();
  const int last = *static_cast<volatile int*>(matrix + 255);  // here
  EXPECT(last == 3 * 16 + 7);
}
}  // namespace host_reads_what_a_map_stores_to

namespace map_is_an_ordinary_parameter {  // invalid-pointer
__global__ void kernel(GRID_CONSTANT CUtensorMap constant, CUtensorMap ordinary) {
  TILE_AND_BARRIER;
  ARRIVE_AND_EXPECT(full, 256);
  LOAD_BOX(tile, fixed ? &constant : &ordinary, 0, 0, full);  // here
  WAIT(full, 0);
}
PROGRAM {
  const CUtensorMap map = map_of(zeros(256), 16, 16);
  kernel<<<1, 1>>>(map, map);
}
}  // namespace map_is_an_ordinary_parameter

namespace tile_is_smaller_than_the_box {  // out-of-bounds
__global__ void kernel(GRID_CONSTANT CUtensorMap map) {
  __shared__ alignas(128) int tile[fixed ? 64 : 56];
  __shared__ Mbarrier full;
  INIT(full, 1);
  ARRIVE_AND_EXPECT(full, 256);
  LOAD_BOX(tile, &map, 0, 0, full);  // here
  WAIT(full, 0);
}
PROGRAM { kernel<<<1, 1>>>(map_of(zeros(256), 16, 16)); }
}  // namespace tile_is_smaller_than_the_box

namespace swizzled_tile_starts_inside_its_pattern {  // api-misuse
__global__ void kernel(GRID_CONSTANT CUtensorMap map) {
  __shared__ alignas(256) int tiles[128];
  __shared__ Mbarrier full;
  INIT(full, 1);
  ARRIVE_AND_EXPECT(full, 256);
  LOAD_BOX(tiles + (fixed ? 64 : 32), &map, 0, 0, full);  // here
  WAIT(full, 0);
}
PROGRAM { kernel<<<1, 1>>>(map_of(zeros(256), 16, 16, CU_TENSOR_MAP_SWIZZLE_32B)); }
}  // namespace swizzled_tile_starts_inside_its_pattern

namespace last_bulk_copy_is_too_long {  // out-of-bounds
__global__ void kernel(const int* in, int count) {
  TILE_AND_BARRIER;
  const int first = 64 * blockIdx.x, bytes = fixed ? 4 * min(count - first, 64) : 256;
  ARRIVE_AND_EXPECT(full, bytes);
  LOAD(tile, in + first, bytes, full);  // here
  WAIT(full, 0);
}
PROGRAM { kernel<<<2, 1>>>(zeros(100), 100); }
}  // namespace last_bulk_copy_is_too_long
