// Contexts, in threads and side by side.
#pragma once

#include <pthread.h>

#include "session.cuh"

inline void run_in_thread(void* (*body)(void*), void* argument) {
  pthread_t thread;
  pthread_create(&thread, nullptr, body, argument);
  pthread_join(thread, nullptr);
}

MISTAKE(thread_has_no_context, "api-error", "cuCtxSetCurrent") {
  Session s;
  const auto work = [](void* session) -> void* {
    cuMemsetD8(static_cast<Session*>(session)->buffer, 0, 4);  // here
    return nullptr;
  };
  run_in_thread(work, &s);
}

QUIET(thread_borrows_the_context) {
  Session s;
  const auto work = [](void* session) -> void* {
    cuCtxPushCurrent(static_cast<Session*>(session)->context);
    cuMemsetD32(static_cast<Session*>(session)->buffer, 9, 1);
    cuCtxPopCurrent(nullptr);
    return nullptr;
  };
  run_in_thread(work, &s);
  EXPECT(word_at(s.buffer) == 9);
}

NOTE(program_asks_whether_it_has_a_context, "api-error", "CUDA_ERROR_INVALID_CONTEXT") {
  cuInit(0);
  CUdevice device = 0;
  EXPECT(cuCtxGetDevice(&device) == CUDA_ERROR_INVALID_CONTEXT);  // here
}

MISTAKE(memory_is_freed_after_its_context, "api-error", "was already freed at contexts.cuh") {
  Bench s;
  cuCtxDestroy(s.context);
  cuMemFree(s.buffer);  // here
}

MISTAKE(wait_is_for_the_other_context, "missing-wait", "cuCtxSynchronize") {
  Session first, second;
  cuCtxPushCurrent(first.context);
  int* result = first.pinned();
  cuMemcpyDtoHAsync(result, first.buffer, sizeof(int), nullptr);  // here
  cuCtxPopCurrent(nullptr);
  cuCtxSynchronize();
  sink = *result;  // here
}

MISTAKE(default_streams_of_two_contexts_are_not_ordered, "missing-wait", "two contexts") {
  Session first, second;
  cuMemsetD32(first.buffer, 1, 4);  // here
  cuCtxSetCurrent(first.context);
  cuMemsetD32(first.buffer, 2, 4);  // here
}

QUIET(each_context_does_its_own_work) {
  Session first, second;
  second.value = 6;
  LAUNCH(first.fill, 1, first.stream, first.arguments, nullptr);
  LAUNCH(second.fill, 1, nullptr, second.arguments, nullptr);
  EXPECT(word_at(second.buffer) == 6);
  cuCtxSetCurrent(first.context);
  EXPECT(word_at(first.buffer) == 5);
}

QUIET(contexts_come_one_after_another) {
  for (int i = 0; i < 3; ++i) {
    Session s;
    CUdeviceptr counter = 0;
    LAUNCH(function_in(s.module, "count"), 1, nullptr, nullptr, nullptr);
    cuModuleGetGlobal(&counter, nullptr, s.module, "counter");
    EXPECT(word_at(counter) == 11);
  }
}

SPECIAL(one_library_with_variables_runs_in_two_contexts) {
  CUlibrary library = nullptr;
  CUkernel count = nullptr;
  Session first;
  cuLibraryLoadFromFile(&library, "kernels.cubin", nullptr, nullptr, 0, nullptr, nullptr, 0);
  cuLibraryGetKernel(&count, library, "count");
  LAUNCH(CUfunction(count), 1, nullptr, nullptr, nullptr);
  Session second;
  LAUNCH(CUfunction(count), 1, nullptr, nullptr, nullptr);
}
