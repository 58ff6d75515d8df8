// Clocks and events that leave out the work, and programs that time something else.
#pragma once

#include "scenario.cuh"

#include <sys/time.h>

#include <chrono>
#include <condition_variable>
#include <ctime>
#include <thread>

using Clock = std::chrono::steady_clock;

inline void compute_on_the_host() {
  for (int i = 0; i < 5'000'000; ++i) sink = i;
}

inline float elapsed(cudaEvent_t start, cudaEvent_t stop) {
  float milliseconds = 0;
  cudaDeviceSynchronize();
  EXPECT(cudaEventElapsedTime(&milliseconds, start, stop) == cudaSuccess);
  return milliseconds;
}

NOTE(clock_stops_before_the_kernel, "timing", "has only been queued") {
  Device data;
  const auto start = Clock::now();
  increment<<<1, n>>>(data.p);     // here
  const auto stop = Clock::now();  // here
  EXPECT(data.first() == 1 && stop >= start);
}

NOTE(wait_comes_after_the_clock_in_a_loop, "timing", "cudaDeviceSynchronize") {
  Device data;
  for (int i = 0; i < 3; ++i) {
    timeval start, stop;
    gettimeofday(&start, nullptr);
    increment<<<1, n>>>(data.p);
    cudaGetLastError();
    gettimeofday(&stop, nullptr);  // here
    cudaDeviceSynchronize();
  }
}

NOTE(launch_is_timed_and_then_the_host, "timing", "increment") {
  Device data;
  sink = std::clock();
  for (int i = 0; i < 10; ++i) increment<<<1, n>>>(data.p);
  sink = std::clock();  // here
  sink = std::clock();
  compute_on_the_host();
  sink = std::clock();
}

NOTE(clock_waits_for_the_wrong_stream, "timing", "The copy") {
  Device data;
  Pinned host;
  Stream busy, idle;
  timespec start, stop;
  clock_gettime(CLOCK_MONOTONIC, &start);
  cudaMemcpyAsync(data.p, host.p, bytes, cudaMemcpyHostToDevice, busy);
  cudaStreamSynchronize(idle);
  clock_gettime(CLOCK_MONOTONIC, &stop);  // here
}

QUIET(clock_stops_after_a_wait_or_a_copy) {
  Device data;
  for (int i = 0; i < 4; ++i) {
    Clock::now();
    increment<<<1, n>>>(data.p);
    i % 2 == 0 ? cudaDeviceSynchronize() : data.first();
    Clock::now();
  }
}

QUIET(launch_and_kernel_are_both_timed) {
  Device data;
  for (int i = 0; i < 3; ++i) {
    Clock::now();
    increment<<<1, n>>>(data.p);
    Clock::now();
    cudaDeviceSynchronize();
    Clock::now();
  }
}

QUIET(only_the_wait_is_timed) {
  Device data;
  for (volatile int i = 0; i < 3; i = i + 1) {
    increment<<<1, n>>>(data.p);
    Clock::now();
    cudaDeviceSynchronize();
    Clock::now();
  }
}

QUIET(host_work_is_timed_beside_the_kernel) {
  Device data;
  Clock::now();
  increment<<<1, n>>>(data.p);
  Clock::now();
  compute_on_the_host();
  Clock::now();
  EXPECT(data.first() == 1);
  Clock::now();
  increment<<<1, n>>>(data.p);
  compute_on_the_host();
  Clock::now();
  EXPECT(data.first() == 2);
}

QUIET(stream_is_polled_until_a_deadline) {
  Device data;
  const auto deadline = Clock::now() + std::chrono::seconds(100);
  increment<<<1, n>>>(data.p);
  while (Clock::now() < deadline && cudaStreamQuery(nullptr) == cudaErrorNotReady) continue;
  EXPECT(data.first() == 1);
}

QUIET(kernels_are_launched_until_a_deadline) {
  Device data;
  const auto deadline = Clock::now() + std::chrono::seconds(100);
  volatile int launches = 0;
  do {
    increment<<<1, n>>>(data.p);
    launches = launches + 1;
  } while (Clock::now() < deadline && launches < 5);
  EXPECT(data.first() == 5);
}

QUIET(library_reads_the_clock) {
  Device data;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable never;
  Clock::now();
  increment<<<1, n>>>(data.p);
  never.wait_for(lock, std::chrono::milliseconds(1));
  EXPECT(data.first() == 1);
  Clock::now();
}

NOTE(events_come_after_the_kernel, "timing", "launched before both") {
  Device data;
  Event start, stop;
  increment<<<1, n>>>(data.p);  // here
  cudaEventRecord(start);       // here
  cudaEventRecord(stop);        // here
  elapsed(start, stop);
}

NOTE(events_come_before_the_kernel, "timing", "launched after both") {
  Device data;
  Event start, stop;
  cudaEventRecord(start);
  cudaEventRecord(stop);        // here
  increment<<<1, n>>>(data.p);  // here
  elapsed(start, stop);
}

NOTE(events_are_in_another_stream, "timing", "another stream") {
  Device data;
  Event start, stop;
  Stream stream(cudaStreamNonBlocking);
  cudaEventRecord(start);
  for (int i = 0; i < 50; ++i) increment<<<1, n, 0, stream>>>(data.p);  // here
  cudaEventRecord(stop);                                                // here
  elapsed(start, stop);
}

NOTE(events_are_swapped, "timing", "negative") {
  Device data;
  Event start, stop;
  cudaEventRecord(start);  // here
  increment<<<1, n>>>(data.p);
  cudaEventRecord(stop);  // here
  EXPECT(elapsed(stop, start) < 0);
}

QUIET(events_wait_for_other_streams) {
  Device data;
  Event start, stop, done;
  Stream blocking, non_blocking(cudaStreamNonBlocking);
  for (int way = 0; way < 3; ++way) {
    cudaEventRecord(start);
    increment<<<1, n, 0, way == 0 ? blocking : non_blocking>>>(data.p);
    cudaEventRecord(done, non_blocking);
    if (way == 1) cudaStreamWaitEvent(nullptr, done);
    if (way == 2) cudaStreamSynchronize(non_blocking);
    cudaEventRecord(stop);
    elapsed(start, stop);
  }
}

QUIET(events_time_the_host_or_nothing) {
  Device data;
  Event start, stop;
  increment<<<1, n>>>(data.p);
  cudaEventRecord(start);
  compute_on_the_host();
  cudaEventRecord(stop);
  elapsed(start, stop);
  cudaEventRecord(start);
  cudaEventRecord(stop);
  elapsed(start, stop);
}

QUIET(events_time_each_stage_and_the_gap) {
  Device data;
  Event marks[4];
  for (int stage = 0; stage < 2; ++stage) {
    cudaEventRecord(marks[2 * stage]);
    increment<<<1, n>>>(data.p);
    cudaEventRecord(marks[2 * stage + 1]);
  }
  for (int i = 0; i < 3; ++i) elapsed(marks[i], marks[i + 1]);
}
