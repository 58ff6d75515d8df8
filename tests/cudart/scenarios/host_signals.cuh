// Atomics and flags that the host shares with a running kernel.
#pragma once

#include "scenario.cuh"

#include <semaphore.h>

#include <atomic>
#include <thread>

__global__ void take_ticket(int* tickets) { atomicAdd_system(tickets, 1); }
__global__ void take_ticket_on_device(int* tickets) { atomicAdd(tickets, 1); }

/// Answers each number from 1 to `rounds` that the host puts in `asked`, with twice the data.
__global__ void serve(volatile int* asked, volatile int* answered, int* data, int rounds) {
  for (int round = 1; round <= rounds; ++round) {
    while (*asked != round) continue;
    __threadfence_system();
    *data *= 2;
    __threadfence_system();
    *answered = round;
  }
}

__global__ void count_until_set(volatile int* flag, int* turns) {
  int count = 1;
  while (*flag == 0) count += count < 1 << 30;
  *turns = count;
}

inline void set_flag(int* flag, int value = 1) { __atomic_store_n(flag, value, __ATOMIC_RELEASE); }
inline int read_flag(const int* flag) { return __atomic_load_n(flag, __ATOMIC_ACQUIRE); }

LEGAL(host_and_kernel_share_system_atomics) {
  Managed tickets;
  take_ticket<<<2, 64>>>(tickets.p);
  for (int i = 0; i < 1000; ++i) __atomic_fetch_add(tickets.p, 1, __ATOMIC_RELAXED);
  for (int seen = *static_cast<volatile int*>(tickets.p);
       !std::atomic_ref(*tickets.p).compare_exchange_weak(seen, seen + 1);) {
  }
  EXPECT(std::atomic_ref(*tickets.p).load() >= 1001);
  cudaDeviceSynchronize();
  EXPECT(*tickets.p == 1129);
}

LEGAL(thread_adds_atomically_while_the_kernel_does) {
  Managed tickets;
  std::atomic<bool> ended = false;
  int added = 0;
  std::thread adder([&] {
    for (; !ended; ++added) __atomic_fetch_add(tickets.p, 1, __ATOMIC_RELAXED);
  });
  take_ticket<<<4096, n>>>(tickets.p);
  cudaDeviceSynchronize();
  ended = true;
  adder.join();
  EXPECT(*tickets.p == added + 4096 * n);
}

LEGAL(host_looks_at_a_system_counter_and_then_waits) {
  Managed tickets;
  take_ticket<<<2, 64>>>(tickets.p);
  EXPECT(read_flag(tickets.p) <= 128);
  cudaDeviceSynchronize();
}

MISTAKE(host_adds_plainly_beside_system_atomics, "missing-wait", "the host must use atomics too") {
  Managed tickets;
  take_ticket<<<2, 64>>>(tickets.p);  // here
  *tickets.p += 1;                    // here
  cudaDeviceSynchronize();
}

MISTAKE(host_atomics_meet_atomics_of_device_scope, "missing-wait", "atomicAdd_system") {
  Managed tickets;
  take_ticket_on_device<<<2, 64>>>(tickets.p);         // here
  __atomic_fetch_add(tickets.p, 1, __ATOMIC_RELAXED);  // here
  cudaDeviceSynchronize();
}

MISTAKE(system_total_is_read_with_no_wait_at_all, "missing-wait", "the host reads") {
  Managed tickets;
  take_ticket<<<2, 64>>>(tickets.p);  // here
  __atomic_fetch_add(tickets.p, 1, __ATOMIC_RELAXED);
  sink = *tickets.p;  // here
}

LEGAL(another_thread_sets_the_flag) {
  Pinned flag;
  Device turns;
  spin_until_set<<<1, 1>>>(flag.p);
  count_until_set<<<1, 1>>>(flag.p + 1, turns.p);
  std::jthread later([&] {
    usleep(50'000);
    cudaGetLastError();
    set_flag(flag.p);
    usleep(50'000);
    cudaGetLastError();
    set_flag(flag.p + 1);
  });
  EXPECT(turns.first() >= 1);
}

LEGAL(flag_is_set_after_several_queries) {
  Managed flag;
  spin_until_set<<<1, 1>>>(flag.p);
  for (int i = 0; i < 10; ++i) EXPECT(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  set_flag(flag.p);
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady) continue;
}

LEGAL(host_and_kernel_take_turns) {
  Pinned asked, answered, data;
  serve<<<1, 1>>>(asked.p, answered.p, data.p, 50);
  for (int round = 1; round <= 50; ++round) {
    *data.p = round;
    set_flag(asked.p, round);
    while (read_flag(answered.p) != round) continue;
    EXPECT(*data.p == 2 * round && cudaGetLastError() == cudaSuccess);
  }
  cudaDeviceSynchronize();
}

LEGAL(flag_holds_back_a_copy_until_its_source_is_ready) {
  Pinned flag, host;
  Device data;
  spin_until_set<<<1, 1>>>(flag.p);
  cudaMemcpyAsync(data.p, host.p, bytes, cudaMemcpyHostToDevice);
  host.p[0] = 5;
  set_flag(flag.p);
  EXPECT(data.first() == 5);
}

LEGAL(host_function_in_another_stream_sets_the_flag) {
  Pinned flag;
  Stream a, b;
  spin_until_set<<<1, 1, 0, a>>>(flag.p);
  cudaLaunchHostFunc(b, [](void* p) { set_flag(static_cast<int*>(p)); }, flag.p);
  cudaDeviceSynchronize();
}

LEGAL(host_function_sets_the_flag_while_another_thread_runs) {
  Pinned flag;
  Stream a, b;
  const std::jthread unrelated([](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
  spin_until_set<<<1, 1, 0, a>>>(flag.p);
  cudaLaunchHostFunc(b, [](void* p) { set_flag(static_cast<int*>(p)); }, flag.p);
  cudaDeviceSynchronize();
}

MISTAKE(answer_is_read_right_after_the_flag_is_set, "missing-wait", "the host reads") {
  Pinned asked, answered, data;
  serve<<<1, 1>>>(asked.p, answered.p, data.p, 1);  // here
  set_flag(asked.p);
  sink = *data.p;  // here
  cudaDeviceSynchronize();
}

MISTAKE(flag_is_set_only_after_the_wait, "sync", "deadlock") {
  Pinned flag;
  spin_until_set<<<1, 1>>>(flag.p);
  cudaDeviceSynchronize();
  set_flag(flag.p);
}

MISTAKE(threads_that_could_set_the_flag_end_or_block, "sync", "deadlock") {
  Pinned flag;
  sem_t never;
  sem_init(&never, 0, 0);
  spin_until_set<<<1, 1>>>(flag.p);
  std::thread([&] { set_flag(flag.p + 1); }).detach();
  std::thread([&] { sem_wait(&never), set_flag(flag.p); }).detach();
  cudaDeviceSynchronize();
}
