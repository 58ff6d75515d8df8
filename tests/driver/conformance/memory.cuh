// Allocations, what can be asked about a pointer, copies and memsets.
#pragma once

#include "show.cuh"

inline void allocation() {
  Bench bench;
  CUdeviceptr buffer = 1, base = 0;
  size_t pitch = 0, bytes = 0;
  void* host = &host;
  unsigned flags = 0;
  SHOW(cuMemAlloc(&buffer, 0));
  VALUE(buffer);
  SHOW(cuMemAlloc(nullptr, 4));
  SHOW(cuMemAlloc(&buffer, size_t{1} << 50));
  SHOW(cuMemFree(0));
  SHOW(cuMemFree(bench.buffer + 4));
  SHOW(cuMemFree(CUdeviceptr(&bytes)));
  SHOW(cuMemAllocPitch(&buffer, &pitch, 100, 3, 4));
  VALUE(pitch);
  SHOW(cuMemGetAddressRange(&base, &bytes, buffer + 600));
  VALUE(base == buffer ? bytes : 0);
  SHOW(cuMemGetAddressRange(nullptr, nullptr, buffer));
  SHOW(cuMemGetAddressRange(&base, &bytes, CUdeviceptr(&bytes)));
  SHOW(cuMemGetAddressRange(&base, &bytes, 0));
  SHOW(cuMemFreeHost(reinterpret_cast<void*>(buffer)));
  SHOW(cuMemFree(buffer));
  SHOW(cuMemFree(buffer));
  SHOW(cuMemGetAddressRange(&base, &bytes, buffer));
  for (const unsigned element : {0, 1, 2, 8, 12, 16, 32})
    SHOW(cuMemAllocPitch(&buffer, &pitch, 96, 3, element));
  SHOW(cuMemAllocPitch(&buffer, &pitch, 0, 3, 4));
  SHOW(cuMemAllocPitch(&buffer, &pitch, 100, 0, 4));
  SHOW(cuMemAllocPitch(&buffer, nullptr, 100, 3, 4));
  SHOW(cuMemGetInfo(nullptr, nullptr));
  SHOW(cuMemAllocManaged(&buffer, 0, CU_MEM_ATTACH_GLOBAL));
  SHOW(cuMemAllocManaged(&buffer, 4, 0));
  SHOW(cuMemAllocManaged(&buffer, 4, CU_MEM_ATTACH_SINGLE));
  SHOW(cuMemAllocManaged(&buffer, 4096, CU_MEM_ATTACH_GLOBAL));
  const CUmemLocation gpu{CU_MEM_LOCATION_TYPE_DEVICE, 0};
  SHOW(cuMemPrefetchAsync_v2(buffer, 4096, gpu, 0, bench.stream));
  SHOW(cuMemPrefetchAsync_v2(bench.buffer, 4, gpu, 0, bench.stream));
  SHOW(cuMemAdvise_v2(buffer, 4096, CU_MEM_ADVISE_SET_READ_MOSTLY, gpu));
  SHOW(cuMemRangeGetAttribute(&flags, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, buffer, 4096));
  VALUE(flags);
  SHOW(cuStreamAttachMemAsync(bench.stream, buffer, 0, CU_MEM_ATTACH_SINGLE));
  SHOW(cuMemFree(buffer));

  SHOW(cuMemAllocHost(&host, 0));
  VALUE(host == nullptr);
  SHOW(cuMemHostAlloc(&host, 0, 0));
  SHOW(cuMemHostAlloc(&host, 4, 8));
  SHOW(cuMemHostAlloc(&host, 4, CU_MEMHOSTALLOC_PORTABLE));
  SHOW(cuMemHostGetFlags(&flags, host));
  VALUE(flags);
  SHOW(cuMemHostGetFlags(&flags, &flags));
  SHOW(cuMemHostGetDevicePointer(&buffer, host, 0));
  VALUE(buffer == CUdeviceptr(host));
  SHOW(cuMemHostGetDevicePointer(&buffer, host, 1));
  SHOW(cuMemHostGetDevicePointer(&buffer, &flags, 0));
  SHOW(cuMemHostUnregister(host));
  SHOW(cuMemFree(CUdeviceptr(host)));
  SHOW(cuMemFreeHost(host));
  SHOW(cuMemFreeHost(nullptr));
  SHOW(cuMemFreeHost(&flags));
  host = std::aligned_alloc(4096, 4096);
  SHOW(cuMemHostUnregister(host));
  SHOW(cuMemHostRegister(host, 0, 0));
  SHOW(cuMemHostRegister(host, 4096, 0));
  SHOW(cuMemHostRegister(host, 4096, 0));
  SHOW(cuMemHostUnregister(host));
}

