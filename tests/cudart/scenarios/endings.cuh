// The ways in which a run can end, and what settings change.
#pragma once

#include "scenario.cuh"

__global__ void spin(volatile int* count) {
  while (*count >= 0) *count = (*count + 1) % 5;
}

SPECIAL(endless_kernel) {
  Device count;
  spin<<<1, 1>>>(count.p);
  cudaDeviceSynchronize();
}

SPECIAL(endless_host_loop) {
  while (sink == 0) continue;
}

SPECIAL(endless_launches) {
  Managed data;
  while (sink == 0) {
    increment<<<1, 1>>>(data.p);
    cudaDeviceSynchronize();
  }
}

SPECIAL(host_crash) { *reinterpret_cast<volatile int*>(sink) = 1; }

SPECIAL(shares_memory_with_another_process) {
  std::printf("before\n");
  cudaIpcMemHandle_t handle;
  cudaIpcGetMemHandle(&handle, nullptr);
}

SPECIAL(gives_up_with_its_own_status) {
  Device data;
  if (cudaSetDevice(1) != cudaSuccess) std::exit(7);
}

SPECIAL(describes_the_machine) {
  cudaDeviceProp properties{};
  int driver = 0;
  cudaDriverGetVersion(&driver);
  const cudaError_t error = cudaGetDeviceProperties(&properties, 0);
  std::printf("%s, %s, %zu MiB, driver %d\n", cudaGetErrorName(error), properties.name,
              properties.totalGlobalMem >> 20, driver);
}

SPECIAL(times_two_launches) {
  Device data;
  Event start, stop;
  for (int launch = 0; launch < 2; ++launch) {
    float ms = 0;
    cudaEventRecord(start);
    increment<<<1, n>>>(data.p);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&ms, start, stop);
    std::printf("%f\n", ms);
  }
}

SPECIAL(deadlock_with_later_work_in_its_stream) {
  Device flag;
  Stream a;
  spin_until_set<<<1, 1, 0, a>>>(flag.p);
  fill<<<1, 1, 0, a>>>(flag.p, 1);
}
