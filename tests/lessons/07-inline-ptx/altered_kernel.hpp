/// @file
/// Runs a kernel of kernels.cu with a change to its PTX. That shows what no output does: which
/// address it prefetches, what becomes of a large clock value, and where a carry comes from.
#pragma once

#include <cuda_runtime_api.h>

#include "grading/grading.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace inline_ptx {

using namespace course;
using namespace course::grading;

class AlteredKernel {
 public:
  /// Starts as the kernel in an image such as "compute_75".
  AlteredKernel(std::string_view kernel, std::string_view image)
      : symbol_(listing_of(kernel, image).symbol) {
    const auto images = exercise_binary().images_with(kernel);
    ptx_ = std::ranges::find(images, image, &binary::Image::name)->contents();
  }

  void replace(std::string_view text, std::string_view with) {
    ptx_ = support::replace_all(ptx_, text, with);
  }

  /// Makes each prefetch lower `*distance`, which is on the device, to its address XOR `wanted`. So
  /// a result under 128 means that some prefetch was for the same 128-byte line.
  void record_prefetches(const void* wanted, unsigned long long* distance) {
    std::size_t at = ptx_.find('{', ptx_.find(".entry " + symbol_)) + 1;
    ptx_.insert(at, fmt::format("\n.reg .b64 %hinted, %distance, %record;\n"
                                "mov.b64 %hinted, 0;\nmov.b64 %record, {};\n",
                                fmt::ptr(distance)));
    while ((at = ptx_.find("prefetch.", at)) != std::string::npos) {
      const std::size_t open = ptx_.find('[', at);
      const std::size_t close = ptx_.find(']', open);
      if (close == std::string::npos) break;  // Part of a file's name, after the kernels
      const auto terms = support::split(ptx_.substr(open + 1, close - open - 1) + "+0", '+');
      ptx_.replace(at, close + 1 - at,
                   fmt::format("add.s64 %hinted, {}, {};\nxor.b64 %distance, %hinted, {};\n"
                               "red.global.min.u64 [%record], %distance",
                               terms[0], terms[1], wanted));
    }
  }

  template <typename... Arguments>
  void run_one_thread(Arguments... arguments) const {
    cudaLibrary_t library = nullptr;
    cudaKernel_t kernel = nullptr;
    void* addresses[] = {&arguments...};
    REQUIRE(cudaLibraryLoadData(&library, ptx_.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0) ==
            cudaSuccess);
    REQUIRE(cudaLibraryGetKernel(&kernel, library, symbol_.c_str()) == cudaSuccess);
    REQUIRE(cudaLaunchKernel(kernel, dim3(1), dim3(1), addresses, 0, nullptr) == cudaSuccess);
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    REQUIRE(cudaLibraryUnload(library) == cudaSuccess);
  }

 private:
  std::string symbol_;
  std::string ptx_;
};

}  // namespace inline_ptx