inline void pools() {
  Bench bench;
  CUdeviceptr buffer = 1;
  CUmemoryPool pool = nullptr, other = nullptr;
  cuuint64_t used = 0;
  SHOW(cuMemAllocAsync(&buffer, 0, bench.stream));
  VALUE(buffer);
  SHOW(cuMemAllocAsync(nullptr, 4, bench.stream));
  SHOW(cuMemAllocAsync(&buffer, 1024, bench.stream));
  SHOW(cuDeviceGetDefaultMemPool(&pool, 1));
  SHOW(cuDeviceGetDefaultMemPool(&pool, 0));
  SHOW(cuDeviceGetMemPool(&other, 0));
  VALUE(other == pool);
  SHOW(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
  VALUE(used);
  SHOW(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
  SHOW(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &used));
  SHOW(cuMemFreeAsync(buffer, bench.stream));
  SHOW(cuMemFreeAsync(0, bench.stream));
  SHOW(cuMemPoolDestroy(pool));
  CUmemPoolProps properties = {};
  SHOW(cuMemPoolCreate(&pool, &properties));
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  SHOW(cuMemPoolCreate(&pool, &properties));
  SHOW(cuDeviceSetMemPool(0, pool));
  SHOW(cuMemAllocFromPoolAsync(&buffer, 4, pool, bench.stream));
  SHOW(cuMemAllocFromPoolAsync(&buffer, 4, nullptr, bench.stream));
  SHOW(cuMemPoolTrimTo(pool, 0));

  // Memory from a pool belongs to no context.
  SHOW(cuMemAllocFromPoolAsync(&buffer, 4, pool, nullptr));
  SHOW(cuMemsetD32(buffer, 11, 1));
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxDestroy(bench.context));
  new_context();
  VALUE(word_at(buffer));
  SHOW(cuMemFree(buffer));
  SHOW(cuMemPoolDestroy(pool));
}

inline void describe_pointer(const char* kind, CUdeviceptr start) {
  std::printf("%s\n", kind);
  for (int attribute : {1, 2, 3, 4, 6, 8, 9, 11, 12, 13, 16, 17, 0, 99}) {
    auto asked = CUpointer_attribute(attribute);
    unsigned long long values[2] = {0x5555555555555555, 0x5555555555555555};
    void* place = &values[1];
    const CUresult results[] = {cuPointerGetAttribute(values, asked, start + 8),
                                cuPointerGetAttributes(1, &asked, &place, start + 8)};
    std::printf("  %d:", attribute);
    for (int i = 0; i < 2; ++i) {
      std::printf(" result %d, ", results[i]);
      if (values[i] - start <= 8) {
        std::printf("start + %llu;", values[i] - start);
      } else if (values[i] == reinterpret_cast<size_t>(current())) {
        std::printf("the context;");
      } else if (attribute == CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE && values[i] != 0) {
        std::printf(values[i] == 0x5555555555555555 ? "kept;" : "a pool;");
      } else {
        std::printf("%llx;", values[i]);
      }
    }
    std::printf("\n");
  }
}

inline void pointers() {
  Bench bench;
  CUdeviceptr managed = 0, pooled = 0, variable = 0;
  void* pinned = nullptr;
  char pageable[16];
  cuMemAllocManaged(&managed, 4096, CU_MEM_ATTACH_GLOBAL);
  cuMemAllocAsync(&pooled, 4096, nullptr);
  cuMemAllocHost(&pinned, 4096);
  cuModuleGetGlobal(&variable, nullptr, bench.module, "table");
  describe_pointer("device", bench.buffer);
  describe_pointer("managed", managed);
  describe_pointer("pooled", pooled);
  describe_pointer("pinned", CUdeviceptr(pinned));
  describe_pointer("pageable", CUdeviceptr(pageable));
  unsigned long long first = 0, second = 0;
  SHOW(cuPointerGetAttribute(&first, CU_POINTER_ATTRIBUTE_BUFFER_ID, managed));
  SHOW(cuPointerGetAttribute(&second, CU_POINTER_ATTRIBUTE_BUFFER_ID, bench.buffer));
  VALUE(first != second);
  SHOW(cuPointerGetAttribute(&first, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, variable));
  SHOW(cuPointerGetAttribute(nullptr, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, managed));
  int on = 1;
  SHOW(cuPointerSetAttribute(&on, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, bench.buffer));
}

