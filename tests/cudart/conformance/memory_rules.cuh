// The rules for allocations, copies, pitches, pools and hints.
#pragma once

#include "fixtures.cuh"

inline void allocation_rules() {
  const Fixtures f;
  void* p;
  size_t pitch = 0;
  unsigned flags;
  cudaPitchedPtr volume;
  cudaPointerAttributes attributes;
  SHOW(cudaMalloc(&p, SIZE_MAX));
  SHOW(cudaMallocPitch(&p, nullptr, 16, 16));
  SHOW(cudaMallocPitch(nullptr, &pitch, 16, 16));
  for (const size_t width : {0, 1, 512, 513}) {
    SHOW(cudaMallocPitch(&p, &pitch, width, 2));
    VALUE(pitch);
  }
  SHOW(cudaMallocPitch(&p, &pitch, 16, 0));
  VALUE(pitch);
  SHOW(cudaMallocPitch(&p, &pitch, SIZE_MAX, 1));
  SHOW(cudaMallocPitch(&p, &pitch, 1 << 20, 1 << 20));
  SHOW(cudaMalloc3D(nullptr, {1, 1, 1}));
  SHOW(cudaMalloc3D(&volume, {0, 1, 1}));
  SHOW(cudaMalloc3D(&volume, {1, 1, 0}));
  SHOW(cudaMalloc3D(&volume, {1 << 20, 1 << 20, 1 << 20}));
  SHOW(cudaMallocManaged(&p, 0));
  SHOW(cudaMallocManaged(&p, 16, 0));
  SHOW(cudaMallocManaged(&p, 16, cudaMemAttachHost));
  SHOW(cudaMallocManaged(&p, 16, 3));
  SHOW(cudaMallocManaged(&p, 16, cudaMemAttachSingle));
  SHOW(cudaMallocManaged(nullptr, 16));
  SHOW(cudaHostAlloc(&p, 16, 7));
  SHOW(cudaHostAlloc(&p, 16, 8));
  SHOW(cudaHostAlloc(&p, 0, 0));
  SHOW(cudaHostAlloc(nullptr, 16, 0));
  SHOW(cudaHostRegister(f.pageable, 4096, 16));
  SHOW(cudaHostRegister(f.pageable, 4096, 256));
  SHOW(cudaHostRegister(f.pageable, 0, 0));
  SHOW(cudaHostRegister(nullptr, 4096, 0));
  SHOW(cudaHostRegister(f.pinned, 4096, 0));
  SHOW(cudaHostRegister(f.managed, 4096, 0));
  SHOW(cudaHostRegister(f.pageable + 8192, 4096, 3));
  SHOW(cudaHostRegister(f.pageable + 8200, 16, 0));
  SHOW(cudaHostUnregister(f.pageable + 8200));
  SHOW(cudaFreeHost(f.pageable + 8192));
  SHOW(cudaFree(f.pageable + 8192));
  SHOW(cudaHostUnregister(f.pageable + 8192));
  SHOW(cudaHostUnregister(f.pageable + 8192));
  SHOW(cudaHostUnregister(nullptr));
  SHOW(cudaHostUnregister(f.pinned));
  SHOW(cudaHostUnregister(f.device));
  SHOW(cudaHostGetDevicePointer(&p, f.pinned + 5, 0));
  SHOW(cudaHostGetDevicePointer(&p, f.pinned, 1));
  SHOW(cudaHostGetDevicePointer(nullptr, f.pinned, 0));
  SHOW(cudaHostGetDevicePointer(&p, f.device, 0));
  SHOW(cudaHostGetDevicePointer(&p, f.managed, 0));
  SHOW(cudaHostGetFlags(nullptr, f.pinned));
  SHOW(cudaHostGetFlags(&flags, f.device));
  SHOW(cudaHostGetFlags(&flags, f.managed));
  SHOW(cudaFreeHost(f.managed));
  SHOW(cudaFreeHost(f.pinned + 16));
  SHOW(cudaFree(f.managed + 16));
  SHOW(cudaPointerGetAttributes(nullptr, f.device));
  SHOW(cudaPointerGetAttributes(&attributes, nullptr));
  SHOW(cudaGetSymbolAddress(&p, static_cast<const void*>(nullptr)));
  SHOW(cudaGetSymbolSize(&pitch, static_cast<const void*>(nullptr)));
  SHOW(cudaGetSymbolAddress(&p, address_of(idle)));
  SHOW(cudaGetSymbolAddress(&p, sixteen));
  SHOW(cudaFree(p));
}

