// Makes the calls for arrays, textures and surfaces rightly and wrongly, and prints what comes
// back.
#include <initializer_list>

#include "../cudart/conformance/show.cuh"

namespace {

constexpr auto to_device = cudaMemcpyHostToDevice, to_host = cudaMemcpyDeviceToHost,
               on_device = cudaMemcpyDeviceToDevice;
const cudaChannelFormatDesc one_float{32, 0, 0, 0, cudaChannelFormatKindFloat},
    one_byte{8, 0, 0, 0, cudaChannelFormatKindUnsigned},
    one_int{32, 0, 0, 0, cudaChannelFormatKindSigned};

cudaArray_t new_array(cudaExtent size, unsigned flags = 0, cudaChannelFormatDesc format = one_int) {
  cudaArray_t array = nullptr;
  cudaMalloc3DArray(&array, &format, size, flags);
  return array;
}

void show_info(cudaArray_t array) {
  cudaChannelFormatDesc format{};
  cudaExtent size{};
  unsigned flags = 0;
  cudaArrayGetInfo(&format, &size, &flags, array);
  std::printf("  %zu x %zu x %zu, flags %u, format %d %d %d %d %d\n", size.width, size.height,
              size.depth, flags, format.x, format.y, format.z, format.w, format.f);
}

void formats() {
  const int widths[][4] = {{8, 0, 0, 0},     {8, 8, 0, 0},     {8, 8, 8, 0},   {8, 8, 8, 8},
                           {16, 0, 0, 0},    {16, 16, 16, 16}, {32, 32, 0, 0}, {32, 32, 32, 0},
                           {32, 32, 32, 32}, {64, 0, 0, 0},    {0, 0, 0, 0},   {8, 16, 0, 0},
                           {8, 0, 8, 0},     {0, 8, 0, 0},     {4, 0, 0, 0},   {-8, 0, 0, 0}};
  for (const int kind : {0, 1, 2, 3, 99}) {
    for (const auto& [x, y, z, w] : widths) {
      if (kind > 2 && y != 8) continue;
      const auto format = cudaCreateChannelDesc(x, y, z, w, cudaChannelFormatKind(kind));
      cudaArray_t array = nullptr;
      std::printf("%d %d %d %d kind %d: ", x, y, z, w, kind);
      SHOW(cudaMallocArray(&array, &format, 4, 4));
    }
  }
  size_t width = 0;
  for (const auto& format : {one_byte, one_float, cudaCreateChannelDesc<float4>()}) {
    SHOW(cudaDeviceGetTexture1DLinearMaxWidth(&width, &format, 0));
    VALUE(width);
  }
  SHOW(cudaDeviceGetTexture1DLinearMaxWidth(&width, &one_float, 1));
}

void shapes() {
  const cudaExtent sizes[] = {{0, 0, 0}, {0, 4, 0}, {4, 0, 0}, {4, 3, 0},  {4, 0, 3},
                              {4, 3, 2}, {4, 4, 6}, {4, 3, 6}, {4, 4, 12}, {4, 4, 7}};
  for (const unsigned flags : {0, 1, 2, 4, 5, 8, 9, 10, 16, 32, 256}) {
    for (const cudaExtent& size : sizes) {
      if (flags > 9 && size.height != 3) continue;
      cudaArray_t array = nullptr;
      std::printf("%zu x %zu x %zu, flags %u: ", size.width, size.height, size.depth, flags);
      SHOW(cudaMalloc3DArray(&array, &one_byte, size, flags));
      if (array != nullptr) show_info(array);
      if (size.depth == 0 && size.height != 4)
        SHOW(cudaMallocArray(&array, &one_byte, size.width, size.height, flags));
    }
  }
  const size_t limits[][4] = {
      {131072, 0, 0, 0},       {131073, 0, 0, 0}, {32768, 0, 0, 2},    {32769, 0, 0, 2},
      {131072, 1, 0, 0},       {131073, 1, 0, 0}, {1, 65536, 0, 0},    {1, 65537, 0, 0},
      {131072, 1, 0, 2},       {16384, 1, 1, 0},  {16385, 1, 1, 0},    {1, 16385, 1, 0},
      {1, 1, 32768, 0},        {1, 1, 32769, 0},  {8193, 1, 16385, 0}, {1, 1, 16385, 2},
      {32768, 0, 1, 1},        {32769, 0, 1, 1},  {1, 0, 2048, 1},     {1, 0, 2049, 1},
      {1, 32769, 1, 1},        {1, 1, 2049, 1},   {1, 1, 2046, 5},     {1, 1, 2052, 5},
      {1, 1, 12282, 5},        {32768, 1, 0, 8},  {32769, 1, 0, 8},    {size_t(-1), 1, 0, 0},
      {16384, 16384, 16384, 0}};
  for (const auto& [width, height, depth, flags] : limits) {
    cudaArray_t array = nullptr;
    std::printf("%zu x %zu x %zu, flags %zu: ", width, height, depth, flags);
    SHOW(cudaMalloc3DArray(&array, &one_byte, {width, height, depth}, flags));
    cudaFreeArray(array);
  }
  cudaArray_t array = new_array({4, 4, 0});
  cudaChannelFormatDesc format;
  SHOW(cudaFreeArray(nullptr));
  SHOW(cudaGetChannelDesc(&format, array));
  VALUE(format.x);
  SHOW(cudaArrayGetInfo(nullptr, nullptr, nullptr, array));
  SHOW(cudaArrayGetInfo(&format, nullptr, nullptr, nullptr));
  SHOW(cudaGetChannelDesc(&format, nullptr));
  SHOW(cudaGetChannelDesc(nullptr, array));
  SHOW(cudaMallocArray(nullptr, &one_byte, 4, 4));
  SHOW(cudaMallocArray(&array, nullptr, 4, 4));
}

void mipmaps() {
  const size_t cases[][5] = {{16, 5, 0, 0, 0},    {16, 5, 0, 0, 3}, {16, 5, 0, 0, 99},
                             {5, 0, 0, 2, 9},     {4, 2, 9, 0, 9},  {4, 2, 9, 1, 9},
                             {4, 4, 6, 4, 9},     {4, 4, 0, 8, 2},  {32769, 0, 0, 0, 2},
                             {32769, 1, 0, 0, 1}, {0, 0, 0, 0, 1}};
  cudaMipmappedArray_t mipmap = nullptr;
  cudaArray_t level = nullptr, again = nullptr;
  for (const auto& [width, height, depth, flags, levels] : cases) {
    mipmap = nullptr;
    std::printf("%zu x %zu x %zu, flags %zu, %zu levels: ", width, height, depth, flags, levels);
    SHOW(cudaMallocMipmappedArray(&mipmap, &one_byte, {width, height, depth}, levels, flags));
    if (mipmap == nullptr) continue;
    for (int i = 0; cudaGetMipmappedArrayLevel(&level, mipmap, i) == cudaSuccess; ++i)
      show_info(level);
    SHOW(cudaGetMipmappedArrayLevel(&level, mipmap, 40));
    SHOW(cudaFreeMipmappedArray(mipmap));
  }
  cudaMallocMipmappedArray(&mipmap, &one_byte, {4, 4, 0}, 2);
  cudaGetMipmappedArrayLevel(&level, mipmap, 1);
  cudaGetMipmappedArrayLevel(&again, mipmap, 1);
  VALUE(level == again);
  SHOW(cudaFreeMipmappedArray(nullptr));
  SHOW(cudaGetMipmappedArrayLevel(&again, nullptr, 0));
  SHOW(cudaFreeArray(level));
  show_info(level);
}

int numbers[64], seen[64];

void show_contents(cudaArray_t array) {
  cudaMemcpy2DFromArray(seen, 16, array, 0, 0, 16, 3, to_host);
  for (int i = 0; i < 12; ++i) std::printf(" %d", seen[i]);
  std::printf("\n");
}

void copies() {
  for (int i = 0; i < 64; ++i) numbers[i] = i;
  const cudaArray_t a = new_array({4, 3, 0}), b = new_array({4, 3, 0}), row = new_array({8, 0, 0}),
                    bytes = new_array({16, 3, 0}, 0, one_byte), box = new_array({4, 3, 2}),
                    layers = new_array({4, 3, 2}, cudaArrayLayered);
  int* buffer = nullptr;
  cudaMalloc(&buffer, sizeof numbers);
  cudaMemcpy(buffer, numbers, sizeof numbers, to_device);
  SHOW(cudaMemcpy2DToArray(a, 0, 0, numbers, 20, 16, 3, to_device));
  SHOW(cudaMemcpy2DToArray(a, 4, 1, buffer + 40, 8, 8, 2, on_device));
  show_contents(a);
  SHOW(cudaMemcpyToArray(b, 0, 0, numbers, 48, to_device));
  SHOW(cudaMemcpyToArrayAsync(b, 8, 0, numbers + 50, 28, cudaMemcpyDefault));
  show_contents(b);
  SHOW(cudaMemcpy2DArrayToArray(b, 8, 1, a, 0, 0, 8, 2));
  SHOW(cudaMemcpyArrayToArray(b, 4, 0, a, 12, 1, 16));
  show_contents(b);
  SHOW(cudaMemcpyFromArray(seen, a, 12, 0, 8, to_host));
  VALUE(seen[1]);
  SHOW(cudaMemcpyFromArrayAsync(seen, a, 4, 2, 8, to_host));
  VALUE(seen[1]);
  SHOW(cudaMemcpy2DFromArrayAsync(buffer, 16, a, 0, 0, 16, 3, on_device));
  SHOW(cudaMemcpy2DToArrayAsync(b, 0, 0, buffer, 16, 16, 3, on_device));
  show_contents(b);
  SHOW(cudaMemcpy2DArrayToArray(bytes, 0, 0, a, 0, 0, 16, 3));
  SHOW(cudaMemcpyArrayToArray(bytes, 0, 0, a, 0, 0, 48));
  show_contents(bytes);
  SHOW(cudaMemcpy2DToArray(row, 0, 0, numbers, 32, 32, 1, to_device));
  SHOW(cudaMemcpy2DToArray(row, 0, 0, numbers, 32, 32, 0, to_device));
  SHOW(cudaMemcpy2DToArray(row, 0, 0, numbers, 0, 32, 1, to_device));
  SHOW(cudaMemcpy2DToArray(row, 0, 0, numbers, 8, 32, 1, to_device));
  SHOW(cudaMemcpy2DFromArray(seen, 8, row, 0, 0, 32, 1, to_host));
  SHOW(cudaMemcpy2DToArray(row, 0, 0, numbers, 32, 32, 2, to_device));
  SHOW(cudaMemcpyToArray(row, 4, 0, numbers, 28, to_device));
  SHOW(cudaMemcpyToArray(row, 4, 0, numbers, 32, to_device));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, numbers, 20, 20, 3, to_device));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, numbers, 16, 16, 4, to_device));
  SHOW(cudaMemcpy2DToArray(a, 4, 0, numbers, 16, 16, 3, to_device));
  SHOW(cudaMemcpy2DToArray(a, 0, 1, numbers, 16, 16, 3, to_device));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, numbers, 4, 16, 3, to_device));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, numbers, 0, 16, 3, to_device));
  SHOW(cudaMemcpy2DToArray(a, 1, 0, numbers, 16, 8, 3, to_device));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, numbers, 16, 3, 3, to_device));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, numbers, 17, 16, 3, to_device));
  SHOW(cudaMemcpy2DToArray(a, 99, 99, numbers, 16, 0, 3, to_device));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, numbers, 16, 16, 3, to_host));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, numbers, 16, 16, 3, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, numbers, 16, 16, 3, on_device));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, numbers, 16, 16, 3, cudaMemcpyKind(7)));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, nullptr, 16, 16, 3, to_device));
  SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, numbers, 16, 16, 3, to_device));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, buffer + 60, 16, 16, 3, on_device));
  SHOW(cudaMemcpy2DFromArray(seen, 16, a, 0, 0, 16, 3, to_device));
  SHOW(cudaMemcpy2DFromArray(seen, 4, a, 0, 0, 16, 3, to_host));
  SHOW(cudaMemcpy2DFromArray(seen, 16, a, 0, 0, 16, 4, to_host));
  SHOW(cudaMemcpy2DFromArray(seen, 16, nullptr, 0, 0, 16, 3, to_host));
  SHOW(cudaMemcpy2DArrayToArray(b, 0, 0, a, 0, 0, 16, 3, to_device));
  SHOW(cudaMemcpy2DArrayToArray(b, 0, 0, a, 0, 0, 16, 3, cudaMemcpyDefault));
  SHOW(cudaMemcpy2DArrayToArray(b, 0, 0, a, 4, 0, 16, 3));
  SHOW(cudaMemcpyToArray(a, 0, 0, numbers, 52, to_device));
  SHOW(cudaMemcpyToArray(a, 0, 3, numbers, 4, to_device));
  SHOW(cudaMemcpyToArray(a, 20, 0, numbers, 4, to_device));
  SHOW(cudaMemcpyToArray(a, 0, 0, numbers, 6, to_device));
  SHOW(cudaMemcpyToArray(a, 2, 0, numbers, 4, to_device));
  SHOW(cudaMemcpyToArray(a, 0, 0, numbers, 0, to_device));
  SHOW(cudaMemcpyToArray(a, 0, 0, numbers, 48, to_host));
  SHOW(cudaMemcpyToArray(nullptr, 0, 0, numbers, 48, to_device));
  SHOW(cudaMemcpyFromArray(seen, a, 0, 0, 52, to_host));
  for (const cudaArray_t deep : {box, layers}) {
    SHOW(cudaMemcpy2DToArray(deep, 0, 0, numbers, 16, 16, 3, to_device));
    SHOW(cudaMemcpy2DToArray(deep, 0, 0, numbers, 16, 16, 6, to_device));
    SHOW(cudaMemcpyToArray(deep, 0, 0, numbers, 48, to_device));
    SHOW(cudaMemcpyToArray(deep, 0, 0, numbers, 96, to_device));
  }
}

