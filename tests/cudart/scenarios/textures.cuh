// Mistakes with textures, surfaces and CUDA arrays, and legal programs that look like them.
#pragma once

#include "scenario.cuh"

constexpr int side = 16;
constexpr size_t row_bytes = side * sizeof(int);

struct Array {
  explicit Array(int filled_rows = side,
                 cudaChannelFormatDesc format = cudaCreateChannelDesc<int>(),
                 unsigned flags = cudaArraySurfaceLoadStore) {
    cudaMallocArray(&a, &format, side, side, flags);
    int values[n];
    for (int i = 0; i < n; ++i) values[i] = i;
    cudaMemcpy2DToArray(a, 0, 0, values, row_bytes, side * format.x / 8, filled_rows,
                        cudaMemcpyHostToDevice);
    cudaStreamSynchronize(nullptr);
  }
  ~Array() { cudaFreeArray(a); }
  cudaResourceDesc resource() const { return {cudaResourceTypeArray, {.array = {a}}}; }
  cudaArray_t a = nullptr;
};

inline cudaResourceDesc linear(void* buffer, size_t size = bytes) {
  return {cudaResourceTypeLinear, {.linear = {buffer, cudaCreateChannelDesc<int>(), size}}};
}

struct Texture {
  explicit Texture(const cudaResourceDesc& resource, const cudaTextureDesc& description = {}) {
    cudaCreateTextureObject(&t, &resource, &description, nullptr);
  }
  ~Texture() { cudaDestroyTextureObject(t); }
  cudaTextureObject_t t = 0;
};

struct Surface {
  explicit Surface(const cudaResourceDesc& resource) { cudaCreateSurfaceObject(&s, &resource); }
  ~Surface() { cudaDestroySurfaceObject(s); }
  cudaSurfaceObject_t s = 0;
};

template <class T>
__global__ void sample(int* out, cudaTextureObject_t in, int rows = side, float shift = 0) {
  const int i = threadIdx.x;
  out[i] = tex2D<T>(in, i % side + 0.5F, i / side % rows + 0.5F + shift);
}
__global__ void fetch(int* out, cudaTextureObject_t in, int shift = 0) {
  out[threadIdx.x] = tex1Dfetch<int>(in, threadIdx.x + shift) + 1;
}
__global__ void paint(cudaSurfaceObject_t out, int scale = sizeof(int), int columns = side) {
  const int i = threadIdx.x;
  surf2Dwrite(i + 1, out, i % columns * scale, i / side);
}

QUIET(texture_reads_what_a_surface_wrote_in_an_earlier_launch) {
  Array array(0);
  Device out;
  Surface surface(array.resource());
  Texture texture(array.resource());
  paint<<<1, n>>>(surface.s);
  sample<int><<<1, n>>>(out.p, texture.t);
  EXPECT(out.first() == 1);
}

MISTAKE(texel_was_never_written, "uninitialized", "texel (0, 15)") {
  Array array(side - 1);
  Device out;
  Texture texture(array.resource());
  sample<int><<<1, n>>>(out.p, texture.t);
  out.first();
}

QUIET(filter_at_a_centre_leaves_out_unwritten_neighbours) {
  Array array(4, cudaCreateChannelDesc<float>());
  Device out;
  Texture texture(array.resource(), {.filterMode = cudaFilterModeLinear});
  sample<float><<<1, n>>>(out.p, texture.t, 4);
  out.first();
}

MISTAKE(filter_blends_in_an_unwritten_row, "uninitialized", "texel (0, 4)") {
  Array array(4, cudaCreateChannelDesc<float>());
  Device out;
  Texture texture(array.resource(), {.filterMode = cudaFilterModeLinear});
  sample<float><<<1, n>>>(out.p, texture.t, 4, 0.25F);
  out.first();
}

__global__ void fetch_at(int* out, cudaTextureObject_t in, const int* indices) {
  out[threadIdx.x] = tex1Dfetch<int>(in, indices[threadIdx.x]);
}

MISTAKE(coordinate_was_never_written, "uninitialized", "nothing has been written") {
  Device in, out, indices(0);
  cudaMalloc(&indices.p, bytes);
  Texture texture(linear(in.p));
  fetch_at<<<1, n>>>(out.p, texture.t, indices.p);
  out.first();
}

MISTAKE(array_is_freed_under_its_texture, "use-after-free", "CUDA array that has been freed") {
  Array array;
  Device out;
  Texture texture(array.resource());
  cudaFreeArray(array.a);  // here
  array.a = nullptr;
  sample<int><<<1, n>>>(out.p, texture.t);
  out.first();
}

