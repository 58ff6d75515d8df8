// The checks that the runtime's calls get, with the driver's words.
#pragma once

#include "session.cuh"

MISTAKE(host_reads_before_the_copy, "missing-wait", "cuStreamSynchronize") {
  Session s;
  int* result = s.pinned();
  cuMemcpyDtoHAsync(result, s.buffer, sizeof(int), s.stream);  // here
  sink = *result;                                              // here
}

MISTAKE(two_streams_write_one_buffer, "missing-wait", "cuStreamWaitEvent") {
  Session s;
  CUstream other = nullptr;
  cuStreamCreate(&other, 0);
  cuMemsetD32Async(s.buffer, 1, 4, s.stream);  // here
  cuMemsetD32Async(s.buffer, 2, 4, other);     // here
}

MISTAKE(runtime_kernel_and_driver_copy_are_not_ordered, "missing-wait", "either may run first") {
  Session s;
  const Stream other(cudaStreamNonBlocking);
  fill<<<1, n, 0, other>>>(reinterpret_cast<int*>(s.buffer), 1);  // here
  cuMemsetD32Async(s.buffer, 2, 4, s.stream);                     // here
  cuCtxSynchronize();
}

MISTAKE(loop_loses_buffers_and_the_context_is_destroyed, "leak", "Call cuMemFree after") {
  Session s;
  CUdeviceptr lost = 0;
  for (int i = 0; i < 20; ++i) cuMemAlloc(&lost, 64);  // here
}

MISTAKE(loop_loses_events, "leak", "cuEventDestroy") {
  Session s;
  CUevent lost = nullptr;
  for (int i = 0; i < 20; ++i) cuEventCreate(&lost, 0);  // here
}

NOTE(buffer_is_held_at_exit, "leak", "buffer from cuMemAllocAsync") {
  Session s;
  CUdeviceptr held = 0;
  cuMemAllocAsync(&held, 64, s.stream);  // here
}

QUIET(context_takes_its_memory_with_it) {
  Session s;
  EXPECT(LAUNCH(s.fill, 32, s.stream, s.arguments, nullptr) == CUDA_SUCCESS);
  EXPECT(word_at(s.buffer + 4 * 31) == 5);
}

MISTAKE(kernel_overruns_a_buffer, "out-of-bounds", "allocated at checks.cuh") {
  Session s;
  cuMemAlloc(&s.buffer, 100);
  LAUNCH(s.fill, 32, nullptr, s.arguments, nullptr);
}

MISTAKE(kernel_reads_new_memory, "uninitialized", "cuMemsetD8") {
  Session s;
  cuMemAlloc(&s.buffer, 128);
  LAUNCH(function_in(s.module, "reverse"), 32, nullptr, s.arguments, nullptr);
  sink = word_at(s.buffer);
}

MISTAKE(host_reads_device_memory, "invalid-pointer", "cuMemAllocManaged") {
  Session s;
  sink = *reinterpret_cast<int*>(s.buffer);  // here
}

MISTAKE(copy_overruns_a_host_variable, "out-of-bounds", "past the end of its destination") {
  Session s;
  void* small = std::malloc(16);
  cuMemcpyDtoH(small, s.buffer, 64);  // here
}

MISTAKE(failed_allocation_is_ignored, "api-error", "goes on as if it had worked") {
  Session s;
  cuMemAlloc(&s.buffer, size_t{1} << 45);  // here
  cuMemsetD8(s.buffer, 0, 4);              // here
}

MISTAKE(time_is_asked_for_too_early, "missing-wait", "cuEventElapsedTime never gave a time") {
  Session s;
  CUevent start = nullptr, end = nullptr;
  float time = 0;
  cuEventCreate(&start, 0);
  cuEventCreate(&end, 0);
  cuEventRecord(start, s.stream);
  LAUNCH(s.fill, 32, s.stream, s.arguments, nullptr);
  cuEventRecord(end, s.stream);
  cuEventElapsedTime(&time, start, end);  // here
}
