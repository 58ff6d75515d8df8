// Making, describing and destroying CUDA arrays.
#include "device/calls/arrays.hpp"
#include "driver/api/call.hpp"
#include "driver/api/texels.hpp"

using namespace course::device;
using namespace course::driver;

namespace {

ArrayShape array_shape(const CUDA_ARRAY3D_DESCRIPTOR& given) {
  return {texel_format(given.Format, given.NumChannels), given.Width, given.Height, given.Depth,
          given.Flags};
}

void create_array(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR& given) {
  CUarray& result = pointee(array);
  result = allocate_array(this_call(), array_shape(given), array);
}

}  // namespace

CUresult cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* description) {
  return api(__func__, [&] {
    const auto [width, height, format, channels] = pointee(description);
    create_array(array, {width, height, 0, format, channels});
  });
}

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* description) {
  return api(__func__, [&] { create_array(array, pointee(description)); });
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* description, CUarray array) {
  return handle_api(__func__, [&] {
    const ArrayShape& shape = the_device().arrays[array].shape;
    pointee(description) = {shape.width, shape.height, array_format(shape.format),
                            shape.format.channels};
  });
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* description, CUarray array) {
  return handle_api(__func__, [&] {
    const auto& [format, width, height, depth, flags] = the_device().arrays[array].shape;
    pointee(description) = {width, height, depth, array_format(format), format.channels, flags};
  });
}

CUresult cuArrayDestroy(CUarray array) {
  return handle_api(__func__, [&] {
    the_device().arrays[array];  // throws unless it is an array
    free_array(this_call(), array);
  });
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* mipmap,
                                const CUDA_ARRAY3D_DESCRIPTOR* description, unsigned levels) {
  return api(__func__, [&] {
    CUmipmappedArray& result = pointee(mipmap);
    result = allocate_mipmap(this_call(), array_shape(pointee(description)), levels, mipmap);
  });
}

CUresult cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray mipmap, unsigned level) {
  return handle_api(__func__, [&] { pointee(array) = mipmap_level(this_call(), mipmap, level); });
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap) {
  return handle_api(__func__, [&] {
    the_device().arrays[mipmap];  // throws unless it is a mipmapped array
    free_mipmap(this_call(), mipmap);
  });
}
