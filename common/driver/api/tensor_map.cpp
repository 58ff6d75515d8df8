// Tensor maps.
#include "device/calls/tensor_maps.hpp"
#include "driver/api/call.hpp"

using namespace course::device;
using namespace course::driver;

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank,
                                void* address, const cuuint64_t* sizes, const cuuint64_t* strides,
                                const cuuint32_t* box, const cuuint32_t* steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return api(__func__, [&] {
    encode_tensor_map(
        this_call(),
        {type, rank, address, sizes, strides, box, steps, interleave, swizzle, promotion, fill},
        &pointee(map));
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* address) {
  return api(__func__, [&] { replace_tensor_address(this_call(), address, &pointee(map)); });
}