inline void copy_rules() {
  const Fixtures f;
  constexpr auto across = cudaMemcpyDeviceToDevice;
  constexpr size_t huge_pitch = size_t{1} << 31;
  SHOW(cudaMemcpy(nullptr, nullptr, 0, across));
  SHOW(cudaMemcpy(f.device, f.other, 0, numbered<cudaMemcpyKind>(5)));
  SHOW(cudaMemcpy(f.device + 1, f.other + 2, f.bytes - 2, across));
  SHOW(cudaMemcpy(f.device + 1, f.other + 2, f.bytes - 1, across));
  SHOW(cudaMemcpy(f.device, f.other, SIZE_MAX, across));
  SHOW(cudaMemcpy2D(f.device, 64, f.other, 64, 64, 2, across));
  SHOW(cudaMemcpy2D(f.device, 63, f.other, 64, 64, 2, across));
  SHOW(cudaMemcpy2D(f.device, 64, f.other, 63, 64, 2, across));
  SHOW(cudaMemcpy2D(f.device, 63, f.other, 64, 64, 1, across));
  SHOW(cudaMemcpy2D(f.device, 64, f.other, 63, 64, 1, across));
  SHOW(cudaMemcpy2D(f.pageable, 63, f.other, 64, 64, 1, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy2D(f.device, 64, f.pageable, 63, 64, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(f.device, 0, f.other, 0, 64, 1, across));
  SHOW(cudaMemcpy2D(f.device, 64, f.other, 0, 64, 2, across));
  SHOW(cudaMemcpy2D(f.device, 63, f.other, 64, 64, 0, across));
  SHOW(cudaMemcpy2D(f.device, 67, f.other, 65, 64, 2, across));
  SHOW(cudaMemcpy2D(f.device, huge_pitch, f.other, 64, 64, 1, across));
  SHOW(cudaMemcpy2D(f.device, 1024, f.other, 1024, 1024, 64, across));
  SHOW(cudaMemcpy2D(f.device, 1024, f.other, 1024, 1024, 65, across));
  SHOW(cudaMemcpy2D(f.device + 1000, 1024, f.other, 1024, 24, 64, across));
  SHOW(cudaMemcpy2D(f.device + 1000, 1024, f.other, 1024, 25, 64, across));
  SHOW(cudaMemcpy2D(nullptr, 64, f.other, 64, 64, 2, across));
  SHOW(cudaMemcpy2D(f.device, 64, f.other, 64, 64, 2, numbered<cudaMemcpyKind>(5)));
  SHOW(cudaMemcpy2DAsync(f.device, 63, f.pinned, 64, 64, 1, cudaMemcpyHostToDevice, f.stream));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemset(nullptr, 0, 1));
  SHOW(cudaMemset(f.device + 1, 0, f.bytes));
  SHOW(cudaMemset2D(f.device, 63, 0, 64, 1));
  SHOW(cudaMemset2D(f.device, 63, 0, 64, 2));
  SHOW(cudaMemset2D(f.device, 65, 0, 64, 2));
  SHOW(cudaMemset2D(f.device, 0, 0, 0, 2));
  SHOW(cudaMemset2D(f.device, 1024, 0, 1024, 65));
  SHOW(cudaMemset3D({f.device, 64, 64, 4}, 0, {64, 4, 4}));
  SHOW(cudaMemset3D({f.device, 64, 64, 4}, 0, {65, 4, 4}));
  SHOW(cudaMemset3D({f.device, 64, 64, 4}, 0, {64, 5, 4}));
  SHOW(cudaMemset3D({f.device, 64, 64, 4}, 0, {64, 5, 1}));
  SHOW(cudaMemset3D({f.device, 64, 64, 0}, 0, {64, 5, 1}));
  SHOW(cudaMemset3D({f.device, 64, 64, 4}, 0, {64, 4, 257}));
  SHOW(cudaMemset3D({f.device, 64, 16, 4}, 0, {64, 4, 4}));
  const auto copy_box = [&](cudaExtent box, cudaPos from = {}, cudaPos to = {}) {
    const cudaMemcpy3DParms copy{
        nullptr, from, {f.other, 64, 64, 4}, nullptr, to, {f.device, 64, 64, 4}, box, across};
    return cudaMemcpy3D(&copy);
  };
  SHOW(cudaMemcpy3D(nullptr));
  SHOW(copy_box({64, 4, 4}));
  SHOW(copy_box({65, 4, 4}));
  SHOW(copy_box({65, 1, 1}));
  SHOW(copy_box({64, 5, 4}));
  SHOW(copy_box({64, 5, 1}));
  SHOW(copy_box({64, 4, 0}));
  SHOW(copy_box({64, 4, 257}));
  SHOW(copy_box({32, 2, 2}, {32, 2, 0}));
  SHOW(copy_box({32, 2, 2}, {33, 0, 0}));
  SHOW(copy_box({32, 2, 2}, {0, 3, 0}));
  SHOW(copy_box({32, 2, 1}, {0, 3, 0}));
  SHOW(copy_box({32, 1, 1}, {33, 0, 0}));
  SHOW(copy_box({32, 2, 2}, {}, {33, 0, 0}));
  SHOW(copy_box({32, 2, 2}, {}, {0, 3, 0}));
  const auto copy_slice = [&](size_t rows) {
    const cudaMemcpy3DParms copy{.srcPtr = {f.pageable, 64, 64, rows},
                                 .dstPtr = {f.device, 64, 64, 8},
                                 .extent = {64, 5, 1},
                                 .kind = cudaMemcpyHostToDevice};
    return cudaMemcpy3D(&copy);
  };
  SHOW(copy_slice(0));
  SHOW(copy_slice(4));
  SHOW(cudaMemcpyToSymbol(sixteen, f.pageable, 4, 60));
  SHOW(cudaMemcpyToSymbol(sixteen, f.pageable, 4, 61));
  SHOW(cudaMemcpyToSymbol(sixteen, f.pageable, 0, 65));
  SHOW(cudaMemcpyToSymbol(sixteen, f.pageable, 4, SIZE_MAX));
  SHOW(cudaMemcpyToSymbol(sixteen, nullptr, 4));
  SHOW(cudaMemcpyFromSymbol(nullptr, sixteen, 4));
  SHOW(cudaMemcpyFromSymbol(f.pageable, sixteen, 4, 0, cudaMemcpyDefault));
  SHOW(cudaMemcpyPeer(f.device, 0, f.other, 0, 4));
  SHOW(cudaMemcpyPeer(f.device, -1, f.other, 0, 4));
}

inline void pool_rules() {
  const Fixtures f;
  cudaMemPool_t pool, small;
  void *p, *q;
  const auto create = [&](cudaMemPool_t* result, auto change) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, 0};
    change(properties);
    return cudaMemPoolCreate(result, &properties);
  };
  SHOW(cudaMemPoolCreate(&pool, nullptr));
  SHOW(create(nullptr, [](auto&) {}));
  SHOW(create(&pool, [](auto& p) { p.location.id = 1; }));
  SHOW(create(&pool, [](auto& p) { p.location.type = cudaMemLocationTypeInvalid; }));
  SHOW(create(&pool, [](auto& p) { p.allocType = numbered<cudaMemAllocationType>(9); }));
  SHOW(create(&pool, [](auto& p) { p.handleTypes = cudaMemHandleTypeWin32; }));
  SHOW(create(&pool, [](auto& p) { p.win32SecurityAttributes = &p; }));
  SHOW(create(&pool, [](auto& p) { p.reserved[5] = 1; }));
  SHOW(create(&pool, [](auto&) {}));
  SHOW(create(&small, [](auto& p) { p.maxSize = 64 << 20; }));
  SHOW(cudaMallocFromPoolAsync(&p, 48 << 20, small, f.stream));
  SHOW(cudaMallocFromPoolAsync(&q, 48 << 20, small, f.stream));
  SHOW(cudaFreeAsync(p, f.stream));
  SHOW(cudaMallocFromPoolAsync(&q, 48 << 20, small, f.stream));
  SHOW(cudaMallocFromPoolAsync(&p, 16, nullptr, f.stream));
  SHOW(cudaMallocAsync(nullptr, 16, f.stream));
  SHOW(cudaMallocAsync(&p, 0, f.stream));
  SHOW(cudaMallocAsync(&p, size_t{1} << 50, f.stream));
  SHOW(cudaFreeAsync(f.pinned, f.stream));
  SHOW(cudaFreeAsync(f.managed, f.stream));
  SHOW(cudaFreeAsync(f.pageable, f.stream));
  SHOW(cudaFreeAsync(static_cast<char*>(q) + 16, f.stream));
  SHOW(cudaFreeAsync(f.other, f.stream));
  for (int id = 0; id < 10; ++id) {
    unsigned long long zero = 0, one = 1;
    const auto attribute = numbered<cudaMemPoolAttr>(id);
    std::printf("pool attribute %d: 1 %s", id,
                cudaGetErrorName(cudaMemPoolSetAttribute(pool, attribute, &one)));
    std::printf(", 0 %s", cudaGetErrorName(cudaMemPoolSetAttribute(pool, attribute, &zero)));
    std::printf(", get %s\n", cudaGetErrorName(cudaMemPoolGetAttribute(pool, attribute, &one)));
    cudaGetLastError();
  }
  SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, nullptr));
  SHOW(cudaMemPoolTrimTo(nullptr, 0));
  SHOW(cudaMemPoolDestroy(nullptr));
  SHOW(cudaDeviceSetMemPool(0, nullptr));
  SHOW(cudaDeviceSetMemPool(1, pool));
  SHOW(cudaDeviceGetMemPool(nullptr, 0));
  SHOW(cudaDeviceGetMemPool(&small, 1));
  SHOW(cudaDeviceGetDefaultMemPool(&small, 1));
  const auto set_access = [&](int type, int id, int flags) {
    const cudaMemAccessDesc access{{numbered<cudaMemLocationType>(type), id},
                                   numbered<cudaMemAccessFlags>(flags)};
    return cudaMemPoolSetAccess(pool, &access, 1);
  };
  SHOW(set_access(1, 0, 3));
  SHOW(set_access(1, 0, 1));
  SHOW(set_access(1, 0, 2));
  SHOW(set_access(1, 1, 3));
  SHOW(set_access(0, 0, 3));
  SHOW(cudaMemPoolSetAccess(pool, nullptr, 0));
}

