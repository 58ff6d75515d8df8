// Modules, libraries, the linker, and what can be asked about a kernel.
#pragma once

#include "show.cuh"

#define PTX_HEADER ".version 8.0\n.target sm_75\n.address_size 64\n"
constexpr char broken_ptx[] = PTX_HEADER ".visible .entry k() {\n frob.u32 %r1;\n ret;\n}\n";
constexpr char callee_ptx[] = PTX_HEADER R"(
.visible .func (.param .b32 result) answer() {
  st.param.b32 [result], 42;
  ret;
})";
constexpr char caller_ptx[] = PTX_HEADER R"(
.extern .func (.param .b32 result) answer();
.visible .entry ask(.param .u64 out) {
  .reg .b64 %p;
  .reg .b32 %r;
  .param .b32 got;
  call.uni (got), answer, ();
  ld.param.b32 %r, [got];
  ld.param.u64 %p, [out];
  st.u32 [%p], %r;
  ret;
})";

/// The options that ask for both logs.
struct Logs {
  void print() const {
    const auto sizes = reinterpret_cast<const size_t*>(values);
    std::printf("error log: %s, size is its length + %d; info log: %s\n",
                errors[0] == '\0'  ? "empty"
                : errors[0] == '?' ? "untouched"
                                   : "filled",
                int(sizes[1] - std::strlen(errors)), info[0] == '?' ? "untouched" : "written");
  }

  char errors[512] = "?", info[512] = "?";
  CUjit_option options[4] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                             CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES};
  void* values[4] = {errors, reinterpret_cast<void*>(512), info, reinterpret_cast<void*>(512)};
};

inline CUresult load_with(CUjit_option option, size_t value) {
  CUmodule module = nullptr;
  return cuModuleLoadDataEx(&module, callee_ptx, 1, &option, reinterpret_cast<void**>(&value));
}

inline void loading() {
  Bench bench;
  CUmodule module = nullptr;
  for (const char* file : {"kernels.ptx", "kernels.cubin", "kernels.fatbin"}) {
    SHOW(cuModuleLoad(&module, file));
    SHOW(cuModuleUnload(module));
    SHOW(cuModuleLoadData(&module, contents(file)));
    ++bench.value;
    SHOW(launch(function_in(module, "fill"), 1, bench.arguments));
    VALUE(word_at(bench.buffer));
    SHOW(cuModuleLoadFatBinary(&module, contents(file)));
  }
  SHOW(cuModuleLoad(&module, "missing.ptx"));
  SHOW(cuModuleLoad(&module, "/etc/passwd"));
  SHOW(cuModuleLoad(&module, "api"));
  SHOW(cuModuleLoad(&module, nullptr));
  SHOW(cuModuleLoad(nullptr, "kernels.ptx"));
  SHOW(cuModuleLoadData(&module, nullptr));
  SHOW(cuModuleLoadData(&module, ""));
  SHOW(cuModuleLoadData(&module, "kernels.ptx"));
  SHOW(cuModuleLoadData(&module, "__global__ void k() {}"));
  SHOW(cuModuleLoadData(&module, "// A comment\n__global__ void k() {}"));
  SHOW(cuModuleLoadData(&module, ".version 8.0\n"));
  SHOW(cuModuleLoadData(&module, broken_ptx));
  SHOW(cuModuleLoadData(&module, caller_ptx));
  SHOW(cuModuleLoadData(&module, ".version 99.0\n.target sm_75\n.address_size 64\n"));
  SHOW(cuModuleLoadData(&module, ".version 8.8\n.target sm_120\n.address_size 64\n"));
  SHOW(cuModuleLoad(&module, "kernels-sm_80.cubin"));
  SHOW(cuModuleUnload(nullptr));

  Logs good, bad, small;
  SHOW(cuModuleLoadDataEx(&module, callee_ptx, 4, good.options, good.values));
  good.print();
  SHOW(cuModuleLoadDataEx(&module, broken_ptx, 4, bad.options, bad.values));
  bad.print();
  VALUE(std::strstr(bad.errors, "line 5") != nullptr);
  small.values[1] = reinterpret_cast<void*>(8);
  SHOW(cuModuleLoadDataEx(&module, broken_ptx, 2, small.options, small.values));
  VALUE(std::strlen(small.errors));
  SHOW(cuModuleLoadDataEx(&module, callee_ptx, 1, nullptr, nullptr));
  SHOW(load_with(CUjit_option(999), 0));
  SHOW(load_with(CU_JIT_MAX_REGISTERS, 32));
  SHOW(load_with(CU_JIT_OPTIMIZATION_LEVEL, 9));
  SHOW(load_with(CU_JIT_TARGET, 90));
  SHOW(load_with(CU_JIT_GENERATE_LINE_INFO, 1));
  SHOW(load_with(CU_JIT_FALLBACK_STRATEGY, 0));
}