void volume_copies() {
  for (int i = 0; i < 64; ++i) numbers[i] = i;
  const cudaArray_t box = new_array({4, 3, 2}), flat = new_array({4, 3, 0}),
                    rows = new_array({4, 0, 3}, cudaArrayLayered),
                    bytes = new_array({16, 3, 2}, 0, one_byte);
  const cudaMemcpy3DParms up{
      .srcPtr = {numbers, 20, 4, 4}, .dstArray = box, .extent = {4, 3, 2}, .kind = to_device},
      across{.srcArray = box,
             .srcPos = {0, 0, 1},
             .dstArray = flat,
             .extent = {4, 3, 1},
             .kind = on_device},
      down{.srcArray = box,
           .srcPos = {1, 1, 0},
           .dstPos = {4, 0, 0},
           .dstPtr = {seen, 16, 4, 2},
           .extent = {2, 2, 2},
           .kind = to_host};
  cudaMemcpy3DParms p;
#define CHANGED(base, ...) SHOW((p = base, __VA_ARGS__, cudaMemcpy3D(&p)))
  SHOW(cudaMemcpy3D(&up));
  SHOW(cudaMemcpy3DAsync(&across));
  show_contents(flat);
  SHOW(cudaMemcpy3D(&down));
  VALUE(seen[1] * 10000 + seen[6] * 100 + seen[14]);
  CHANGED(up, p.extent.width = 16);
  CHANGED(up, p.extent.width = 5);
  CHANGED(up, p.extent.height = 4);
  CHANGED(up, p.extent.depth = 3);
  CHANGED(up, p.extent.depth = 0);
  CHANGED(up, p.dstPos.x = 1);
  CHANGED(up, p.dstPos.z = 1);
  CHANGED(up, p.srcPos.x = 8);
  CHANGED(up, p.srcPos.y = 2);
  CHANGED(up, p.srcPtr.pitch = 4);
  CHANGED(up, p.srcPtr.ysize = 2);
  CHANGED(up, p.srcPtr.ysize = 0);
  CHANGED(up, p.srcPtr.xsize = 0);
  CHANGED(up, p.srcArray = flat);
  CHANGED(up, p.dstPtr = up.srcPtr);
  CHANGED(up, p.srcPtr.ptr = nullptr);
  CHANGED(up, p.kind = to_host);
  CHANGED(up, p.kind = cudaMemcpyHostToHost);
  CHANGED(up, p.kind = on_device);
  CHANGED(up, p.kind = cudaMemcpyDefault);
  CHANGED(up, p.dstArray = rows, p.extent = {4, 1, 3});
  CHANGED(up, p.dstArray = rows, p.extent = {4, 3, 1});
  CHANGED(up, p.dstArray = rows, p.extent = {4, 0, 3});
  CHANGED(down, p.kind = to_device);
  CHANGED(across, p.dstArray = bytes);
  CHANGED(across, p.kind = to_device);
  CHANGED(across, p.kind = cudaMemcpyHostToHost);

  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaGraphCreate(&graph, 0);
  p = across;
  p.srcPos.z = 0;
  SHOW(cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, &p));
  SHOW(cudaGraphMemcpyNodeGetParams(node, &p));
  VALUE(p.srcArray == box && p.dstArray == flat && p.srcPtr.ptr == nullptr);
  VALUE(p.extent.width);
  SHOW(cudaGraphInstantiate(&executable, graph));
  SHOW(cudaGraphLaunch(executable, nullptr));
  show_contents(flat);
}

