// The 1D and 2D copies to, from and between CUDA arrays. Their offsets and widths count bytes.
#include "cudart/api/arguments.hpp"
#include "cudart/api/array_arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/copies.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

/// One side of a copy.
struct CopySide {
  PitchedPointer box;
  bool is_array = false;
};

CopySide array_rows(cudaArray_const_t array, size_t x, size_t y, const Extent& extent) {
  return {box_in_array(this_call(), array_handle(array), {x, y}, extent), true};
}

CopySide array_run(cudaArray_const_t array, size_t x, size_t y, size_t bytes) {
  return {run_in_array(this_call(), array_handle(array), {x, y}, bytes), true};
}

CopySide pointer_rows(const void* pointer, size_t pitch, const Extent& extent) {
  this_call().writes_data = true;
  return {checked_box({const_cast<void*>(pointer), pitch, extent.width, extent.height}, {},
                      {extent.width, extent.height, 1})};
}

CopyTask task_between(const CopySide& to, const CopySide& from, const Extent& extent,
                      cudaMemcpyKind kind) {
  const bool to_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
  const bool from_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;
  require(extent.bytes() == 0 || !((to.is_array && to_host) || (from.is_array && from_host)),
          "The direction puts an array on the host, and arrays are on the device.",
          Error::invalid_memcpy_direction);
  return device::copy_task(this_call(), to.box, from.box, extent, CopyKind(kind));
}

CopyTask rows_to_array(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                       const Extent& extent, cudaMemcpyKind kind) {
  return task_between(array_rows(to, x, y, extent), pointer_rows(from, pitch, extent), extent,
                      kind);
}

CopyTask rows_from_array(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                         const Extent& extent, cudaMemcpyKind kind) {
  return task_between(pointer_rows(to, pitch, extent), array_rows(from, x, y, extent), extent,
                      kind);
}

CopyTask run_to_array(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                      cudaMemcpyKind kind) {
  return task_between(array_run(to, x, y, bytes), {{from, bytes, 1}}, {bytes}, kind);
}

CopyTask run_from_array(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                        cudaMemcpyKind kind) {
  return task_between({{to, bytes, 1}}, array_run(from, x, y, bytes), {bytes}, kind);
}

}  // namespace

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return api(__func__, [&] {
    copy_now(this_call(), rows_to_array(to, x, y, from, pitch, {width, height}, kind));
  });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return api(__func__, [&] {
    copy_async(this_call(), rows_to_array(to, x, y, from, pitch, {width, height}, kind), stream);
  });
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return api(__func__, [&] {
    copy_now(this_call(), rows_from_array(to, pitch, from, x, y, {width, height}, kind));
  });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return api(__func__, [&] {
    copy_async(this_call(), rows_from_array(to, pitch, from, x, y, {width, height}, kind), stream);
  });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  return api(__func__, [&] {
    const Extent extent{width, height};
    copy_now(this_call(), task_between(array_rows(to, to_x, to_y, extent),
                                       array_rows(from, from_x, from_y, extent), extent, kind));
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return api(__func__, [&] { copy_now(this_call(), run_to_array(to, x, y, from, bytes, kind)); });
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return api(__func__,
             [&] { copy_async(this_call(), run_to_array(to, x, y, from, bytes, kind), stream); });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return api(__func__, [&] { copy_now(this_call(), run_from_array(to, from, x, y, bytes, kind)); });
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return api(__func__,
             [&] { copy_async(this_call(), run_from_array(to, from, x, y, bytes, kind), stream); });
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t bytes,
                                   cudaMemcpyKind kind) {
  return api(__func__, [&] {
    copy_now(this_call(), task_between(array_run(to, to_x, to_y, bytes),
                                       array_run(from, from_x, from_y, bytes), {bytes}, kind));
  });
}