inline void symbols() {
  Bench bench;
  CUfunction function = nullptr, all[16];
  CUdeviceptr address = 0;
  size_t bytes = 0;
  unsigned count = 0;
  SHOW(cuModuleGetFunction(&function, bench.module, "mangled"));
  SHOW(cuModuleGetFunction(&function, bench.module, "_Z7mangledPi"));
  SHOW(cuModuleGetFunction(&function, bench.module, "counter"));
  SHOW(cuModuleGetFunction(&function, bench.module, ""));
  SHOW(cuModuleGetFunction(&function, bench.module, nullptr));
  SHOW(cuModuleGetFunction(nullptr, bench.module, "fill"));
  SHOW(cuModuleGetFunction(&function, nullptr, "fill"));
  SHOW(cuModuleGetFunctionCount(&count, bench.module));
  VALUE(count);
  SHOW(cuModuleEnumerateFunctions(all, count, bench.module));
  SHOW(cuModuleGetGlobal(&address, &bytes, bench.module, "nothing"));
  SHOW(cuModuleGetGlobal(&address, &bytes, bench.module, "fill"));
  SHOW(cuModuleGetGlobal(nullptr, nullptr, bench.module, "counter"));
  SHOW(cuModuleGetGlobal(&address, &bytes, bench.module, nullptr));
  SHOW(cuModuleGetGlobal(&address, &bytes, bench.module, "table"));
  VALUE(bytes);
  SHOW(cuMemcpyHtoD(address + 12, &bench.value, 4));
  SHOW(launch(function_in(bench.module, "count"), 1, nullptr));
  SHOW(cuModuleGetGlobal(&address, nullptr, bench.module, "counter"));
  VALUE(word_at(address));
  SHOW(cuMemFree(address));
  SHOW(cuModuleGetGlobal(&address, nullptr, bench.module, "tally"));
  SHOW(launch(function_in(bench.module, "add_to_tally"), 1, bench.arguments + 1));
  SHOW(cuCtxSynchronize());
  VALUE(*reinterpret_cast<int*>(address));

  // Each module has variables of its own.
  CUmodule twin = nullptr;
  cuModuleLoad(&twin, "kernels.cubin");
  cuModuleGetGlobal(&address, nullptr, twin, "counter");
  VALUE(word_at(address));
  bench.linger(bench.stream);
  SHOW(cuModuleUnload(twin));
  SHOW(cuStreamQuery(bench.stream));
  SHOW(cuMemcpyDtoH(&count, address, 4));
}

