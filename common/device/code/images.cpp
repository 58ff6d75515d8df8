#include "device/code/images.hpp"

#include "binary/container.hpp"
#include "device/base/failure.hpp"
#include "device/host/page_protection.hpp"
#include "device/host/pageable.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace course::device {
namespace {

bool is_readable(const void* pointer) {
  char byte = 0;
  return read_if_readable(reinterpret_cast<std::uintptr_t>(pointer), &byte, 1);
}

}  // namespace

std::string image_in_memory(const void* start) {
  require(is_readable(start), "The pointer to the image is null, or leads nowhere.");
  const auto* text = static_cast<const char*>(start);
  // What nvcc embeds in a program is a wrapper that points to the fatbin.
  constexpr std::uint32_t magic = binary::Wrapper::expected_magic;
  if (std::strncmp(text, reinterpret_cast<const char*>(&magic), sizeof magic) == 0) {
    return image_in_memory(static_cast<const binary::Wrapper*>(start)->container);
  }
  try {
    return image_in_memory(start, binary::image_at(text).size());
  } catch (const binary::Error& error) {
    fail(Error::invalid_kernel_image, support::capitalized(error.what()) + ".");
  }
}

std::string image_in_memory(const void* start, std::size_t bytes) {
  const auto* const text = static_cast<const char*>(start);
  for (std::size_t checked = 0; checked < bytes;) {
    checked += std::min(page_bytes(), bytes - checked);
    require(is_readable(text) && is_readable(text + checked - 1),
            "The image's size goes past the end of the memory that holds it.",
            Error::invalid_kernel_image);
  }
  return {text, bytes};
}

std::string image_in_file(const char* path) {
  require(is_readable(path), "The pointer to the path is null, or leads nowhere.");
  try {
    return support::read_file(path);
  } catch (const std::runtime_error& error) {
    const std::string_view text = path;
    if (support::contains(text, "\n") || support::printable(text) != text) {
      fail(Error::file_not_found, "That looks like an image, and this call takes a file's path.",
           "For an image in memory, use cuModuleLoadData or cuLibraryLoadData.");
    }
    fail(Error::file_not_found, support::capitalized(error.what()));
  }
}

binary::Binary parse_image(std::string bytes) {
  const bool is_text = !support::contains(bytes, std::string_view("\0", 1));
  const bool has_version = is_text && support::contains(bytes, ".version ");
  const char* const cure =
      !is_text || has_version ? ""
      : support::contains(bytes, "__global__")
          ? "It looks like CUDA C++. Compile it first, with NVRTC or with nvcc -ptx."
          : "Give the code itself. A path goes to the call that loads a file.";
  try {
    return binary::parse_binary(std::move(bytes));
  } catch (const binary::Error& error) {
    fail(has_version ? Error::invalid_ptx : Error::invalid_kernel_image,
         has_version ? "The PTX does not start with a valid .version and .target."
                     : support::capitalized(error.what()) + ".",
         cure);
  }
}

bool allows_fusing(std::string_view ptxas_options) {
  return !support::contains(ptxas_options, "fmad false") &&
         !support::contains(ptxas_options, "fmad=false");
}

}  // namespace course::device
