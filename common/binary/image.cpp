#include "binary/cubin.hpp"
#include "binary/fatbin.hpp"
#include "ptx/error.hpp"
#include "ptx/summary.hpp"
#include "support/scan.hpp"

#include <fmt/format.h>
#include <lz4.h>
#include <zstd.h>

#include <set>

namespace course::binary {
namespace {

constexpr std::size_t largest_image = std::size_t{1} << 30U;
/// zstd's best is a block of 128 KiB in 4 bytes.
constexpr std::size_t best_lz4_ratio = 255, best_zstd_ratio = 32768;

/// Keeps a damaged size from costing a huge allocation.
bool size_is_believable(const Image& image) {
  if (image.size > largest_image || image.stored.size() > largest_image) return false;
  if (image.compression == Compression::lz4)
    return image.size <= image.stored.size() * best_lz4_ratio;
  const auto in_frame = ZSTD_getFrameContentSize(image.stored.data(), image.stored.size());
  return image.size <= image.stored.size() * best_zstd_ratio &&
         (in_frame == ZSTD_CONTENTSIZE_UNKNOWN || in_frame == image.size);
}

/// Whether the image fills `bytes` exactly.
bool decompress(const Image& image, std::string& bytes) {
  const std::string_view stored = image.stored;
  if (image.compression == Compression::zstd) {
    return ZSTD_decompress(bytes.data(), bytes.size(), stored.data(), stored.size()) ==
           bytes.size();
  }
  return LZ4_decompress_safe(stored.data(), bytes.data(), static_cast<int>(stored.size()),
                             static_cast<int>(bytes.size())) == std::ssize(bytes);
}

std::string unpack(const Image& image) {
  if (image.compression == Compression::none) return std::string(image.stored);
  if (!size_is_believable(image)) {
    throw Error(fmt::format("it is damaged: the {} image claims to unpack to {} bytes",
                            image.name(), image.size));
  }
  std::string bytes(image.size, '\0');
  if (decompress(image, bytes)) return bytes;
  throw Error(fmt::format("it is damaged: the {} image does not decompress", image.name()));
}

}  // namespace

std::string_view to_string(ImageKind kind) {
  if (kind == ImageKind::cubin) return "cubin";
  return kind == ImageKind::ptx ? "PTX" : "LTO IR";
}

std::string_view to_string(Compression compression) {
  if (compression == Compression::none) return "none";
  return compression == Compression::lz4 ? "lz4" : "zstd";
}

std::string Image::name() const {
  if (kind == ImageKind::cubin) return architecture.sm_name();
  if (kind == ImageKind::ptx) return architecture.compute_name();
  return fmt::format("lto_{}", support::after(architecture.sm_name(), "_"));
}

std::string Image::contents() const {
  std::string bytes = unpack(*this);
  if (kind == ImageKind::ptx) bytes.erase(bytes.find_last_not_of('\0') + 1);
  return bytes;
}

std::vector<std::string> Image::kernels() const {
  std::set<std::string> symbols;
  if (kind == ImageKind::cubin) {
    for (const auto& kernel : parse_cubin(contents()).kernels) symbols.insert(kernel.symbol);
  } else if (kind == ImageKind::ptx) {
    const std::string text = contents();
    try {
      for (const std::string_view symbol : ptx::defined_kernels(text)) symbols.emplace(symbol);
    } catch (const ptx::ParseError& error) {
      throw Error(fmt::format("it is damaged: in the {} image, {}", name(), error.what()));
    }
  }
  return {symbols.begin(), symbols.end()};
}

}  // namespace course::binary
