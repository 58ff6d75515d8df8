// Copies and memsets.
#include "device/calls/arrays.hpp"
#include "device/calls/copies.hpp"
#include "device/calls/copy_validation.hpp"
#include "driver/api/call.hpp"
#include "driver/api/tasks.hpp"

using namespace course::device;
using namespace course::driver;

namespace {

/// A place in a CUDA array of one dimension.
struct InArray {
  CUarray array;
  size_t byte;
};

PitchedPointer line_at(const void* pointer, size_t bytes) { return {pointer, bytes, 1}; }
PitchedPointer line_at(CUdeviceptr pointer, size_t bytes) {
  return {pointer_to(pointer), bytes, 1};
}
PitchedPointer line_at(InArray place, size_t bytes) {
  return run_in_array(this_call(), place.array, {place.byte}, bytes);
}

CopyTask line_task(auto to, auto from, size_t bytes, CopyKind kind) {
  return copy_task(this_call(), line_at(to, bytes), line_at(from, bytes), {bytes}, kind);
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

// A copy or a memset in the default stream, with its per-thread form. `kind` is copy or fill.
#define CALL_NOW(now, kind, task, ...)                            \
  CUresult now(__VA_ARGS__) {                                     \
    return api(__func__, [&] { kind##_now(this_call(), task); }); \
  }                                                               \
  PER_THREAD(now, _ptds)

// Most have a second call, with the same parameters and then a stream.
#define BOTH_CALLS(now, later, kind, task, ...)                                    \
  CALL_NOW(now, kind, task, __VA_ARGS__)                                           \
  CUresult later(__VA_ARGS__, CUstream stream) {                                   \
    return handle_api(__func__, [&] { kind##_async(this_call(), task, stream); }); \
  }                                                                                \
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
CALL_NOW(cuMemcpy2DUnaligned, copy, rows_task(pointee(rows)), const CUDA_MEMCPY2D* rows)

BOTH_CALLS(cuMemcpyHtoA, cuMemcpyHtoAAsync, copy,
           line_task(InArray{to, byte}, from, bytes, CopyKind::host_to_device), CUarray to,
           size_t byte, const void* from, size_t bytes)
BOTH_CALLS(cuMemcpyAtoH, cuMemcpyAtoHAsync, copy,
           line_task(to, InArray{from, byte}, bytes, CopyKind::device_to_host), void* to,
           CUarray from, size_t byte, size_t bytes)
CALL_NOW(cuMemcpyDtoA, copy, line_task(InArray{to, byte}, from, bytes, CopyKind::device_to_device),
         CUarray to, size_t byte, CUdeviceptr from, size_t bytes)
CALL_NOW(cuMemcpyAtoD, copy, line_task(to, InArray{from, byte}, bytes, CopyKind::device_to_device),
         CUdeviceptr to, CUarray from, size_t byte, size_t bytes)
CALL_NOW(cuMemcpyAtoA, copy,
         line_task(InArray{to, to_byte}, InArray{from, from_byte}, bytes,
                   CopyKind::device_to_device),
         CUarray to, size_t to_byte, CUarray from, size_t from_byte, size_t bytes)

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