MISTAKE(buffer_is_freed_under_its_texture, "use-after-free", "buffer that has been freed") {
  Device in, out;
  Texture texture(linear(in.p));
  cudaFree(in.p);  // here
  in.p = nullptr;
  fetch<<<1, n>>>(out.p, texture.t);
  out.first();
}

MISTAKE(texture_is_destroyed_between_equal_launches, "use-after-free", "has been destroyed") {
  Device in, out;
  Texture texture(linear(in.p));
  for (int i = 0; i < 8; ++i) {
    fetch<<<1, n>>>(out.p, texture.t);
    if (i == 6) cudaDestroyTextureObject(texture.t);  // here
  }
  texture.t = 0;
  out.first();
}

MISTAKE(texture_is_destroyed_twice, "use-after-free", "a second time") {
  Device in;
  Texture texture(linear(in.p));
  cudaDestroyTextureObject(texture.t);  // here
}

QUIET(texture_is_destroyed_while_its_launch_is_queued) {
  Device in, out;
  Stream stream;
  cudaLaunchHostFunc(stream, [](void*) {}, nullptr);
  fetch<<<1, n, 0, stream>>>(out.p, Texture(linear(in.p)).t);
  fetch<<<1, n, 0, stream>>>(out.p, Texture(linear(in.p)).t);
  EXPECT(out.first() == 1);
}

QUIET(equal_launches_see_new_texels) {
  Device in, out;
  Texture texture(linear(in.p));
  for (int i = 0; i < 8; ++i) {
    if (i == 7) fill<<<1, n>>>(in.p, 41);
    fetch<<<1, n>>>(out.p, texture.t);
  }
  EXPECT(out.first() == 42);
}

MISTAKE(buffer_is_passed_as_a_texture, "invalid-pointer", "not a texture object") {
  Device in, out;
  fetch<<<1, n>>>(out.p, reinterpret_cast<cudaTextureObject_t>(in.p));  // here
  out.first();
}

MISTAKE(texture_is_larger_than_its_buffer, "out-of-bounds", "just past") {
  Device in, out;
  Texture texture(linear(in.p, 2 * bytes));
  fetch<<<1, n>>>(out.p, texture.t, 1);
  out.first();
}

QUIET(fetch_outside_a_texture_gives_zero) {
  Device in, out;
  Texture texture(linear(in.p));
  fill<<<1, n>>>(in.p, 5);
  fetch<<<1, n>>>(out.p, texture.t, -1);
  EXPECT(out.first() == 1);
}

MISTAKE(texture_is_over_pageable_memory, "invalid-pointer", "not to GPU memory") {
  alignas(512) static int in[n];
  Device out;
  Texture texture(linear(in));
  fetch<<<1, n>>>(out.p, texture.t);  // here
  out.first();
}

