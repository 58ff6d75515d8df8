// Pointers that are not what host code takes them for, and memory that is never freed.
#pragma once

#include "scenario.cuh"

#include <vector>

MISTAKE(host_writes_device_memory, "invalid-pointer", "byte 20 of") {
  Device data;
  data.p[5] = 1;  // here
}

MISTAKE(memcpy_from_device_memory, "invalid-pointer", "cudaMemcpy") {
  Device data;
  std::vector<int> host(data.p, data.p + n);  // here
}

MISTAKE(allocation_into_a_device_struct, "invalid-pointer", "pointer to device memory") {
  Device outer;
  cudaMalloc(reinterpret_cast<int**>(outer.p), bytes);  // here
}

MISTAKE(device_memory_given_to_free, "invalid-pointer", "Free it with cudaFree.") {
  // needs glibc's malloc
  Device data;
  std::free(data.p);  // here
}

MISTAKE(pinned_memory_given_to_delete, "invalid-pointer", "cudaFreeHost") {
  // needs glibc's malloc
  Pinned data;
  delete[] data.p;  // here
}

MISTAKE(values_for_argument_addresses, "invalid-pointer", "address of the argument") {
  Device data;
  void* arguments[] = {data.p};
  cudaLaunchKernel(increment, 1, n, arguments);  // here
}

MISTAKE(number_for_argument_address, "invalid-pointer", "args[1]") {
  Device data;
  void* arguments[] = {&data.p, reinterpret_cast<void*>(42)};
  cudaLaunchKernel(fill, 1, n, arguments);  // here
}

MISTAKE(copy_from_unmapped_memory, "invalid-pointer", "Nothing is allocated") {
  Device data;
  cudaMemcpy(data.p, reinterpret_cast<void*>(64), bytes, cudaMemcpyHostToDevice);  // here
}

MISTAKE(direction_denies_a_device_pointer, "invalid-pointer", "direction") {
  Device from, to;
  cudaMemcpy(to.p, from.p, bytes, cudaMemcpyHostToDevice);  // here
}

__device__ int device_table[n];

MISTAKE(kernel_given_a_variables_host_address, "invalid-pointer", "cudaGetSymbolAddress") {
  fill<<<1, n>>>(device_table, 1);
  cudaDeviceSynchronize();
  cudaDeviceSynchronize();
}

MISTAKE(managed_memory_read_after_free, "use-after-free", "has been freed") {
  int* data;
  cudaMallocManaged(&data, bytes);
  cudaFree(data);  // here
  sink = data[0];  // here
}

MISTAKE(pinned_memory_read_after_reset, "use-after-free", "has been freed") {
  int* data;
  cudaMallocHost(&data, bytes);
  cudaDeviceReset();  // here
  sink = data[0];     // here
}

MISTAKE(copy_after_stream_ordered_free, "use-after-free", "the copy") {
  int *data, value;
  cudaMallocAsync(&data, bytes, nullptr);
  cudaFreeAsync(data, nullptr);                                    // here
  cudaMemcpy(&value, data, sizeof value, cudaMemcpyDeviceToHost);  // here
}

MISTAKE(host_runs_off_managed_memory, "out-of-bounds", "4096-byte") {
  Managed data(4096);
  for (int i = 0; i < 4096; ++i) data.p[i] = i;  // here
}

MISTAKE(copy_overruns_a_vector, "out-of-bounds", "its destination on the host") {
  // needs glibc's malloc
  Device data;
  std::vector<int> host(n / 2);
  cudaMemcpy(host.data(), data.p, bytes, cudaMemcpyDeviceToHost);  // here
}

MISTAKE(copy_overruns_a_large_malloc, "out-of-bounds", "its source on the host") {
  // needs glibc's malloc
  constexpr size_t count = 1 << 22;
  Device data(count * sizeof(int));
  cudaMemcpy(data.p, std::malloc(count), count * sizeof(int), cudaMemcpyHostToDevice);  // here
}

MISTAKE(copy_to_the_address_of_a_vector, "out-of-bounds", "local variable") {
  Device data;
  std::vector<int> host(n);
  cudaMemcpy(&host, data.p, bytes, cudaMemcpyDeviceToHost);  // here
}

MISTAKE(copy_overruns_a_static_array, "out-of-bounds", "has 1020") {
  Device data;
  static int host[n];
  cudaMemcpy(data.p, host + 1, bytes, cudaMemcpyHostToDevice);  // here
}

LEGAL(copies_fill_local_and_static_variables_exactly) {
  Device data;
  static int rows[2][n / 2];
  int local[n], variable_length[n + sink];
  for (int* host : {rows[0], local, variable_length}) {
    [&] { cudaMemcpy(host, data.p, bytes, cudaMemcpyDeviceToHost); }();
  }
}

MISTAKE(allocation_given_a_pointer_without_ampersand, "invalid-pointer", "&p, not p") {
  int* unset = reinterpret_cast<int*>(0x1230);
  cudaMalloc(reinterpret_cast<void**>(unset), bytes);  // here
}

MISTAKE(managed_total_is_never_set, "uninitialized", "managed buffer") {
  int* total;
  cudaMallocManaged(&total, sizeof(int));
  increment<<<1, 1>>>(total);
  cudaFree(total);
}

LEGAL(managed_memory_is_set_by_host_kernel_or_copy) {
  int* parts[4];
  for (int*& part : parts) cudaMallocManaged(&part, 4 << 20);
  fill<<<1, n>>>(parts[0], 1);
  cudaMemset(parts[1], 0, bytes);
  cudaMemcpy(parts[2], parts[0], bytes, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  std::memset(parts[3], 0, bytes);
  for (int* part : parts) increment<<<1, n>>>(part);
  for (int* part : parts) cudaFree(part);
}

LEGAL(copy_starts_after_data_that_looks_like_a_heap_header) {
  Device data;
  std::vector<size_t> host(n, 0x21);
  cudaMemcpy(data.p, &host[2], bytes, cudaMemcpyHostToDevice);
}

MISTAKE(allocations_in_a_loop_leak, "leak", "3 buffers from cudaMalloc") {
  // needs glibc's malloc
  int* data;
  for (int i = 0; i < 3; ++i) cudaMalloc(&data, bytes);  // here
}

MISTAKE(events_in_a_loop_leak, "leak", "cudaEventDestroy") {
  // needs glibc's malloc
  for (int i = 0; i < 3; ++i) {
    cudaEvent_t event;
    cudaEventCreate(&event);  // here
  }
}

LEGAL(streams_are_kept_until_the_end) {
  cudaStream_t streams[4];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
}

LEGAL(static_destructor_frees) {
  static Device data;
  increment<<<1, n>>>(data.p);
}

LEGAL(reset_frees_everything) {
  int* data;
  cudaMalloc(&data, bytes);
  cudaDeviceReset();
}

LEGAL(stream_ordered_free_is_never_awaited) {
  int* data;
  cudaMallocAsync(&data, bytes, nullptr);
  fill<<<1, n>>>(data, 1);
  cudaFreeAsync(data, nullptr);
}

LEGAL(partly_written_buffer_is_copied_back) {
  int *data, host[n];
  cudaMalloc(&data, bytes);
  fill<<<1, 3>>>(data, 1);
  cudaMemcpy(host, data, bytes, cudaMemcpyDefault);
  EXPECT(host[2] == 1);
  cudaFree(data);
}