inline void print_bytes(CUdeviceptr start, int count) {
  unsigned char bytes[64];
  cuMemcpyDtoH(bytes, start, count);
  for (int i = 0; i < count; ++i) std::printf("%02x", bytes[i]);
  std::printf("\n");
}

inline void copies() {
  Bench bench;
  const CUdeviceptr buffer = bench.buffer;
  unsigned char host[64], back[64] = {};
  for (int i = 0; i < 64; ++i) host[i] = i;
  SHOW(cuMemcpyHtoD(buffer, host, 64));
  SHOW(cuMemcpyDtoD(buffer + 64, buffer + 8, 8));
  SHOW(cuMemcpy(buffer + 72, CUdeviceptr(host), 4));
  SHOW(cuMemcpyHtoDAsync(buffer + 76, host + 9, 2, bench.stream));
  SHOW(cuMemcpyDtoDAsync(buffer + 78, buffer + 1, 1, bench.stream));
  SHOW(cuMemcpyAsync(buffer + 79, buffer + 2, 1, bench.stream));
  print_bytes(buffer + 64, 16);
  SHOW(cuMemcpy(CUdeviceptr(back), CUdeviceptr(host), 4));
  SHOW(cuMemcpyHtoD(0, nullptr, 0));
  SHOW(cuMemcpyHtoD(0, host, 4));
  SHOW(cuMemcpyHtoD(buffer, nullptr, 4));
  SHOW(cuMemcpyHtoD(buffer + 4090, host, 8));
  SHOW(cuMemcpyHtoD(CUdeviceptr(back), host, 4));
  SHOW(cuMemcpyDtoH(back, CUdeviceptr(host), 4));
  SHOW(cuMemcpyDtoH(nullptr, buffer, 4));
  SHOW(cuMemcpyDtoD(buffer, CUdeviceptr(host), 4));
  SHOW(cuMemcpyHtoD(buffer, reinterpret_cast<void*>(buffer + 64), 4));
  SHOW(cuMemcpyDtoH(reinterpret_cast<void*>(buffer + 64), buffer, 4));

  CUDA_MEMCPY2D rows = {};
  const auto changed = [&](auto CUDA_MEMCPY2D::* member, auto value) {
    CUDA_MEMCPY2D copy = rows;
    copy.*member = value;
    return cuMemcpy2D(&copy);
  };
  SHOW(cuMemcpy2D(nullptr));
  SHOW(cuMemcpy2D(&rows));
  rows = {.srcXInBytes = 1,
          .srcY = 1,
          .srcMemoryType = CU_MEMORYTYPE_HOST,
          .srcHost = host,
          .srcPitch = 8,
          .dstXInBytes = 2,
          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
          .dstDevice = buffer + 128,
          .dstPitch = 6,
          .WidthInBytes = 3,
          .Height = 2};
  SHOW(cuMemcpy2D(&rows));
  print_bytes(buffer + 128, 12);
  SHOW(cuMemcpy2DUnaligned(&rows));
  SHOW(cuMemcpy2DAsync(&rows, bench.stream));
  SHOW(changed(&CUDA_MEMCPY2D::dstPitch, 2));
  SHOW(changed(&CUDA_MEMCPY2D::dstPitch, 4));
  SHOW(changed(&CUDA_MEMCPY2D::dstPitch, 0));
  SHOW(changed(&CUDA_MEMCPY2D::srcPitch, 0));
  SHOW(changed(&CUDA_MEMCPY2D::dstY, 1000));
  SHOW(changed(&CUDA_MEMCPY2D::Height, 0));
  SHOW(changed(&CUDA_MEMCPY2D::dstMemoryType, CUmemorytype(0)));
  SHOW(changed(&CUDA_MEMCPY2D::dstMemoryType, CU_MEMORYTYPE_UNIFIED));
  SHOW(changed(&CUDA_MEMCPY2D::srcMemoryType, CU_MEMORYTYPE_DEVICE));
  rows.srcXInBytes = rows.dstXInBytes = rows.srcY = 0;
  SHOW(changed(&CUDA_MEMCPY2D::srcPitch, 0));
  rows.Height = 1;
  SHOW(changed(&CUDA_MEMCPY2D::dstPitch, 0));
  SHOW(changed(&CUDA_MEMCPY2D::dstPitch, 2));

  CUDA_MEMCPY3D box = {.srcZ = 1,
                       .srcMemoryType = CU_MEMORYTYPE_HOST,
                       .srcHost = host,
                       .srcPitch = 4,
                       .srcHeight = 4,
                       .dstY = 1,
                       .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                       .dstDevice = buffer + 256,
                       .dstPitch = 2,
                       .dstHeight = 3,
                       .WidthInBytes = 2,
                       .Height = 2,
                       .Depth = 2};
  const auto changed_box = [&](size_t CUDA_MEMCPY3D::* member, size_t value) {
    CUDA_MEMCPY3D copy = box;
    copy.*member = value;
    return cuMemcpy3D(&copy);
  };
  SHOW(cuMemcpy3D(&box));
  print_bytes(buffer + 256, 12);
  SHOW(cuMemcpy3DAsync(&box, bench.stream));
  SHOW(changed_box(&CUDA_MEMCPY3D::dstHeight, 2));
  SHOW(changed_box(&CUDA_MEMCPY3D::srcHeight, 1));
  SHOW(changed_box(&CUDA_MEMCPY3D::srcHeight, 0));
  SHOW(changed_box(&CUDA_MEMCPY3D::Depth, 0));
  SHOW(changed_box(&CUDA_MEMCPY3D::srcLOD, 1));
}

