// CUDA arrays, textures and surfaces. The expected values follow from the manual's rules.
#pragma once

#include "session.cuh"

template <class Value>
__global__ void sample(Value* out, cudaTextureObject_t texture, float x, float y) {
  *out = tex2D<Value>(texture, x, y);
}
__global__ void paint(cudaSurfaceObject_t surface, unsigned char value) {
  surf2Dwrite(value, surface, 1, 1);
}

/// An array of 4 x 2 bytes: 0, 51, 102, 153 and 204, 255, 6, 7.
inline CUDA_RESOURCE_DESC small_picture() {
  CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY};
  const CUDA_ARRAY3D_DESCRIPTOR shape = {
      4, 2, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1, CUDA_ARRAY3D_SURFACE_LDST};
  cuArray3DCreate(&resource.res.array.hArray, &shape);
  const unsigned char texels[] = {0, 51, 102, 153, 204, 255, 6, 7};
  const CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                              .srcHost = texels,
                              .srcPitch = 4,
                              .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                              .dstArray = resource.res.array.hArray,
                              .WidthInBytes = 4,
                              .Height = 2};
  cuMemcpy2D(&rows);
  return resource;
}

template <class Value>
Value sampled(const Session& s, CUtexObject texture, float x, float y) {
  Value value = 0;
  sample<<<1, 1>>>(reinterpret_cast<Value*>(s.buffer), texture, x, y);
  cuMemcpyDtoH(&value, s.buffer, sizeof value);
  return value;
}

QUIET(bytes_are_read_as_floats_unless_a_flag_says_otherwise) {
  Session s;
  const CUDA_RESOURCE_DESC picture = small_picture();
  CUDA_TEXTURE_DESC how = {};
  CUtexObject floats = 0, integers = 0;
  cuTexObjectCreate(&floats, &picture, &how, nullptr);
  EXPECT(sampled<float>(s, floats, 1.5f, 1.5f) == 1);
  how.flags = CU_TRSF_READ_AS_INTEGER | CU_TRSF_NORMALIZED_COORDINATES;
  cuTexObjectCreate(&integers, &picture, &how, nullptr);
  EXPECT(sampled<unsigned char>(s, integers, 1.6f, 0.25f) == 102);  // It wraps.

  CUsurfObject surface = 0;
  cuSurfObjectCreate(&surface, &picture);
  paint<<<1, 1>>>(surface, 9);
  EXPECT(sampled<unsigned char>(s, integers, 0.375f, 0.75f) == 9);
}

QUIET(bytes_go_through_two_arrays_of_a_second_context) {
  Session first, s;
  const CUDA_ARRAY_DESCRIPTOR shape = {8, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1};
  CUarray one = nullptr, other = nullptr;
  cuArrayCreate(&one, &shape);
  cuArrayCreate(&other, &shape);
  char back[3] = "";
  cuMemcpyHtoA(one, 0, "abcdefgh", 8);
  cuMemcpyAtoA(other, 0, one, 1, 4);
  cuMemcpyAtoD(s.buffer, other, 0, 4);
  cuMemcpyDtoA(other, 4, s.buffer, 4);
  cuMemcpyAtoH(back, other, 5, 2);
  EXPECT(std::strcmp(back, "cd") == 0);
}

MISTAKE(copy_overruns_an_array, "api-error", "CUDA_ERROR_INVALID_VALUE") {
  Session s;
  cuMemcpyDtoA(small_picture().res.array.hArray, 0, s.buffer, 9);  // here
}

MISTAKE(loop_loses_texture_objects, "leak", "cuTexObjectDestroy") {
  Session s;
  const CUDA_RESOURCE_DESC picture = small_picture();
  const CUDA_TEXTURE_DESC how = {};
  CUtexObject lost = 0;
  for (int i = 0; i < 20; ++i) cuTexObjectCreate(&lost, &picture, &how, nullptr);  // here
}