void objects() {
  char *buffer = nullptr, *pinned = nullptr, *managed = nullptr;
  cudaMalloc(&buffer, 4096);
  cudaMallocHost(&pinned, 4096);
  cudaMallocManaged(&managed, 4096);
  alignas(512) static char pageable[4096];
  cudaResourceDesc array{cudaResourceTypeArray}, linear{cudaResourceTypeLinear},
      pitched{cudaResourceTypePitch2D}, mipmap{cudaResourceTypeMipmappedArray}, r;
  array.res.array.array = new_array({4, 4, 0}, cudaArraySurfaceLoadStore, one_float);
  linear.res.linear = {buffer, one_float, 4096};
  pitched.res.pitch2D = {buffer, one_float, 16, 8, 512};
  cudaMallocMipmappedArray(&mipmap.res.mipmap.mipmap, &one_float, {4, 4, 0}, 2, 2);
  auto& line = r.res.linear;
  auto& rows = r.res.pitch2D;
  cudaTextureDesc d;
  cudaTextureObject_t t = 0;
  cudaSurfaceObject_t s = 0;
  const auto texture = [&] { return cudaCreateTextureObject(&t, &r, &d, nullptr); };
#define TEXTURE(base, ...) SHOW((r = base, d = {}, __VA_ARGS__, texture()))
  TEXTURE(linear, line.devPtr = nullptr);
  TEXTURE(linear, line.devPtr = buffer + 4, line.sizeInBytes = 64);
  TEXTURE(linear, line.devPtr = buffer + 256, line.sizeInBytes = 64);
  TEXTURE(linear, line.devPtr = buffer + 512, line.sizeInBytes = 64);
  TEXTURE(linear, line.devPtr = pinned);
  TEXTURE(linear, line.devPtr = managed);
  TEXTURE(linear, line.devPtr = pageable);
  TEXTURE(linear, line.sizeInBytes = 0);
  TEXTURE(linear, line.sizeInBytes = 2);
  TEXTURE(linear, line.sizeInBytes = 6);
  TEXTURE(linear, line.sizeInBytes = 4100);
  TEXTURE(linear, line.sizeInBytes = 1 << 26);
  TEXTURE(linear, line.sizeInBytes = size_t{1} << 33);
  TEXTURE(linear, line.desc = {});
  TEXTURE(linear, line.desc.y = line.desc.z = 32);
  TEXTURE(linear, d.filterMode = cudaFilterModeLinear);
  TEXTURE(linear, line.desc = one_int, d.filterMode = cudaFilterModeLinear);
  TEXTURE(linear, d.normalizedCoords = 1);
  TEXTURE(pitched, rows.devPtr = buffer + 32, rows.height = 2);
  TEXTURE(pitched, rows.devPtr = buffer + 256, rows.height = 2);
  TEXTURE(pitched, rows.devPtr = pageable);
  TEXTURE(pitched, rows.devPtr = nullptr);
  TEXTURE(pitched, rows.pitchInBytes = 64);
  TEXTURE(pitched, rows.pitchInBytes = 96);
  TEXTURE(pitched, rows.pitchInBytes = 80);
  TEXTURE(pitched, rows.pitchInBytes = 32);
  TEXTURE(pitched, rows.pitchInBytes = 0);
  TEXTURE(pitched, rows.pitchInBytes = 1 << 21, rows.height = 1);
  TEXTURE(pitched, rows.pitchInBytes = 8192, rows.height = 1);
  TEXTURE(pitched, rows.width = 0);
  TEXTURE(pitched, rows.height = 0);
  TEXTURE(pitched, rows.height = 9);
  TEXTURE(pitched, rows.height = 65001);
  TEXTURE(pitched, rows.height = 65537);
  TEXTURE(array, r.res.array.array = nullptr);
  TEXTURE(mipmap, r.res.mipmap.mipmap = nullptr);
  TEXTURE(mipmap, d.normalizedCoords = 0);
  TEXTURE(mipmap, d.minMipmapLevelClamp = 2);
  TEXTURE(array, r.resType = cudaResourceType(7));
  TEXTURE(array, d.addressMode[0] = cudaTextureAddressMode(7));
  TEXTURE(array, d.addressMode[2] = cudaTextureAddressMode(7));
  TEXTURE(array, d.filterMode = cudaTextureFilterMode(7));
  TEXTURE(array, d.mipmapFilterMode = cudaTextureFilterMode(7));
  TEXTURE(array, d.readMode = cudaTextureReadMode(7));
  TEXTURE(array, d.maxAnisotropy = 99);
  TEXTURE(array, d.sRGB = 1);
  TEXTURE(array, d.seamlessCubemap = 1);
  for (const auto& format : {one_byte, one_int, one_float, cudaCreateChannelDescHalf()}) {
    std::printf("%d bits of kind %d\n", format.x, format.f);
    array.res.array.array = new_array({4, 4, 0}, 0, format);
    TEXTURE(array, d.filterMode = cudaFilterModeLinear);
    TEXTURE(array, d.mipmapFilterMode = cudaFilterModeLinear);
    TEXTURE(array, d.readMode = cudaReadModeNormalizedFloat);
    TEXTURE(array, d.readMode = cudaReadModeNormalizedFloat, d.filterMode = cudaFilterModeLinear);
  }
  TEXTURE(pitched, d.addressMode[1] = cudaAddressModeMirror, d.borderColor[2] = 3,
          d.maxAnisotropy = 1);
  r = {};
  d = {};
  SHOW(cudaGetTextureObjectResourceDesc(&r, t));
  VALUE(r.resType == cudaResourceTypePitch2D && rows.devPtr == buffer && rows.desc.x == 32);
  VALUE(rows.width * rows.height * rows.pitchInBytes);
  SHOW(cudaGetTextureObjectTextureDesc(&d, t));
  VALUE(d.readMode * 10 + d.maxAnisotropy);
  cudaResourceViewDesc view{};
  SHOW(cudaGetTextureObjectResourceViewDesc(&view, t));
  SHOW(cudaGetTextureObjectResourceDesc(&r, 0));
  SHOW(cudaGetTextureObjectResourceDesc(nullptr, t));
  SHOW(cudaDestroyTextureObject(t));
  SHOW(cudaDestroyTextureObject(0));

  SHOW(cudaCreateSurfaceObject(&s, &array));
  SHOW(cudaCreateSurfaceObject(&s, &linear));
  SHOW(cudaCreateSurfaceObject(&s, &pitched));
  SHOW(cudaCreateSurfaceObject(&s, &mipmap));
  array.res.array.array = nullptr;
  SHOW(cudaCreateSurfaceObject(&s, &array));
  array.res.array.array = new_array({4, 4, 0}, cudaArraySurfaceLoadStore);
  SHOW(cudaCreateSurfaceObject(&s, &array));
  SHOW(cudaGetSurfaceObjectResourceDesc(&r, s));
  VALUE(r.res.array.array == array.res.array.array);
  SHOW(cudaDestroySurfaceObject(s));
  SHOW(cudaDestroySurfaceObject(0));
  SHOW(cudaCreateSurfaceObject(&s, nullptr));
  SHOW(cudaCreateTextureObject(&t, nullptr, &d, nullptr));
  SHOW(cudaCreateTextureObject(nullptr, &array, &d, nullptr));
  SHOW(cudaCreateTextureObject(&t, &array, nullptr, nullptr));
}

