#include "cli/run/python_packages.hpp"

#include <algorithm>
#include <array>

#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

struct OtherName {
  std::string_view name, package;
};

// "pytorch" alone would be the CUDA build on a machine with a driver.
constexpr auto package_aliases = std::to_array<OtherName>({{"torch", "pytorch-cpu"},
                                                           {"pytorch", "pytorch-cpu"},
                                                           {"cuda-python", "cuda-bindings"},
                                                           {"cuda.bindings", "cuda-bindings"},
                                                           {"cuda_bindings", "cuda-bindings"}});

constexpr auto module_packages = std::to_array<OtherName>({{"torch", "pytorch"},
                                                           {"cuda.core", "cuda-core"},
                                                           {"cuda", "cuda-bindings"},
                                                           {"PIL", "pillow"},
                                                           {"cv2", "opencv"},
                                                           {"sklearn", "scikit-learn"},
                                                           {"skimage", "scikit-image"},
                                                           {"yaml", "pyyaml"}});

struct UnsimulatedPackage {
  std::string_view names;  // Of its modules and packages, with spaces between
  std::string_view what;
  std::string_view advice;
};

constexpr std::string_view write_the_kernel =
    "Keep the data in NumPy arrays, and launch your kernel from a shared library through ctypes, "
    "or with cuda.bindings (--with cuda-bindings). See docs/python.md.";

constexpr auto unsimulated_packages = std::to_array<UnsimulatedPackage>({
    {"torch.cuda pytorch-gpu pytorch-cuda", "PyTorch's CUDA tensors and kernels",
     "Keep the tensors on the CPU (--with pytorch), as the reference, and launch your kernel from "
     "a shared library through ctypes, or with cuda.bindings. See docs/python.md."},
    {"cupy cupyx cupy-core cupy-cuda11x cupy-cuda12x cupy-cuda13x",
     "CuPy, which has a CUDA runtime of its own built in", write_the_kernel},
    {"triton", "Triton, whose kernels take PyTorch's CUDA tensors", write_the_kernel},
    {"numba.cuda numba-cuda numba_cuda", "Numba's CUDA target", write_the_kernel},
    {"pycuda", "PyCUDA", write_the_kernel},
    {"tensorflow-gpu", "TensorFlow's GPU kernels", write_the_kernel},
    {"cudf cuml cugraph rmm", "the RAPIDS libraries", write_the_kernel},
    {"tensorrt", "TensorRT", write_the_kernel},
});

std::string_view without_version(std::string_view request) {
  return support::before_any(request, "=<>!~");
}

// Whether `name` is that module, or one inside it.
bool is_within(std::string_view name, std::string_view module) {
  return name.starts_with(module) && (name.size() == module.size() || name[module.size()] == '.');
}

}  // namespace

std::string conda_package(std::string_view request) {
  const std::string name = support::lowercase(without_version(request));
  const auto* const alias = std::ranges::find(package_aliases, name, &OtherName::name);
  std::string package = alias != package_aliases.end() ? std::string(alias->package) : name;
  return package.append(request.substr(name.size()));
}

std::string package_of_module(std::string_view module) {
  for (const auto& [name, package] : module_packages) {
    if (is_within(module, name)) return std::string(package);
  }
  return std::string(support::before_any(module, "."));
}

std::optional<Unsimulated> unsimulated_package(std::string_view name) {
  for (const auto& [names, what, advice] : unsimulated_packages) {
    for (const std::string_view known : support::split_views(names, ' ')) {
      if (is_within(without_version(name), known)) {
        return Unsimulated{std::string(what), std::string(advice)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace course::cli
