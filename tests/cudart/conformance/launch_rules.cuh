// The rules for launches, their attributes, the attributes of functions, and libraries.
#pragma once

#include "fixtures.cuh"

#include <string>

struct LargestArgument {
  char bytes[32764 - 8];
};
__global__ void take_largest(int* out, const __grid_constant__ LargestArgument argument) {
  *out = argument.bytes[sizeof argument - 1];
}
__global__ void fill_static_shared(int* out) {
  __shared__ volatile int all[12288];
  all[threadIdx.x] = 1;
  *out = all[0];
}
__global__ void use_odd_shared(int* out) {
  __shared__ volatile char odd[5];
  extern __shared__ volatile int rest[];
  odd[threadIdx.x] = 1;
  rest[0] = 1;
  *out = odd[0] + rest[0];
}

inline void launch_rules() {
  const Fixtures f;
  int* const d = reinterpret_cast<int*>(f.device);
  LAUNCH(idle<<<1, dim3(1, 1024)>>>());
  LAUNCH(idle<<<1, dim3(1, 1025)>>>());
  LAUNCH(idle<<<1, dim3(16, 1, 64)>>>());
  LAUNCH(idle<<<1, dim3(17, 1, 64)>>>());
  LAUNCH(idle<<<1, dim3(1, 0)>>>());
  LAUNCH(idle<<<dim3(1, 65535), 1>>>());
  LAUNCH(idle<<<dim3(1, 1, 65535), 1>>>());
  LAUNCH(idle<<<dim3(1, 1, 65536), 1>>>());
  LAUNCH(idle<<<dim3(1, 1, 0), 1>>>());
  LAUNCH(bounded<<<1, dim3(2, 8, 8)>>>());
  LAUNCH(bounded<<<1, dim3(3, 8, 8)>>>());
  LAUNCH(idle<<<1, 1, size_t{1} << 32>>>());
  LAUNCH(idle<<<1, 1, SIZE_MAX>>>());
  LAUNCH(fill_static_shared<<<1, 1>>>(d));
  LAUNCH(fill_static_shared<<<1, 1, 1>>>(d));
  LAUNCH(use_odd_shared<<<1, 1, 49152 - 16>>>(d));
  LAUNCH(use_odd_shared<<<1, 1, 49152 - 15>>>(d));
  LAUNCH(use_odd_shared<<<1, 1, 49152 - 4>>>(d));
  static LargestArgument argument;
  argument.bytes[sizeof argument - 1] = 7;
  LAUNCH(take_largest<<<1, 1>>>(d, argument));
  VALUE(read(d));

  constexpr auto most_shared = cudaFuncAttributeMaxDynamicSharedMemorySize;
  constexpr auto carveout = cudaFuncAttributePreferredSharedMemoryCarveout;
  SHOW(cudaFuncSetAttribute(idle, most_shared, -1));
  SHOW(cudaFuncSetAttribute(idle, most_shared, 232449));
  SHOW(cudaFuncSetAttribute(idle, most_shared, 232448));
  LAUNCH(idle<<<1, 1, 232448>>>());
  SHOW(cudaFuncSetAttribute(idle, most_shared, 100));
  LAUNCH(idle<<<1, 1, 100>>>());
  LAUNCH(idle<<<1, 1, 101>>>());
  SHOW(cudaFuncSetAttribute(tiled, most_shared, 232448 - 4096));
  SHOW(cudaFuncSetAttribute(tiled, most_shared, 232448 - 4095));
  SHOW(cudaFuncSetAttribute(idle, carveout, -2));
  SHOW(cudaFuncSetAttribute(idle, carveout, 100));
  SHOW(cudaFuncSetAttribute(idle, carveout, -1));
  SHOW(cudaFuncSetAttribute(idle, numbered<cudaFuncAttribute>(0), 1));
  SHOW(cudaFuncSetAttribute(idle, numbered<cudaFuncAttribute>(99), 1));
  SHOW(cudaFuncSetAttribute(static_cast<const void*>(nullptr), carveout, 0));
  SHOW(cudaFuncSetCacheConfig(idle, numbered<cudaFuncCache>(4)));
  SHOW(cudaFuncGetName(nullptr, idle));
  size_t size;
  int blocks;
  SHOW(cudaFuncGetParamInfo(address_of(store), 0, nullptr, &size));
  SHOW(cudaFuncGetParamInfo(address_of(store), 0, &size, nullptr));
  SHOW(cudaGetKernel(nullptr, store));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, store, 32, 0));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, store, -1, 0));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 256, 0));
  VALUE(blocks);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, store, 32, 0, 1));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, store, 32, 0, 2));
  SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, store, 0, 32));
  SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, store, 1, 0));
  SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, store, 3, 1024));
  SHOW(cudaLaunchCooperativeKernel(idle, 264, 1024, nullptr));
  SHOW(cudaLaunchCooperativeKernel(idle, 265, 1024, nullptr));
  SHOW(cudaLaunchCooperativeKernel(idle, 0, 1, nullptr));
  SHOW(cudaLaunchCooperativeKernel(idle, 1, 1025, nullptr));

  const auto launch_with = [&](int id, int first_word, unsigned grid = 1) {
    cudaLaunchAttribute attribute{numbered<cudaLaunchAttributeID>(id)};
    std::memcpy(&attribute.val, &first_word, sizeof first_word);
    const cudaLaunchConfig_t config{grid, 1024, 0, f.stream, &attribute, 1};
    return cudaLaunchKernelEx(&config, idle);
  };
  SHOW(launch_with(cudaLaunchAttributeIgnore, 0));
  SHOW(launch_with(cudaLaunchAttributeAccessPolicyWindow, 0));
  SHOW(launch_with(cudaLaunchAttributeCooperative, 1, 265));
  SHOW(launch_with(cudaLaunchAttributeCooperative, 0, 265));
  SHOW(launch_with(cudaLaunchAttributeSynchronizationPolicy, 1));
  SHOW(launch_with(cudaLaunchAttributeProgrammaticStreamSerialization, 1));
  SHOW(launch_with(cudaLaunchAttributePriority, -100));
  SHOW(launch_with(cudaLaunchAttributeMemSyncDomain, 1));
  SHOW(launch_with(cudaLaunchAttributeMemSyncDomain, 2));
  SHOW(launch_with(cudaLaunchAttributeMemSyncDomainMap, 1));
  SHOW(launch_with(cudaLaunchAttributeMemSyncDomainMap, 4));
  SHOW(launch_with(cudaLaunchAttributeDeviceUpdatableKernelNode, 0));
  SHOW(launch_with(cudaLaunchAttributePreferredSharedMemoryCarveout, 100));
  SHOW(launch_with(cudaLaunchAttributePreferredSharedMemoryCarveout, 101));
  SHOW(launch_with(15, 0));
  SHOW(launch_with(16, 0));
  SHOW(launch_with(99, 0));
  const cudaLaunchConfig_t no_list{1, 1, 0, f.stream, nullptr, 1};
  SHOW(cudaLaunchKernelEx(&no_list, idle));
}

