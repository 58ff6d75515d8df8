// Allocating, describing and freeing CUDA arrays.
#include "cudart/api/array_arguments.hpp"
#include "cudart/api/call.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

ArrayShape array_shape(const cudaChannelFormatDesc* channels, cudaExtent size, unsigned flags) {
  return {texel_format(pointee(channels)), size.width, size.height, size.depth, flags};
}

void allocate_array_into(cudaArray_t* array, const cudaChannelFormatDesc* channels, cudaExtent size,
                         unsigned flags) {
  pointee(array) = nullptr;
  *array = reinterpret_cast<cudaArray_t>(
      allocate_array(this_call(), array_shape(channels, size, flags), array));
}

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, size_t width,
                            size_t height, unsigned flags) {
  return api(__func__, [&] { allocate_array_into(array, channels, {width, height, 0}, flags); });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* channels,
                              cudaExtent size, unsigned flags) {
  return api(__func__, [&] { allocate_array_into(array, channels, size, flags); });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap,
                                     const cudaChannelFormatDesc* channels, cudaExtent size,
                                     unsigned levels, unsigned flags) {
  return api(__func__, [&] {
    pointee(mipmap) = nullptr;
    *mipmap = reinterpret_cast<cudaMipmappedArray_t>(
        allocate_mipmap(this_call(), array_shape(channels, size, flags), levels, mipmap));
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap,
                                       unsigned level) {
  return api(__func__, [&] {
    pointee(array) =
        reinterpret_cast<cudaArray_t>(mipmap_level(this_call(), mipmap_handle(mipmap), level));
  });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return api(__func__, [&] { free_array(this_call(), array_handle(array)); });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
  return api(__func__, [&] { free_mipmap(this_call(), mipmap_handle(mipmap)); });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* channels, cudaExtent* size, unsigned* flags,
                             cudaArray_t array) {
  return api(__func__, [&] {
    const ArrayShape& shape = the_device().arrays[array_handle(array)].shape;
    store_if_wanted(channels, channels_of(shape.format));
    store_if_wanted(size, cudaExtent{shape.width, shape.height, shape.depth});
    store_if_wanted(flags, shape.flags);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* channels, cudaArray_const_t array) {
  return api(__func__, [&] {
    pointee(channels) = channels_of(the_device().arrays[array_handle(array)].shape.format);
  });
}