inline void memsets() {
  Bench bench;
  const CUdeviceptr buffer = bench.buffer;
  int host = 0;
  SHOW(cuMemsetD8(buffer + 1, 0x11, 2));
  SHOW(cuMemsetD16(buffer + 4, 0x2233, 2));
  SHOW(cuMemsetD32(buffer + 8, 0x44556677, 1));
  SHOW(cuMemsetD8Async(buffer + 12, 0x88, 1, bench.stream));
  SHOW(cuMemsetD16Async(buffer + 14, 0x99aa, 1, bench.stream));
  SHOW(cuMemsetD32Async(buffer + 16, 0xbbccddee, 2, bench.stream));
  print_bytes(buffer, 28);
  SHOW(cuMemsetD2D8(buffer + 64, 4, 1, 3, 2));
  SHOW(cuMemsetD2D16(buffer + 72, 4, 0x203, 1, 2));
  SHOW(cuMemsetD2D32(buffer + 80, 8, 0x4050607, 1, 2));
  SHOW(cuMemsetD2D8Async(buffer + 96, 2, 8, 1, 2, bench.stream));
  SHOW(cuMemsetD2D16Async(buffer + 100, 4, 0x90a, 1, 2, bench.stream));
  SHOW(cuMemsetD2D32Async(buffer + 108, 8, 0xb0c0d0e, 1, 2, bench.stream));
  print_bytes(buffer + 64, 60);
  SHOW(cuMemsetD16(buffer + 1, 0, 1));
  SHOW(cuMemsetD32(buffer + 2, 0, 1));
  SHOW(cuMemsetD32(buffer + 2, 0, 0));
  SHOW(cuMemsetD32(buffer, 0, 1025));
  SHOW(cuMemsetD8(0, 0, 0));
  SHOW(cuMemsetD8(0, 0, 1));
  SHOW(cuMemsetD32(CUdeviceptr(&host), 0, 1));
  SHOW(cuMemsetD2D32(buffer, 6, 0, 1, 2));
  SHOW(cuMemsetD2D32(buffer, 6, 0, 1, 1));
  SHOW(cuMemsetD2D32(buffer, 4, 0, 2, 2));
  SHOW(cuMemsetD2D32(buffer, 4, 0, 2, 1));
}

// A query says whether the call before it has made the host wait for an earlier kernel.
inline void waits() {
  Bench bench;
  CUdeviceptr spare = 0;
  void* pinned = nullptr;
  int pageable = 0;
  cuMemAlloc(&spare, 4);
  cuMemAllocHost(&pinned, 4);
  const auto after = [&](auto call) {
    cuCtxSynchronize();
    bench.linger(bench.stream);
    call();
    return cuStreamQuery(bench.stream);
  };
  SHOW(after([] {}));
  SHOW(after([&] { cuMemcpyHtoD(spare, pinned, 4); }));
  SHOW(after([&] { cuMemcpyDtoH(&pageable, spare, 4); }));
  SHOW(after([&] { cuMemcpyDtoD(bench.buffer, spare, 4); }));
  SHOW(after([&] { cuMemsetD32(spare, 0, 1); }));
  SHOW(after([&] { cuMemcpyDtoHAsync(pinned, spare, 4, bench.stream); }));
  SHOW(after([&] { cuMemcpyDtoHAsync(&pageable, spare, 4, bench.stream); }));
  SHOW(after([&] { cuMemFree(spare); }));
  SHOW(after([&] { cuMemFreeHost(pinned); }));
}
