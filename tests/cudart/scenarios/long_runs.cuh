// Missing waits that lie far apart, behind many accesses or behind many pointers.
#pragma once

#include "scenario.cuh"

#include <vector>

MISTAKE(writer_is_thousands_of_launches_back, "missing-wait", "that the kernel fill writes") {
  Device wanted, other;
  Stream a, b;
  fill<<<1, n, 0, a>>>(wanted.p, 1);  // here
  for (int i = 0; i < 2500; ++i) increment<<<1, 1, 0, b>>>(other.p);
  move<<<1, n, 0, b>>>(other.p, wanted.p);  // here
}

MISTAKE(second_stream_is_made_after_a_full_queue, "missing-wait", "non-blocking") {
  Device wanted, other, out;
  fill<<<1, n>>>(wanted.p, 1);  // here
  for (int i = 0; i < 1100; ++i) increment<<<1, 1>>>(other.p);
  Stream late(cudaStreamNonBlocking);
  move<<<1, n, 0, late>>>(out.p, wanted.p);  // here
}

LEGAL(event_is_awaited_thousands_of_launches_later) {
  Device wanted, other;
  Stream a, b;
  Event filled;
  fill<<<1, n, 0, a>>>(wanted.p, 1);
  cudaEventRecord(filled, a);
  for (int i = 0; i < 2500; ++i) increment<<<1, 1, 0, a>>>(other.p);
  cudaStreamWaitEvent(b, filled);
  increment<<<1, n, 0, b>>>(wanted.p);
  EXPECT(wanted.first() == 2);
}

MISTAKE(host_reads_the_result_of_a_long_past_launch, "missing-wait", "the host reads") {
  Managed result;
  Device other;
  fill<<<1, n>>>(result.p, 1);  // here
  for (int i = 0; i < 1100; ++i) increment<<<1, 1>>>(other.p);
  sink = result.p[3];  // here
}

MISTAKE(host_reaches_the_busy_word_after_many_others, "missing-wait", "byte 79996") {
  constexpr int count = 20'000;
  Managed data(count * sizeof(int));
  fill<<<1, 1>>>(data.p + count - 1, 1);             // here
  for (int i = 0; i < count; ++i) sink = data.p[i];  // here
  cudaDeviceSynchronize();
}

struct Cell {
  char padding[1000];
  Cell* next;
  int value;
};
__global__ void set_last_cell(Cell* cell) {
  while (cell->next != nullptr) cell = cell->next;
  cell->value = 1;
}

MISTAKE(result_is_at_the_end_of_a_long_list, "missing-wait", "set_last_cell") {
  std::vector<Cell*> cells(200);
  for (Cell*& cell : cells) cudaMallocManaged(&cell, sizeof(Cell));
  for (int i = 0; i < 200; ++i) *cells[i] = {.next = i < 199 ? cells[i + 1] : nullptr};
  set_last_cell<<<1, 1>>>(cells[0]);  // here
  sink = cells[199]->value;           // here
  cudaDeviceReset();
}

MISTAKE(large_managed_buffer_is_never_set, "uninitialized", "managed buffer") {
  int* data;
  cudaMallocManaged(&data, 100 << 20);
  increment<<<1, 1>>>(data + (10 << 20));
  cudaFree(data);
}

MISTAKE(managed_buffer_is_still_unset_after_many_launches, "uninitialized", "managed buffer") {
  Managed other;
  int* data;
  cudaMallocManaged(&data, bytes);
  for (int i = 0; i < 100; ++i) increment<<<1, 1>>>(other.p);
  increment<<<1, 1>>>(data);
  cudaFree(data);
}

inline void read_first_word(void* data) { sink = *static_cast<int*>(data); }

MISTAKE(host_function_reads_the_result_of_another_stream, "missing-wait", "a host function reads") {
  Pinned host;
  Device data;
  Stream a, b;
  cudaMemcpyAsync(host.p, data.p, bytes, cudaMemcpyDeviceToHost, a);  // here
  cudaLaunchHostFunc(b, read_first_word, host.p);
  cudaDeviceSynchronize();
}

LEGAL(host_function_waits_for_the_other_stream_by_an_event) {
  Pinned host;
  Device data;
  Stream a, b;
  Event copied;
  cudaMemcpyAsync(host.p, data.p, bytes, cudaMemcpyDeviceToHost, a);
  cudaEventRecord(copied, a);
  cudaStreamWaitEvent(b, copied);
  cudaLaunchHostFunc(b, read_first_word, host.p);
  fill<<<1, n, 0, b>>>(host.p, 1);
  cudaDeviceSynchronize();
}

MISTAKE(pageable_upload_feeds_a_non_blocking_stream, "missing-wait", "staging buffer") {
  const std::vector<int> host(1 << 18);
  Device data(host.size() * sizeof(int));
  Stream a(cudaStreamNonBlocking);
  cudaMemcpy(data.p, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);  // here
  increment<<<1, n, 0, a>>>(data.p);                                                   // here
}

LEGAL(pageable_upload_is_followed_by_each_kind_of_wait) {
  const std::vector<int> host(1 << 18);
  Device data(host.size() * sizeof(int)), other;
  Stream blocking, non_blocking(cudaStreamNonBlocking);
  Event uploaded;
  for (int way = 0; way < 4; ++way) {
    cudaMemcpy(data.p, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
    if (way == 1) cudaStreamSynchronize(nullptr);
    if (way == 2) cudaEventRecord(uploaded), cudaStreamWaitEvent(non_blocking, uploaded);
    if (way == 3) other.first();
    increment<<<1, n, 0, way == 0 ? blocking.s : non_blocking.s>>>(data.p);
    cudaDeviceSynchronize();
  }
}

SPECIAL(copies_to_a_registered_local_variable) {
  Device data;
  int host[n];
  cudaHostRegister(host, bytes, 0);
  cudaMemcpyAsync(host, data.p, bytes, cudaMemcpyDeviceToHost);
  cudaHostUnregister(host);
}

__global__ void stir(int* cells, int turns) {
  int value = cells[threadIdx.x];
  for (int i = 0; i < turns; ++i) value = (value >> 7) ^ (value & 0xffff) * 1665;
  if (value == 12345) cells[threadIdx.x] = value;
}

SPECIAL(many_slow_launches) {
  Device cells;
  for (int i = 0; i < 1000; ++i) stir<<<64, n>>>(cells.p, 5000 + i);  // no two are the same
}

SPECIAL(one_enormous_grid) {
  Device cells;
  stir<<<1 << 24, n>>>(cells.p, 500);
}

SPECIAL(host_loops_after_its_launches) {
  Device data;
  for (int i = 0; i < 3; ++i) increment<<<1, n>>>(data.p);
  cudaDeviceSynchronize();
  for (sink = 0; sink == 0;) usleep(1000);
}