inline cudaError_t load_kernel(cudaLibrary_t& library, cudaKernel_t& kernel, const char* tuning) {
  const std::string text =
      std::string(".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry k() ") + tuning +
      " { ret; }\n";
  cudaLibraryLoadData(&library, text.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0);
  return cudaLibraryGetKernel(&kernel, library, "k");
}

inline void library_rules() {
  cudaLibrary_t library;
  cudaKernel_t kernel;
  const auto launch = [&](dim3 block) {
    return cudaLaunchKernel(address_of(kernel), 1, block, nullptr, 0, nullptr);
  };
  SHOW(load_kernel(library, kernel, ".reqntid 32, 2"));
  SHOW(launch({32, 2}));
  SHOW(launch({64}));
  SHOW(launch({2, 32}));
  SHOW(launch({32}));
  SHOW(launch({1}));
  SHOW(launch({32, 4}));
  SHOW(launch({32, 2, 2}));
  SHOW(load_kernel(library, kernel, ".maxntid 32, 2 .minnctapersm 2"));
  SHOW(launch({64}));
  SHOW(launch({65}));
  SHOW(load_kernel(library, kernel, ".maxnreg 32"));
  SHOW(launch({1024}));
  void* p;
  size_t size;
  SHOW(cudaLibraryLoadData(&library, nullptr, nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(cudaLibraryLoadFromFile(&library, nullptr, nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(load_kernel(library, kernel, ""));
  SHOW(cudaLibraryGetKernel(nullptr, library, "k"));
  SHOW(cudaLibraryGetKernel(&kernel, library, nullptr));
  SHOW(cudaLibraryGetKernel(&kernel, library, "other"));
  SHOW(cudaLibraryGetKernel(&kernel, nullptr, "k"));
  SHOW(cudaLibraryGetKernelCount(nullptr, library));
  SHOW(cudaLibraryEnumerateKernels(nullptr, 1, library));
  SHOW(cudaLibraryGetGlobal(&p, &size, library, "none"));
  SHOW(cudaLibraryGetGlobal(nullptr, nullptr, library, "none"));
  SHOW(cudaLibraryGetManaged(&p, &size, library, "none"));
  SHOW(cudaLibraryUnload(nullptr));
}