#if CUDART_VERSION >= 13000
inline void hint_rules() {
  const Fixtures f;
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0}, second_gpu{cudaMemLocationTypeDevice, 1},
      nowhere{}, unknown{numbered<cudaMemLocationType>(9), 0};
  int values[4];
  SHOW(cudaMemPrefetchAsync(f.managed, f.bytes, gpu, 0));
  SHOW(cudaMemPrefetchAsync(f.managed, f.bytes, gpu, 1));
  SHOW(cudaMemPrefetchAsync(f.managed, 0, gpu, 0));
  SHOW(cudaMemPrefetchAsync(f.managed, f.bytes + 1, gpu, 0));
  SHOW(cudaMemPrefetchAsync(f.managed, 16, second_gpu, 0));
  SHOW(cudaMemPrefetchAsync(f.managed, 16, nowhere, 0));
  SHOW(cudaMemPrefetchAsync(f.managed, 16, unknown, 0));
  SHOW(cudaMemPrefetchAsync(f.device, 16, gpu, 0));
  SHOW(cudaMemPrefetchAsync(nullptr, 16, gpu, 0));
  SHOW(cudaMemAdvise(f.managed, 0, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaMemAdvise(f.managed, 16, numbered<cudaMemoryAdvise>(0), gpu));
  SHOW(cudaMemAdvise(f.managed, 16, numbered<cudaMemoryAdvise>(7), gpu));
  SHOW(cudaMemAdvise(f.managed, 16, cudaMemAdviseSetReadMostly, nowhere));
  SHOW(cudaMemAdvise(f.managed, 16, cudaMemAdviseSetReadMostly, second_gpu));
  SHOW(cudaMemAdvise(f.managed, 16, cudaMemAdviseSetPreferredLocation, second_gpu));
  SHOW(cudaMemAdvise(f.managed, 16, cudaMemAdviseSetPreferredLocation, unknown));
  SHOW(cudaMemAdvise(f.managed, 16, cudaMemAdviseUnsetPreferredLocation, nowhere));
  SHOW(cudaMemAdvise(f.managed, 16, cudaMemAdviseUnsetPreferredLocation, second_gpu));
  SHOW(cudaMemAdvise(f.managed, 16, cudaMemAdviseUnsetReadMostly, nowhere));
  SHOW(cudaMemAdvise(f.managed, 16, cudaMemAdviseSetAccessedBy, second_gpu));
  SHOW(cudaMemAdvise(f.managed, 16, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeHostNuma, 0}));
  SHOW(cudaMemAdvise(f.device, 16, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaMemRangeGetAttribute(values, 8, cudaMemRangeAttributeReadMostly, f.managed, 16));
  SHOW(cudaMemRangeGetAttribute(values, 6, cudaMemRangeAttributeAccessedBy, f.managed, 16));
  SHOW(cudaMemRangeGetAttribute(values, 4, cudaMemRangeAttributeReadMostly, f.managed, 0));
  SHOW(cudaMemRangeGetAttribute(nullptr, 4, cudaMemRangeAttributeReadMostly, f.managed, 16));
  SHOW(cudaMemRangeGetAttribute(values, 4, numbered<cudaMemRangeAttribute>(0), f.managed, 16));
  SHOW(cudaMemRangeGetAttribute(values, 4, numbered<cudaMemRangeAttribute>(9), f.managed, 16));
  SHOW(cudaStreamAttachMemAsync(f.stream, f.managed, 0, cudaMemAttachSingle));
  SHOW(cudaStreamAttachMemAsync(f.stream, f.managed, f.bytes, cudaMemAttachHost));
  SHOW(cudaStreamAttachMemAsync(f.stream, f.managed, 16, cudaMemAttachGlobal));
  SHOW(cudaStreamAttachMemAsync(f.stream, f.managed + 16, 0, cudaMemAttachGlobal));
  SHOW(cudaStreamAttachMemAsync(f.stream, f.managed, 0, 3));
  SHOW(cudaStreamAttachMemAsync(nullptr, f.managed, 0, cudaMemAttachSingle));
  SHOW(cudaStreamAttachMemAsync(nullptr, f.managed, 0, cudaMemAttachGlobal));
  SHOW(cudaStreamAttachMemAsync(f.stream, f.device, 0, cudaMemAttachGlobal));
}
#else
inline void hint_rules() {}
#endif
