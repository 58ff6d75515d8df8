#pragma once

#include "../../cudart/scenarios/scenario.cuh"
#include "../conformance/show.cuh"

/// A Bench that ends as most programs of the driver API do, by destroying its context.
struct Session : Bench {
  Session() { cuCtxSynchronize(); }
  ~Session() { cuCtxDestroy(context); }

  int* pinned() const {
    void* memory = nullptr;
    cuMemAllocHost(&memory, sizeof(int));
    return static_cast<int*>(memory);
  }
};

#define LAUNCH(function, threads, stream, ...) \
  cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, stream, __VA_ARGS__)
