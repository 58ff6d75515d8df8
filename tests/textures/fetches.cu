// Reads a file of cases, one to a line, and prints each with a hash of all that its fetches gave.
// A case is a list of settings, `name=value`. Those that it leaves out are 0, or as given here.
#include <cstdio>
#include <fstream>
#include <map>
#include <sstream>
#include <vector>

#include "seeded.cuh"

// clang-format off
#define FETCHES(X)                                                                      \
  X(tex1Dfetch,           tex1Dfetch<float4>(t, int(p.x)))                              \
  X(tex2Dfetch,           by_index(t, int(p.x), int(p.y)))                              \
  X(tex1D,                tex1D<float4>(t, p.x))                                        \
  X(tex2D,                tex2D<float4>(t, p.x, p.y))                                   \
  X(tex3D,                tex3D<float4>(t, p.x, p.y, p.z))                              \
  X(tex1DLayered,         tex1DLayered<float4>(t, p.x, p.layer))                        \
  X(tex2DLayered,         tex2DLayered<float4>(t, p.x, p.y, p.layer))                   \
  X(texCubemap,           texCubemap<float4>(t, p.x, p.y, p.z))                         \
  X(texCubemapLayered,    texCubemapLayered<float4>(t, p.x, p.y, p.z, p.layer))         \
  X(tex1DLod,             tex1DLod<float4>(t, p.x, p.level))                            \
  X(tex2DLod,             tex2DLod<float4>(t, p.x, p.y, p.level))                       \
  X(tex3DLod,             tex3DLod<float4>(t, p.x, p.y, p.z, p.level))                  \
  X(tex1DLayeredLod,      tex1DLayeredLod<float4>(t, p.x, p.layer, p.level))            \
  X(tex2DLayeredLod,      tex2DLayeredLod<float4>(t, p.x, p.y, p.layer, p.level))       \
  X(texCubemapLod,        texCubemapLod<float4>(t, p.x, p.y, p.z, p.level))             \
  X(texCubemapLayeredLod, texCubemapLayeredLod<float4>(t, p.x, p.y, p.z, p.layer, p.level)) \
  X(tex2DGrad,            tex2DGrad<float4>(t, p.x, p.y, {p.level, 0}, {0, p.z}))       \
  X(gather0,              tex2Dgather<float4>(t, p.x, p.y, 0))                          \
  X(gather1,              tex2Dgather<float4>(t, p.x, p.y, 1))                          \
  X(gather3,              tex2Dgather<float4>(t, p.x, p.y, 3))
// clang-format on

__device__ float4 by_index(cudaTextureObject_t texture, int x, int y) {
  float4 r;
  asm("tex.2d.v4.f32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
      : "=f"(r.x), "=f"(r.y), "=f"(r.z), "=f"(r.w)
      : "l"(texture), "r"(x), "r"(y));
  return r;
}

#define KERNEL(name, fetch)                                                                 \
  __global__ void run_##name(cudaTextureObject_t t, const Point* points, float4* results) { \
    const Point p = points[threadIdx.x];                                                    \
    results[threadIdx.x] = fetch;                                                           \
  }
FETCHES(KERNEL)
#define ENTRY(name, fetch) {#name, run_##name},
const std::map<std::string, void (*)(cudaTextureObject_t, const Point*, float4*)> kernels{
    FETCHES(ENTRY)};

