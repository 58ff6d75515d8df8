// Reads surfaces of every shape in every way, inside and outside, and asks for their sizes.
#include <cstdio>
#include <initializer_list>
#include <vector>

const char* const functions[] = {"1D", "2D", "3D", "1DLayered", "2DLayered", "Cubemap"};
const char* const modes[] = {"zero", "clamp"};

template <class T, cudaSurfaceBoundaryMode mode>
__global__ void read(cudaSurfaceObject_t surface, int function, int3 at, unsigned* out) {
  const auto [x, y, z] = at;
  *out = function == 0   ? surf1Dread<T>(surface, x, mode)
         : function == 1 ? surf2Dread<T>(surface, x, y, mode)
         : function == 2 ? surf3Dread<T>(surface, x, y, z, mode)
         : function == 3 ? surf1DLayeredread<T>(surface, x, z, mode)
         : function == 4 ? surf2DLayeredread<T>(surface, x, y, z, mode)
                         : surfCubemapread<T>(surface, x, y, z, mode);
}

template <cudaSurfaceBoundaryMode mode>
__global__ void write(cudaSurfaceObject_t surface, int x, int y) {
  surf2Dwrite(0xeeeeeeeeU, surface, x, y, mode);
}

__global__ void measure(cudaTextureObject_t texture, cudaSurfaceObject_t surface, unsigned* out) {
  asm("txq.width.b32 %0, [%3]; txq.height.b32 %1, [%3]; txq.depth.b32 %2, [%3];"
      : "=r"(out[0]), "=r"(out[1]), "=r"(out[2])
      : "l"(texture));
  asm("suq.width.b32 %0, [%3]; suq.height.b32 %1, [%3]; suq.depth.b32 %2, [%3];"
      : "=r"(out[3]), "=r"(out[4]), "=r"(out[5])
      : "l"(surface));
}

__managed__ unsigned results[6];

struct Shape {
  size_t width, height, depth;
  unsigned flags;
};

/// Its bytes count up from 1.
struct Surface {
  explicit Surface(const Shape& shape, int texel_bytes = 4) {
    const auto format = texel_bytes == 16  ? cudaCreateChannelDesc<uint4>()
                        : texel_bytes == 4 ? cudaCreateChannelDesc<unsigned>()
                                           : cudaCreateChannelDesc<unsigned char>();
    const auto [width, height, depth, flags] = shape;
    cudaMalloc3DArray(&resource.res.array.array, &format, {width, height, depth},
                      flags | cudaArraySurfaceLoadStore);
    std::vector<unsigned char> bytes(1024);
    for (int i = 0; i < 256; ++i) bytes[i] = i + 1;
    const cudaExtent size{width, height != 0 ? height : 1, depth != 0 ? depth : 1};
    const cudaMemcpy3DParms copy{.srcPtr = {bytes.data(), width * texel_bytes, width, size.height},
                                 .dstArray = resource.res.array.array,
                                 .extent = size,
                                 .kind = cudaMemcpyHostToDevice};
    cudaMemcpy3D(&copy);
    cudaCreateSurfaceObject(&object, &resource);
    std::printf("%zu x %zu x %zu, flags %u, texels of %d\n", width, height, depth, flags,
                texel_bytes);
  }

  void show(int function, int mode, int bytes, std::initializer_list<int3> positions) const {
    constexpr auto zero = cudaBoundaryModeZero, clamp = cudaBoundaryModeClamp;
    const auto kernel = bytes == 1
                            ? (mode == 0 ? read<unsigned char, zero> : read<unsigned char, clamp>)
                            : (mode == 0 ? read<unsigned, zero> : read<unsigned, clamp>);
    std::printf("  %s, %s, %d bytes:", functions[function], modes[mode], bytes);
    for (const int3 at : positions) {
      kernel<<<1, 1>>>(object, function, at, results);
      cudaDeviceSynchronize();
      std::printf(" %x", results[0]);
    }
    std::printf("\n");
  }

  cudaResourceDesc resource{};
  cudaSurfaceObject_t object = 0;
};

void sizes_of_access() {
  for (const int texel_bytes : {1, 4, 16}) {
    const Surface surface({6, 2, 0, 0}, texel_bytes);
    for (const int mode : {0, 1}) {
      for (const int bytes : {1, 4}) {
        const int end = 6 * texel_bytes;
        if (bytes > texel_bytes) continue;
        surface.show(
            1, mode, bytes,
            {{0}, {bytes}, {end - bytes}, {end}, {end + 4 * bytes}, {-bytes}, {0, 2}, {0, -1}});
      }
    }
  }
}

void shapes() {
  const Shape meant_for[] = {{6, 0, 0, 0}, {6, 3, 0, 0}, {6, 3, 2, 0},
                             {6, 0, 2, 1}, {6, 3, 2, 1}, {3, 3, 6, 4}};
  for (int own = 0; own < 6; ++own) {
    const Surface surface(meant_for[own]);
    for (const int mode : {0, 1}) {
      surface.show(own, mode, 4, {{4, 1, 1}, {4, 1, 7}, {4, 1, -1}, {4, 1, 65536}});
      for (int function = 0; function < 6; ++function)
        surface.show(function, mode, 4, {{4, 0, 0}, {4, 1, 1}});
    }
  }
}

void writes_outside() {
  for (const int mode : {0, 1}) {
    for (const auto [x, y] : {int2{24, 0}, int2{-4, 0}, int2{8, 5}}) {
      const Surface surface({6, 2, 0, 0});
      (mode == 0 ? write<cudaBoundaryModeZero> : write<cudaBoundaryModeClamp>)<<<1, 1>>>(
          surface.object, x, y);
      unsigned texels[12];
      cudaMemcpy2DFromArray(texels, 24, surface.resource.res.array.array, 0, 0, 24, 2,
                            cudaMemcpyDeviceToHost);
      std::printf("  a write at (%d, %d), %s, changes:", x, y, modes[mode]);
      for (int i = 0; i < 12; ++i) {
        if (texels[i] == 0xeeeeeeee) std::printf(" %d", i);
      }
      std::printf("\n");
    }
  }
}

void queries() {
  const Shape all[] = {{6, 0, 0, 0}, {6, 4, 0, 0}, {6, 4, 3, 0}, {6, 0, 3, 1},
                       {6, 4, 3, 1}, {4, 4, 6, 4}, {4, 4, 12, 5}};
  for (const Shape& shape : all) {
    const Surface surface(shape);
    const cudaTextureDesc description{};
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &surface.resource, &description, nullptr);
    measure<<<1, 1>>>(texture, surface.object, results);
    cudaDeviceSynchronize();
    const auto* size = results;
    std::printf("  txq %u %u %u, suq %u %u %u\n", size[0], size[1], size[2], size[3], size[4],
                size[5]);
  }
}

int main() {
  sizes_of_access();
  shapes();
  writes_outside();
  queries();
  return cudaDeviceSynchronize();
}
