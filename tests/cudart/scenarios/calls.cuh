// Calls that fail. What follows from a failure is not a finding of its own.
#pragma once

#include "pointers.cuh"

#include <cassert>

__global__ void count_to(int* out, const int* limit) {
  for (int i = 0; i < *limit; ++i) out[i % n] = i;
}

MISTAKE(freed_twice, "api-error", "already freed") {
  int* data;
  cudaMalloc(&data, bytes);
  cudaFree(data);  // here
  cudaFree(data);  // here
}

MISTAKE(freed_by_the_wrong_call, "api-error", "cudaFreeHost") {
  int* data;
  cudaMallocHost(&data, bytes);
  cudaFreeAsync(data, nullptr);  // here
}

MISTAKE(freed_from_the_middle, "api-error", "16 bytes into") {
  Device data;
  cudaFree(data.p + 4);  // here
}

MISTAKE(copy_with_swapped_pointers, "api-error", "destination comes first") {
  int host[n] = {}, *unwritten;
  Device out;
  cudaMalloc(&unwritten, bytes);
  cudaMemcpy(host, unwritten, bytes, cudaMemcpyHostToDevice);  // here
  count_to<<<1, 1>>>(out.p, unwritten);
  cudaFree(unwritten);
}

MISTAKE(copy_to_a_variables_host_address, "api-error", "cudaMemcpyToSymbol") {
  int host[n] = {};
  cudaMemcpy(device_table, host, bytes, cudaMemcpyHostToDevice);  // here
}

MISTAKE(copy_past_the_end, "api-error", "from byte 8") {
  Device data;
  int host[n];
  for (int i = 0; i < 9; ++i) cudaMemcpy(host, data.p + 2, bytes, cudaMemcpyDefault);  // here
}

MISTAKE(allocation_fails_and_the_program_goes_on, "api-error", "overflowed") {
  int *data, host[n] = {}, size = -4;
  cudaMalloc(&data, size);  // here
  cudaMemcpy(data, host, bytes, cudaMemcpyHostToDevice);
  increment<<<1, n>>>(data);
  cudaDeviceSynchronize();
}

MISTAKE(buffers_sized_in_elements, "api-error", "do not fit") {
  int *in, *out, host[n] = {};
  cudaMalloc(&in, n);
  cudaMalloc(&out, n);
  cudaMemcpy(in, host, bytes, cudaMemcpyHostToDevice);  // here
  move<<<1, n>>>(out, in);
  cudaMemcpy(host, out, bytes, cudaMemcpyDeviceToHost);
}

MISTAKE(output_too_small_for_kernel_and_copy, "out-of-bounds", "just past") {
  Device out(bytes / 2);
  int host[n];
  fill<<<1, n>>>(out.p, 1);
  cudaMemcpy(host, out.p, bytes, cudaMemcpyDeviceToHost);
}

MISTAKE(pointer_allocated_by_value, "api-error", "null pointer") {
  int *data = nullptr, host[n] = {};
  [](int* copy) { cudaMalloc(&copy, bytes); }(data);
  cudaMemcpy(data, host, bytes, cudaMemcpyHostToDevice);  // here
  increment<<<1, n>>>(data);
  cudaMemcpy(host, data, bytes, cudaMemcpyDeviceToHost);
}

MISTAKE(host_memory_taken_for_device_memory, "invalid-pointer", "not to GPU memory") {
  int* data = new int[n];
  int host[n];
  fill<<<1, n>>>(data, 1);  // here
  cudaMemcpy(host, data, bytes, cudaMemcpyDeviceToHost);
  cudaFree(data);
}

MISTAKE(copy_to_the_address_of_a_pointer, "api-error", "with no &") {
  Device data;
  int host[n] = {};
  cudaMemcpy(&data.p, host, bytes, cudaMemcpyHostToDevice);  // here
}

MISTAKE(address_of_a_pointer_is_freed, "api-error", "with no &") {
  Device data;
  cudaFree(&data.p);  // here
}

MISTAKE(everything_used_after_a_reset, "use-after-free", "has been freed") {
  Device data, other;
  cudaDeviceReset();  // here
  increment<<<1, n>>>(data.p);
  data.first();
}

MISTAKE(copy_within_one_buffer_overlaps, "race", "overlap") {
  Device data;
  cudaMemcpy(data.p, data.p + 1, bytes - 4, cudaMemcpyDeviceToDevice);  // here
}

LEGAL(copies_within_one_buffer_share_no_byte) {
  Device data;
  cudaMemcpy(data.p, data.p + n / 2, bytes / 2, cudaMemcpyDeviceToDevice);
  cudaMemcpy2D(data.p, 8, data.p + 1, 8, 4, n / 2, cudaMemcpyDeviceToDevice);
}

MISTAKE(launch_of_no_blocks, "api-error", "the launch of increment") {
  Device data;
  increment<<<n / 1024, 1024>>>(data.p);  // here
  EXPECT(cudaGetLastError() != cudaSuccess);
}

MISTAKE(launch_in_a_destroyed_stream, "api-error", "has been destroyed") {
  Device data;
  cudaStream_t stream = Stream();
  increment<<<1, n, 0, stream>>>(data.p);  // here
}

MISTAKE(allocation_during_a_capture, "api-error", "being captured") {
  Stream a;
  Device data;
  int* scratch;
  cudaGraph_t graph;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
  cudaMalloc(&scratch, bytes);  // here
  increment<<<1, n, 0, a>>>(data.p);
  cudaStreamEndCapture(a, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, a);
}

MISTAKE(library_with_a_damaged_cubin, "api-error", "not an ELF file") {
  // A container's header, then one entry for sm_86 whose cubin is 8 bytes of zeros.
  const unsigned fatbin[22] = {0xBA55ED50, 0x100001, 72, 0, 2, 64, 8, 0, 0, 0, 0, 86};
  cudaLibrary_t library;
  cudaLibraryLoadData(&library, fatbin, nullptr, nullptr, 0, nullptr, nullptr, 0);  // here
}

__global__ void insist_on_one(int value) { assert(value == 1); }

MISTAKE(assertion_fails, "api-error", "cudaErrorAssert") {
  Device data;
  insist_on_one<<<1, 1>>>(0);  // here
  cudaDeviceSynchronize();     // here
  data.first();
}

MISTAKE(assertion_fails_unseen, "api-error", "no call waited") {
  insist_on_one<<<1, 1>>>(0);  // here
}
