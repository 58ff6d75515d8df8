// Copies and memsets.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/capture.hpp"
#include "device/calls/copies.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

CopyTask rows_task(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                   size_t height, cudaMemcpyKind kind) {
  return copy_task({.srcPtr = {const_cast<void*>(from), from_pitch, width, height},
                    .dstPtr = {to, to_pitch, width, height},
                    .extent = {width, height, 1},
                    .kind = kind});
}

CopyTask peer_task(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  if (to_device > 0 || from_device > 0) unsupported("copies between several GPUs");
  require_device(std::min(to_device, from_device));
  return copy_task(to, from, bytes, cudaMemcpyDeviceToDevice);
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return api(__func__, [&] { copy_now(this_call(), copy_task(to, from, bytes, kind)); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return api(__func__, [&] { copy_async(this_call(), copy_task(to, from, bytes, kind), stream); });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return api(__func__, [&] {
    copy_now(this_call(), rows_task(to, to_pitch, from, from_pitch, width, height, kind));
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return api(__func__, [&] {
    copy_async(this_call(), rows_task(to, to_pitch, from, from_pitch, width, height, kind), stream);
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
  return api(__func__, [&] { copy_now(this_call(), copy_task(pointee(parameters))); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return api(__func__, [&] { copy_async(this_call(), copy_task(pointee(parameters)), stream); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return api(__func__, [&] {
    copy_now(this_call(), copy_to_symbol_task(symbol, from, bytes, offset, kind));
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return api(__func__, [&] {
    copy_async(this_call(), copy_to_symbol_task(symbol, from, bytes, offset, kind), stream);
  });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return api(__func__, [&] {
    copy_now(this_call(), copy_from_symbol_task(to, symbol, bytes, offset, kind));
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return api(__func__, [&] {
    copy_async(this_call(), copy_from_symbol_task(to, symbol, bytes, offset, kind), stream);
  });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
  return api(__func__,
             [&] { copy_now(this_call(), peer_task(to, to_device, from, from_device, bytes)); });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  return api(__func__, [&] {
    forbid_capture_of(this_call().stream(stream));
    copy_async(this_call(), peer_task(to, to_device, from, from_device, bytes), stream);
  });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return api(__func__, [&] { fill_now(this_call(), fill_task({to}, value, {bytes})); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return api(__func__, [&] { fill_async(this_call(), fill_task({to}, value, {bytes}), stream); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return api(__func__,
             [&] { fill_now(this_call(), fill_task({to, pitch}, value, {width, height})); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return api(__func__, [&] {
    fill_async(this_call(), fill_task({to, pitch}, value, {width, height}), stream);
  });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent box) {
  return api(__func__, [&] {
    fill_now(this_call(), fill_task(to, value, {box.width, box.height, box.depth}));
  });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent box, cudaStream_t stream) {
  return api(__func__, [&] {
    fill_async(this_call(), fill_task(to, value, {box.width, box.height, box.depth}), stream);
  });
}
