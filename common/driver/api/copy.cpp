// Copies and memsets.
#include "device/calls/copies.hpp"
#include "device/calls/copy_validation.hpp"
#include "driver/api/call.hpp"
#include "driver/api/tasks.hpp"

using namespace course::device;
using namespace course::driver;

namespace {

void* as_address(CUdeviceptr pointer) { return pointer_to(pointer); }
void* as_address(const void* pointer) { return const_cast<void*>(pointer); }

CopyTask line_task(auto to, auto from, size_t bytes, CopyKind kind) {
  return copy_task(this_call(), as_address(to), as_address(from), bytes, kind);
}

CopyTask peer_task(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                   size_t bytes) {
  for (CUcontext context : {to_context, from_context}) {
    require(the_device().contexts.is_active(context), "A context has been destroyed.",
            Error::context_is_destroyed);
  }
  return line_task(to, from, bytes, CopyKind::device_to_device);
}

/// `width` counts elements of the value's type.
FillTask memset_task(CUdeviceptr to, size_t pitch, auto value, size_t width, size_t height) {
  this_call().writes_data = true;
  size_t row_bytes = 0;
  require(!__builtin_mul_overflow(width, sizeof value, &row_bytes), "The size is enormous.");
  require(width == 0 || height == 0 ||
              (to % sizeof value == 0 && (height == 1 || pitch % sizeof value == 0)),
          "The address and the pitch must be multiples of the element's size.");
  try {
    return fill_task(this_call(), {pointer_to(to), pitch}, value, {row_bytes, height},
                     sizeof value);
  } catch (Failure& failure) {
    if (failure.cause == Cause::size && sizeof value > 1)
      failure.cure = "This call counts elements, not bytes.";
    throw;
  }
}

}  // namespace

// Each copy and memset has two calls with the same leading parameters: one in the default stream,
// and one in a stream that it is given. Each of those has a per-thread form.
#define BOTH_CALLS(now, later, kind, task, ...)                                    \
  CUresult now(__VA_ARGS__) {                                                      \
    return api(__func__, [&] { kind##_now(this_call(), task); });                  \
  }                                                                                \
  CUresult later(__VA_ARGS__, CUstream stream) {                                   \
    return handle_api(__func__, [&] { kind##_async(this_call(), task, stream); }); \
  }                                                                                \
  PER_THREAD(now, _ptds)                                                           \
  PER_THREAD(later, _ptsz)

BOTH_CALLS(cuMemcpy, cuMemcpyAsync, copy, line_task(to, from, bytes, CopyKind::inferred),
           CUdeviceptr to, CUdeviceptr from, size_t bytes)
BOTH_CALLS(cuMemcpyHtoD, cuMemcpyHtoDAsync, copy,
           line_task(to, from, bytes, CopyKind::host_to_device), CUdeviceptr to, const void* from,
           size_t bytes)
BOTH_CALLS(cuMemcpyDtoH, cuMemcpyDtoHAsync, copy,
           line_task(to, from, bytes, CopyKind::device_to_host), void* to, CUdeviceptr from,
           size_t bytes)
BOTH_CALLS(cuMemcpyDtoD, cuMemcpyDtoDAsync, copy,
           line_task(to, from, bytes, CopyKind::device_to_device), CUdeviceptr to, CUdeviceptr from,
           size_t bytes)
BOTH_CALLS(cuMemcpyPeer, cuMemcpyPeerAsync, copy,
           peer_task(to, to_context, from, from_context, bytes), CUdeviceptr to,
           CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t bytes)
BOTH_CALLS(cuMemcpy2D, cuMemcpy2DAsync, copy, rows_task(pointee(rows)), const CUDA_MEMCPY2D* rows)
BOTH_CALLS(cuMemcpy3D, cuMemcpy3DAsync, copy, box_task(pointee(box)), const CUDA_MEMCPY3D* box)

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* rows) {
  return api(__func__, [&] { copy_now(this_call(), rows_task(pointee(rows))); });
}
PER_THREAD(cuMemcpy2DUnaligned, _ptds)

BOTH_CALLS(cuMemsetD8, cuMemsetD8Async, fill, memset_task(to, 0, value, count, 1), CUdeviceptr to,
           unsigned char value, size_t count)
BOTH_CALLS(cuMemsetD16, cuMemsetD16Async, fill, memset_task(to, 0, value, count, 1), CUdeviceptr to,
           unsigned short value, size_t count)
BOTH_CALLS(cuMemsetD32, cuMemsetD32Async, fill, memset_task(to, 0, value, count, 1), CUdeviceptr to,
           unsigned value, size_t count)
BOTH_CALLS(cuMemsetD2D8, cuMemsetD2D8Async, fill, memset_task(to, pitch, value, width, height),
           CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height)
BOTH_CALLS(cuMemsetD2D16, cuMemsetD2D16Async, fill, memset_task(to, pitch, value, width, height),
           CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height)
BOTH_CALLS(cuMemsetD2D32, cuMemsetD2D32Async, fill, memset_task(to, pitch, value, width, height),
           CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height)