MISTAKE(surface_is_written_past_its_row, "out-of-bounds", "x = 64, y = 1") {
  Array array;
  Surface surface(array.resource());
  paint<<<1, n>>>(surface.s, sizeof(int), side + 1);
  EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

MISTAKE(surface_x_counts_texels, "misaligned", "counts bytes") {
  Array array;
  Surface surface(array.resource());
  paint<<<1, n>>>(surface.s, 1);
  EXPECT(cudaDeviceSynchronize() == cudaErrorMisalignedAddress);
}

MISTAKE(surface_writes_race, "race", "texel (0, 0)") {
  Array array;
  Surface surface(array.resource());
  paint<<<1, n>>>(surface.s, sizeof(int), side / 2);
  cudaDeviceSynchronize();
}

__global__ void shift_in_place(cudaSurfaceObject_t image) {
  const int x = threadIdx.x % side * sizeof(int), y = threadIdx.x / side;
  surf2Dwrite(surf2Dread<int>(image, x, y + 2, cudaBoundaryModeClamp) + 1, image, x, y);
}

MISTAKE(surface_read_races_with_a_write, "race", "read and write") {
  Array array;
  Surface surface(array.resource());
  shift_in_place<<<1, 4 * side>>>(surface.s);
  cudaDeviceSynchronize();
}

__global__ void write_then_read(cudaSurfaceObject_t image, cudaTextureObject_t texture, int* out) {
  const int x = threadIdx.x % side, y = threadIdx.x / side;
  surf2Dwrite(7, image, x * sizeof(int), y);
  __syncthreads();
  out[threadIdx.x] =
      texture != 0 ? tex2D<int>(texture, y, x) : surf2Dread<int>(image, y * sizeof(int), x);
}

MISTAKE(texture_reads_what_its_launch_wrote, "race", "texture cache") {
  Array array;
  Device out;
  Surface surface(array.resource());
  Texture texture(array.resource());
  write_then_read<<<1, n>>>(surface.s, texture.t, out.p);
  out.first();
}

NOTE(surface_reads_what_its_launch_wrote, "api-misuse", "undefined") {
  Array array;
  Device out;
  Surface surface(array.resource());
  write_then_read<<<1, n>>>(surface.s, 0, out.p);
  EXPECT(out.first() == 7);
}

QUIET(thread_fetches_its_element_and_then_writes_it) {
  Device data;
  Texture texture(linear(data.p));
  fetch<<<1, n>>>(data.p, texture.t);
  EXPECT(data.first() == 1);
}

MISTAKE(thread_fetches_the_element_that_another_writes, "race", "read and write") {
  Device data;
  Texture texture(linear(data.p));
  fetch<<<1, n>>>(data.p, texture.t, 1);
  data.first();
}

MISTAKE(fetch_does_not_wait_for_another_stream, "missing-wait", "CUDA array") {
  Array array;
  Device in, out;
  Texture texture(array.resource());
  Stream first, second;
  cudaMemcpyToArrayAsync(array.a, 0, 0, in.p, bytes, cudaMemcpyDeviceToDevice, first);  // here
  sample<int><<<1, n, 0, second>>>(out.p, texture.t);
  cudaDeviceSynchronize();
}

MISTAKE(host_writes_managed_texels_before_the_fetch_is_done, "missing-wait", "managed") {
  Managed in;
  Device out;
  Texture texture(linear(in.p));
  fetch<<<1, n>>>(out.p, texture.t);
  in.p[0] = 1;  // here
  out.first();
}

MISTAKE(array_is_fetched_as_linear_memory, "api-error", "Use tex2D") {
  Array array;
  Device out;
  Texture texture(array.resource());
  fetch<<<1, n>>>(out.p, texture.t);
  out.first();
}

MISTAKE(bytes_are_fetched_as_floats, "api-error", "cudaReadModeNormalizedFloat") {
  Array array(side, cudaCreateChannelDesc<unsigned char>());
  Device out;
  Texture texture(array.resource());
  sample<float><<<1, n>>>(out.p, texture.t);
  out.first();
}

MISTAKE(ints_are_fetched_as_floats, "api-error", "32-bit integers") {
  Array array;
  Device out;
  Texture texture(array.resource());
  sample<float><<<1, n>>>(out.p, texture.t);
  out.first();
}

NOTE(bits_of_floats_are_fetched_as_ints, "api-misuse", "asks for an integer") {
  Array array(side, cudaCreateChannelDesc<float>());
  Device out;
  Texture texture(array.resource());
  sample<int><<<1, n>>>(out.p, texture.t);
  out.first();
}

NOTE(array_lacks_the_flag_for_surfaces, "api-misuse", "cudaArraySurfaceLoadStore") {
  Array array(side, cudaCreateChannelDesc<int>(), cudaArrayDefault);
  Surface surface(array.resource());
}

MISTAKE(integers_are_filtered, "api-error", "cudaErrorInvalidFilterSetting") {
  Array array;
  Texture texture(array.resource(), {.filterMode = cudaFilterModeLinear});
}

MISTAKE(array_is_freed_twice, "api-error", "has been destroyed") {
  Array array;
  cudaFreeArray(array.a);
}

MISTAKE(arrays_are_lost_in_a_loop, "leak", "cudaFreeArray") {  // needs glibc's malloc
  const auto format = cudaCreateChannelDesc<int>();
  cudaArray_t array;
  for (int i = 0; i < 10; ++i) cudaMallocArray(&array, &format, side, side);  // here
}

MISTAKE(textures_are_lost_in_a_loop, "leak", "cudaDestroyTextureObject") {  // needs glibc's malloc
  Device in;
  const cudaResourceDesc resource = linear(in.p);
  const cudaTextureDesc description{};
  cudaTextureObject_t t;
  for (int i = 0; i < 10; ++i) cudaCreateTextureObject(&t, &resource, &description, 0);  // here
}

LEGAL(arrays_are_held_only_by_their_textures) {
  static cudaTextureObject_t textures[10];
  const auto format = cudaCreateChannelDesc<int>();
  const cudaTextureDesc description{};
  cudaResourceDesc resource{};
  for (cudaTextureObject_t& texture : textures) {
    cudaMallocArray(&resource.res.array.array, &format, side, side);
    cudaCreateTextureObject(&texture, &resource, &description, nullptr);
  }
}