inline void libraries() {
  Bench bench;
  CUlibrary library = nullptr, owner = nullptr;
  CUkernel kernel = nullptr;
  CUfunction function = nullptr;
  CUmodule module = nullptr;
  CUdeviceptr address = 0;
  const char* name = nullptr;
  size_t offset = 0, bytes = 0;
  unsigned count = 0;
  int number = 0;
  const auto load = [&](const void* code) {
    return cuLibraryLoadData(&library, code, nullptr, nullptr, 0, nullptr, nullptr, 0);
  };
  SHOW(load(nullptr));
  SHOW(load("nonsense"));
  SHOW(load(broken_ptx));
  SHOW(cuLibraryGetKernel(&kernel, library, "k"));
  SHOW(cuLibraryLoadFromFile(&library, "missing", nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(load(contents("kernels.fatbin")));
  SHOW(cuLibraryGetKernelCount(&count, library));
  VALUE(count);
  SHOW(cuLibraryGetKernel(&kernel, library, "nothing"));
  SHOW(cuLibraryGetKernel(&kernel, nullptr, "fill"));
  SHOW(cuLibraryGetKernel(&kernel, library, "fill"));
  SHOW(cuKernelGetName(&name, kernel));
  std::puts(name);
  SHOW(cuKernelGetLibrary(&owner, kernel));
  VALUE(owner == library);
  SHOW(cuKernelGetParamInfo(kernel, 1, &offset, &bytes));
  VALUE(100 * offset + bytes);
  SHOW(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000, kernel, 0));
  SHOW(cuKernelGetAttribute(&number, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel, 0));
  VALUE(number);
  SHOW(cuKernelGetAttribute(&number, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel, 1));
  SHOW(launch(reinterpret_cast<CUfunction>(kernel), 1, bench.arguments));
  VALUE(word_at(bench.buffer));
  SHOW(cuKernelGetFunction(&function, kernel));
  SHOW(launch(function, 1, bench.arguments));
  SHOW(cuLibraryGetGlobal(&address, &bytes, library, "counter"));
  VALUE(word_at(address));
  SHOW(cuLibraryGetGlobal(&address, &bytes, library, "nothing"));
  SHOW(cuLibraryGetManaged(&address, &bytes, library, "counter"));
  SHOW(cuLibraryGetManaged(&address, &bytes, library, "tally"));
  SHOW(cuLibraryGetModule(&module, library));
  SHOW(cuModuleGetFunction(&function, module, "count"));
  SHOW(cuModuleUnload(module));
  SHOW(cuLibraryUnload(nullptr));

  // A library outlasts a context.
  SHOW(cuCtxDestroy(bench.context));
  Bench next;
  SHOW(launch(reinterpret_cast<CUfunction>(kernel), 1, next.arguments));
  VALUE(word_at(next.buffer));
  SHOW(cuLibraryUnload(library));
}

inline CUresult add_ptx(CUlinkState link, const char* ptx) {
  return cuLinkAddData(link, CU_JIT_INPUT_PTX, const_cast<char*>(ptx), std::strlen(ptx) + 1, "part",
                       0, nullptr, nullptr);
}

inline void linking() {
  Bench bench;
  CUlinkState link = nullptr;
  CUmodule module = nullptr;
  void* cubin = nullptr;
  size_t bytes = 0;
  SHOW(cuLinkCreate(0, nullptr, nullptr, nullptr));
  SHOW(cuLinkCreate(0, nullptr, nullptr, &link));
  SHOW(add_ptx(link, caller_ptx));
  SHOW(add_ptx(link, callee_ptx));
  SHOW(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "missing.ptx", 0, nullptr, nullptr));
  SHOW(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "kernels.ptx", 0, nullptr, nullptr));
  SHOW(cuLinkComplete(link, &cubin, &bytes));
  VALUE(bytes > 4 && std::memcmp(cubin, "\177ELF", 4) == 0);
  SHOW(cuModuleLoadData(&module, cubin));
  SHOW(cuLinkDestroy(link));
  SHOW(launch(function_in(module, "ask"), 1, bench.arguments));
  VALUE(word_at(bench.buffer));
  SHOW(launch(function_in(module, "fill"), 1, bench.arguments));
  VALUE(word_at(bench.buffer));

  Logs unresolved, broken, twice;
  cuLinkCreate(4, unresolved.options, unresolved.values, &link);
  SHOW(add_ptx(link, caller_ptx));
  SHOW(cuLinkComplete(link, &cubin, &bytes));
  VALUE(std::strstr(unresolved.errors, "answer") != nullptr);
  cuLinkCreate(4, broken.options, broken.values, &link);
  SHOW(add_ptx(link, broken_ptx));
  broken.print();
  cuLinkCreate(4, twice.options, twice.values, &link);
  SHOW(add_ptx(link, callee_ptx));
  SHOW(add_ptx(link, callee_ptx));
  SHOW(cuLinkComplete(link, &cubin, nullptr));
  cuLinkCreate(0, nullptr, nullptr, &link);
  SHOW(add_ptx(link, "nonsense"));
  SHOW(cuLinkAddData(link, CU_JIT_INPUT_PTX, nullptr, 4, nullptr, 0, nullptr, nullptr));
  SHOW(cuLinkAddFile(link, CUjitInputType(99), "kernels.ptx", 0, nullptr, nullptr));
  SHOW(cuLinkAddFile(link, CU_JIT_INPUT_CUBIN, "kernels.ptx", 0, nullptr, nullptr));
  cuLinkCreate(0, nullptr, nullptr, &link);
  SHOW(cuLinkComplete(link, &cubin, &bytes));
  SHOW(cuLinkDestroy(nullptr));
}