void capture() {
  cudaResourceDesc resource{cudaResourceTypeArray};
  cudaArray_t array = resource.res.array.array = new_array({4, 4, 0}, cudaArraySurfaceLoadStore);
  const cudaTextureDesc description{};
  cudaTextureObject_t texture = 0;
  cudaSurfaceObject_t surface = 0;
  cudaArray_t other = nullptr;
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaStreamCreate(&stream);
#define CAPTURED(...)                                          \
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal); \
  SHOW(__VA_ARGS__);                                           \
  SHOW(cudaStreamEndCapture(stream, &graph))
  CAPTURED(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
  CAPTURED(cudaDestroyTextureObject(texture));
  CAPTURED(cudaCreateSurfaceObject(&surface, &resource));
  CAPTURED(cudaDestroySurfaceObject(surface));
  CAPTURED(cudaMemcpy2DToArrayAsync(array, 0, 0, numbers, 16, 16, 4, to_device, stream));
  CAPTURED(cudaMemcpyToArrayAsync(array, 0, 0, numbers, 16, to_device, stream));
  CAPTURED(cudaMallocArray(&other, &one_byte, 4, 4));
  CAPTURED(cudaFreeArray(array));
}

}  // namespace

int main(int argc, char** argv) {
  const Group groups[] = {{"formats", formats},
                          {"shapes", shapes},
                          {"mipmaps", mipmaps},
                          {"copies", copies},
                          {"volume-copies", volume_copies},
                          {"objects", objects},
                          {"capture", capture}};
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  for (const Group& group : groups) {
    if (argc < 2 || std::strcmp(argv[1], "--list") == 0) {
      std::puts(group.name);
    } else if (std::strcmp(argv[1], group.name) == 0) {
      group.run();
    }
  }
}