class Case {
 public:
  explicit Case(const std::string& line) {
    std::istringstream words(line);
    for (std::string word; words >> word;)
      settings_[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  }
  const std::string& text(const char* name) const { return settings_.at(name); }
  double operator()(const char* name, double usual = 0) const {
    return settings_.contains(name) ? std::stod(text(name)) : usual;
  }

 private:
  std::map<std::string, std::string> settings_;
};

cudaTextureDesc description_of(const Case& is) {
  // The fourth has the bits of integers.
  const float colors[][4] = {{},
                             {.3F, .7123F, .123456F, .9F},
                             {-.4F, 1.7F, 300.6F, -70000},
                             {std::bit_cast<float>(5), std::bit_cast<float>(300),
                              std::bit_cast<float>(70000), std::bit_cast<float>(-3)},
                             {NAN, INFINITY, -0.F, 1e-6F},
                             {.5F, -.5F, .00196F, -1},
                             {.33337F, .0421F, -.8713F, .99999F},
                             {-1, -2, -3, -4},
                             {7}};
  cudaTextureDesc d{};
  d.addressMode[0] = cudaTextureAddressMode(is("mode"));
  d.addressMode[1] = d.addressMode[2] = cudaTextureAddressMode(is("y-mode", is("mode")));
  d.filterMode = cudaTextureFilterMode(is("filter"));
  d.readMode = cudaTextureReadMode(is("read-mode"));
  std::copy_n(colors[int(is("color"))], 4, d.borderColor);
  d.normalizedCoords = is("normalized");
  d.mipmapFilterMode = cudaTextureFilterMode(is("level-filter"));
  d.mipmapLevelBias = is("bias");
  d.minMipmapLevelClamp = is("lowest");
  d.maxMipmapLevelClamp = is("highest");
  d.seamlessCubemap = is("seamless");
  return d;
}

std::vector<char> texels_of(const Case& is, Seeded& seeded, int level, cudaExtent size) {
  const int bits = is("bits", 32), channels = is("channels", 4);
  const std::string& style = is.text("texels");
  std::vector<char> bytes;
  for (int i = 0; i < int(size.width * size.height * size.depth) * channels; ++i) {
    const int texel = i / channels, width = size.width, height = size.height;
    const std::uint32_t value = seeded.texel(
        style, {level, texel % width, texel / width % height, texel / width / height, i % channels},
        bits);
    for (int shift = 0; shift < bits; shift += 8) bytes.push_back(char(value >> shift));
  }
  return bytes;
}

/// Nothing is freed: all cases together take a few megabytes.
cudaResourceDesc resource_of(const Case& is, Seeded& seeded) {
  const int bits = is("bits", 32), channels = is("channels", 4), flags = is("flags");
  const auto format =
      cudaCreateChannelDesc(bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0,
                            channels > 2 ? bits : 0, cudaChannelFormatKind(is("kind", 2)));
  const cudaExtent whole = make_cudaExtent(is("width"), is("height"), is("depth"));
  cudaResourceDesc resource{cudaResourceType(is("resource"))};
  if (resource.resType == cudaResourceTypeMipmappedArray)
    cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, whole, is("levels"), flags);
  for (int level = 0; level < is("levels", 1); ++level) {
    const auto shrunk = [](size_t size, int by) { return std::max<size_t>(size >> by, 1); };
    const cudaExtent size{shrunk(whole.width, level), shrunk(whole.height, level),
                          shrunk(whole.depth, flags == 0 ? level : 0)};
    std::vector<char> bytes = texels_of(is, seeded, level, size);
    const size_t row_bytes = size.width * channels * bits / 8;
    cudaMemcpy3DParms copy{.srcPtr = {bytes.data(), row_bytes, size.width, size.height},
                           .extent = size,
                           .kind = cudaMemcpyHostToDevice};
    if (resource.resType == cudaResourceTypeArray) {
      cudaMalloc3DArray(&copy.dstArray, &format, whole, flags);
      resource.res.array = {copy.dstArray};
    } else if (resource.resType == cudaResourceTypeMipmappedArray) {
      cudaGetMipmappedArrayLevel(&copy.dstArray, resource.res.mipmap.mipmap, level);
    } else {
      copy.extent.width = row_bytes;
      cudaMalloc3D(&copy.dstPtr, copy.extent);
      resource.res.pitch2D = {copy.dstPtr.ptr, format, size.width, size.height, copy.dstPtr.pitch};
      if (resource.resType == cudaResourceTypeLinear)
        resource.res.linear = {copy.dstPtr.ptr, format, row_bytes};
    }
    cudaMemcpy3D(&copy);
  }
  return resource;
}

int main(int, char** argv) {
  constexpr int max_fetches = 1024;
  Point* points = nullptr;
  float4* results = nullptr;
  cudaMalloc(&points, max_fetches * sizeof *points);
  cudaMalloc(&results, max_fetches * sizeof *results);
  std::ifstream cases(argv[1]);
  for (std::string line; std::getline(cases, line);) {
    line = line.substr(0, line.find(" -> "));
    const Case is(line);
    Seeded seeded(is("seed") * 7919);
    const cudaResourceDesc resource = resource_of(is, seeded);
    const cudaTextureDesc description = description_of(is);
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &resource, &description, nullptr);

    const int count = is("count"), longest = std::max({is("width"), is("height"), is("depth")});
    std::vector<Point> wanted;
    for (int i = 0; i < count; ++i)
      wanted.push_back(seeded.point(is.text("points"), i, longest, description.normalizedCoords));
    cudaMemcpy(points, wanted.data(), count * sizeof *points, cudaMemcpyHostToDevice);
    kernels.at(is.text("fetch"))<<<1, count>>>(texture, points, results);
    std::vector<std::uint32_t> words(4 * count);
    cudaMemcpy(words.data(), results, count * sizeof *results, cudaMemcpyDeviceToHost);
    if (cudaGetLastError() != cudaSuccess) return 1;
    std::uint32_t hash = 0;
    for (const std::uint32_t word : words) hash = std::rotl(hash ^ word, 13) * 2654435761U;
    std::printf("%s -> %08x\n", line.c_str(), hash);
  }
}