inline void functions() {
  Bench bench;
  CUfunction reverse = function_in(bench.module, "reverse");
  CUmodule owner = nullptr;
  const char* name = nullptr;
  size_t offset = 0, bytes = 0;
  int number = 0, grid = 0, processors = 0;
  for (const int attribute : {0, 1, 3, 5, 6, 7, 8, 9, 10, 11, 14, 15}) {
    cuFuncGetAttribute(&number, CUfunction_attribute(attribute), reverse);
    std::printf("attribute %d = %d\n", attribute, number);
  }
  SHOW(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_MAX, reverse));
  SHOW(cuFuncGetAttribute(nullptr, CU_FUNC_ATTRIBUTE_NUM_REGS, reverse));
  SHOW(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_NUM_REGS, nullptr));
  SHOW(cuFuncSetAttribute(reverse, CU_FUNC_ATTRIBUTE_NUM_REGS, 8));
  SHOW(cuFuncSetAttribute(reverse, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1 << 20));
  SHOW(cuFuncSetAttribute(reverse, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 101));
  SHOW(cuFuncSetCacheConfig(reverse, CU_FUNC_CACHE_PREFER_SHARED));
  SHOW(cuFuncSetCacheConfig(reverse, CUfunc_cache(9)));
  SHOW(cuFuncGetName(&name, reverse));
  std::puts(name);
  SHOW(cuFuncGetModule(&owner, reverse));
  VALUE(owner == bench.module);
  SHOW(cuFuncGetParamInfo(function_in(bench.module, "mixed"), 3, &offset, &bytes));
  VALUE(100 * offset + bytes);
  SHOW(cuFuncGetParamInfo(reverse, 1, &offset, &bytes));
  SHOW(cuFuncLoad(reverse));
  SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, bench.fill, 256, 40000));
  VALUE(number);
  SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, bench.fill, 0, 0));
  SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, bench.fill, 2048, 0));
  VALUE(number);
  SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, nullptr, 32, 0));
  SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&number, bench.fill, 32, 0, 2));
  SHOW(cuOccupancyAvailableDynamicSMemPerBlock(&bytes, bench.fill, 8, 128));
  VALUE(bytes);
  cuDeviceGetAttribute(&processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0);
  const auto best = [&](CUfunction function, CUoccupancyB2DSize per_block, size_t fixed, int most) {
    grid = number = -processors;
    const CUresult result =
        cuOccupancyMaxPotentialBlockSize(&grid, &number, function, per_block, fixed, most);
    if (result == CUDA_SUCCESS) std::printf("%d blocks of %d\n", grid / processors, number);
    return result;
  };
  SHOW(best(bench.fill, nullptr, 0, 0));
  SHOW(best(bench.fill, nullptr, 0, 100));
  SHOW(best(bench.fill, nullptr, 0, 700));
  SHOW(best(bench.fill, nullptr, 0, -1));
  SHOW(best(bench.fill, nullptr, 1 << 20, 0));
  SHOW(best(reverse, nullptr, 20000, 0));
  SHOW(best(bench.fill, [](int threads) { return size_t(threads) * 100; }, 0, 0));
}
