// What is held until the program exits is a note. What is lost again and again is a finding.
#pragma once

#include "scenario.cuh"

#include <thread>
#include <vector>

__noinline__ inline int* new_buffer() {
  int* data;
  cudaMalloc(&data, bytes);
  return data;
}

NOTE(buffer_is_never_freed, "leak", "cudaFreeHost") {
  int* data;
  cudaMallocHost(&data, bytes);  // here
}

NOTE(array_of_buffers_is_never_freed, "leak", "20 buffers") {
  int* buffers[20];
  for (int*& buffer : buffers) cudaMalloc(&buffer, bytes);  // here
}

NOTE(helper_allocates_each_buffer_once, "leak", "3 buffers") {
  int *a = new_buffer(), *b = new_buffer(), *c = new_buffer();
  for (int* buffer : {a, b, c}) fill<<<1, n>>>(buffer, 1);
}

NOTE(vector_holds_pointers_into_its_buffers, "leak", "40 buffers") {
  std::vector<std::vector<int*>> buffers;
  for (int i = 0; i < 40; ++i) buffers.push_back({new_buffer() + 4});
}

NOTE(table_on_the_gpu_holds_the_buffers, "leak", "6 buffers") {
  Device table;
  for (int i = 0; i < 6; ++i) {
    int* const row = new_buffer();
    cudaMemcpyAsync(reinterpret_cast<int**>(table.p) + i, &row, sizeof row, cudaMemcpyHostToDevice);
  }
}

NOTE(managed_list_holds_its_links, "leak", "6 buffers") {
  void** first = nullptr;
  for (int i = 0; i < 6; ++i) {
    void** link;
    cudaMallocManaged(&link, sizeof *link);  // here
    *link = first;
    first = link;
  }
}

NOTE(hidden_pointers_are_used_later, "leak", "7 buffers") {
  volatile size_t hidden[6];
  for (auto& word : hidden) word = ~reinterpret_cast<size_t>(new_buffer());
  for (auto& word : hidden) cudaMemset(reinterpret_cast<void*>(~word), 0, bytes);
  sink = new_buffer() != nullptr;
}

NOTE(worker_fills_an_array_of_the_main_thread, "leak", "6 buffers") {
  int* buffers[6];
  std::jthread([&] {
    for (int*& buffer : buffers) buffer = new_buffer();
  });
}

NOTE(each_thread_allocates_once, "leak", "4 buffers") {
  for (int i = 0; i < 4; ++i) std::jthread([] { new_buffer(); });
}

MISTAKE(helper_loses_its_scratch_at_each_call, "leak", "3 buffers") {
  // needs glibc's malloc
  fill<<<1, n>>>(new_buffer(), 1);
  fill<<<1, n>>>(new_buffer(), 2);
  fill<<<1, n>>>(new_buffer(), 3);
}

MISTAKE(loop_of_two_rounds_loses_a_helpers_buffer, "leak", "2 buffers") {
  // needs glibc's malloc
  for (volatile int round = 0; round < 2; round = round + 1) {
    int* const scratch = new_buffer();
    cudaMemset(scratch, 0, bytes);
  }
}

MISTAKE(each_round_loses_a_vector_of_buffers, "leak", "12 buffers") {
  // needs glibc's malloc
  for (int round = 0; round < 4; ++round) {
    std::vector<int*> buffers(3);
    for (int*& buffer : buffers) cudaMallocAsync(&buffer, bytes, nullptr);  // here
  }
}

MISTAKE(expected_failure_hides_no_leak, "leak", "4 buffers") {
  // needs glibc's malloc
  cudaSetDevice(1);
  for (int i = 0; i < 4; ++i) new_buffer();
}

QUIET(buffer_is_replaced_before_it_is_freed) {
  int* current = new_buffer();
  for (int i = 0; i < 20; ++i) {
    int* const larger = new_buffer();
    cudaFree(current);
    current = larger;
  }
  cudaFree(current);
}

NOTE(vector_holds_its_streams, "leak", "4 streams are never destroyed") {
  std::vector<cudaStream_t> streams;
  for (int i = 0; i < 4; ++i) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);  // here
    streams.push_back(stream);
  }
}

__global__ void allocate_rows(int** rows) { rows[threadIdx.x % 4] = new int[4]; }
__device__ int* device_rows[4];

NOTE(kernel_keeps_what_it_allocates, "leak", "in a kernel") {
  int** rows;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&rows), device_rows);
  allocate_rows<<<1, 4>>>(rows);
  cudaDeviceSynchronize();
}

MISTAKE(kernel_loses_what_it_allocates, "leak", "in a kernel") {
  // needs glibc's malloc
  int** rows;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&rows), device_rows);
  for (int i = 0; i < 3; ++i) allocate_rows<<<1, 4>>>(rows);
  cudaDeviceSynchronize();
}
