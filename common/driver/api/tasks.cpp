#include "driver/api/tasks.hpp"

#include "device/calls/arrays.hpp"
#include "driver/api/call.hpp"

namespace course::driver {

using namespace device;

namespace {

/// The source or the destination of a copy of rows.
struct Side {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  CUarray array;
  std::size_t x, y, z, pitch, height;
};

/// A pitch or a height of 0 stands for that of what is copied.
PitchedPointer start_of(const Side& side, const Extent& extent) {
  require(side.type >= CU_MEMORYTYPE_HOST && side.type <= CU_MEMORYTYPE_UNIFIED,
          "srcMemoryType or dstMemoryType is not set to a CUmemorytype.");
  if (side.type == CU_MEMORYTYPE_ARRAY)
    return box_in_array(this_call(), side.array, {side.x, side.y, side.z}, extent);
  if ((side.pitch != 0 && side.x + extent.width > side.pitch) ||
      (side.height != 0 && side.y + extent.height > side.height)) {
    fail(Error::invalid_value, "What is to be copied goes past the end of a row or of a slice.",
         "XInBytes plus WidthInBytes must be within the pitch, all in bytes. Y plus Height must be "
         "within the height of a slice.");
  }
  const std::size_t pitch = side.pitch != 0 ? side.pitch : extent.width;
  const std::size_t height = side.height != 0 ? side.height : extent.height;
  const sim::Address whole = side.type == CU_MEMORYTYPE_HOST ? address_of(side.host) : side.device;
  const std::size_t offset = side.x + (side.y + side.z * height) * pitch;
  return {whole == 0 ? nullptr : pointer_to(whole + offset), pitch, height};
}

CopyKind kind_of(CUmemorytype to, CUmemorytype from) {
  using enum CopyKind;
  if (to == CU_MEMORYTYPE_UNIFIED || from == CU_MEMORYTYPE_UNIFIED) return inferred;
  if (from == CU_MEMORYTYPE_HOST) return to == CU_MEMORYTYPE_HOST ? host_to_host : host_to_device;
  return to == CU_MEMORYTYPE_HOST ? device_to_host : device_to_device;
}

CopyTask copy_between(const Side& to, const Side& from, const Extent& extent) {
  this_call().writes_data = true;
  if (extent.bytes() == 0) return {.extent = {0}};
  return copy_task(this_call(), start_of(to, extent), start_of(from, extent), extent,
                   kind_of(to.type, from.type));
}

}  // namespace

CopyTask box_task(const CUDA_MEMCPY3D& box) {
  return copy_between({box.dstMemoryType, box.dstHost, box.dstDevice, box.dstArray, box.dstXInBytes,
                       box.dstY, box.dstZ, box.dstPitch, box.dstHeight},
                      {box.srcMemoryType, box.srcHost, box.srcDevice, box.srcArray, box.srcXInBytes,
                       box.srcY, box.srcZ, box.srcPitch, box.srcHeight},
                      {box.WidthInBytes, box.Height, box.Depth});
}

CopyTask rows_task(const CUDA_MEMCPY2D& rows) {
  return copy_between({rows.dstMemoryType, rows.dstHost, rows.dstDevice, rows.dstArray,
                       rows.dstXInBytes, rows.dstY, 0, rows.dstPitch, 0},
                      {rows.srcMemoryType, rows.srcHost, rows.srcDevice, rows.srcArray,
                       rows.srcXInBytes, rows.srcY, 0, rows.srcPitch, 0},
                      {rows.WidthInBytes, rows.Height});
}

HostTask host_task(CUhostFn function, void* data) {
  require(function != nullptr, "The function is null.");
  return {[=] { function(data); }, function, data};
}

}  // namespace course::driver
