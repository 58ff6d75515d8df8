#include "cli/source/build_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "binary/architecture.hpp"
#include "binary/names.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

/// Advice for an error whose line has both `sign` and `second_sign`. Each `{0}` in it stands for
/// the name that the line gives next after `sign`.
struct Advice {
  std::string_view sign;
  std::string_view second_sign;
  std::string_view words;
};

constexpr std::string_view not_a_cuda_file =
    "This file went to the C++ compiler, which knows no CUDA. nvcc goes by the file's name: keep "
    "kernels, and launches with <<<>>>, in a file whose name ends in .cu.";
constexpr std::string_view defined_twice =
    "`{0}` is defined in two files, often because both include a header that defines it. Keep only "
    "its declaration in the header, or make the definition `inline`.";
constexpr std::string_view array_size_not_constant =
    "The size of an array must be known when compiling. Make it `constexpr` or a template "
    "parameter. For shared memory, you can also declare `extern __shared__ float name[];` and "
    "give "
    "its bytes as the third value in <<<>>>.";
constexpr std::string_view warp_call_without_mask =
    "The shuffles and votes that take no mask are gone since Volta. Call the one whose name ends "
    "in "
    "_sync, with the lanes that take part as its first argument, as in "
    "`__shfl_down_sync(0xffffffff, value, 1)`.";
constexpr std::string_view wait_in_kernel =
    "Since CUDA 12, a kernel cannot wait for the kernels that it launches. Move the code that "
    "needs "
    "their results to a kernel of its own, and launch that into cudaStreamTailLaunch.";

constexpr std::string_view needs_hopper =
    "This code needs compute capability 9.0, and is being compiled for an older GPU. Give "
    "`scripts/course run` the option `--device sim:sm_90` and no -arch, and it builds for an H100 "
    "and simulates one. Code that must also build for older GPUs goes under `#if __CUDA_ARCH__ >= "
    "900`.";
constexpr std::string_view needs_sm_90a =
    "This instruction exists only in sm_90a. Give `scripts/course run` the option `--device "
    "sim:sm_90` and no -arch, and it builds for that. nvcc itself needs `-gencode "
    "arch=compute_90a,code=sm_90a`, since -arch=sm_90a also compiles for compute_90. Code that "
    "must also build for other GPUs goes under `#ifdef __CUDA_ARCH_FEAT_SM90_ALL`.";

// The first row that fits a line is taken, so the more particular rows come first.
constexpr auto advice_table = std::to_array<Advice>({
    // Hopper
    {"'wgmma.", "not supported on .target", needs_sm_90a},
    {"'setmaxnreg", "not supported on .target", needs_sm_90a},
    {"'tensormap.replace", "not supported on .target", needs_sm_90a},
    {"_is_not_supported_before_SM_90a", "", needs_sm_90a},
    {"_is_only_supported_on_SM_90a", "", needs_sm_90a},
    {"_is_not_supported_before_SM_90", "", needs_hopper},
    {"requires .target sm_90 or higher", "", needs_hopper},
    {"__cluster_dims__ is not supported", "", needs_hopper},
    {"\"cooperative_groups\" has no member", "cluster", needs_hopper},
    {"identifier \"__cluster", "is undefined", needs_hopper},
    {"identifier \"this_cluster\" is undefined", "", needs_hopper},
    {"\"cuda::device::experimental\" has no member", "", needs_hopper},
    {"\"cuda::device\" has no member", "_tx\"", needs_hopper},

    // Linking
    {"Unresolved extern function ", "",
     "Device code calls `{0}`, and this file does not define it. nvcc finishes the device code of "
     "each file on its own, so it cannot call a function in another file. Build with -rdc=true, "
     "which links the files' device code, or move the definition into a header as `inline "
     "__device__`."},
    {"Undefined reference to ", "",
     "Device code uses `{0}`, and none of the files defines it. Build the file that does along "
     "with "
     "the others. The definition must be `__device__`, and have exactly the parameter types of the "
     "declaration."},
    {"undefined reference to `main'", "",
     "None of the files has a `main`. Add one, or build the file that has it along with this one."},
    {"undefined reference to `__cudaRegisterLinkedBinary", "",
     "An object was compiled with -rdc=true, and its device code was never linked. Give -rdc=true "
     "to the last nvcc command too."},
    {"undefined reference to `omp_", "", "OpenMP needs the flag -Xcompiler=-fopenmp."},
    {"undefined reference to ", ">(",
     "`{0}` is used, and no file instantiates it. A template's definition must be visible where it "
     "is used, so move it into a header."},
    {"undefined reference to ", "",
     "`{0}` is used, and none of the files defines it. Build the file that does along with the "
     "others. A definition must have exactly the name and parameter types of its declaration, and "
     "must not be `static`."},
    {"Multiple definition of ", "", defined_twice},
    {"multiple definition of ", "", defined_twice},

    // Inline PTX
    {"asm operand type size(8)", "constraint 'r'",
     R"(The constraint "r" is a 32-bit register, and this operand has 64 bits, as every pointer )"
     R"(does. Use "l" for it, or "d" for a double. For an address in shared memory, keep "r" and )"
     "pass `static_cast<unsigned>(__cvta_generic_to_shared(pointer))`."},
    {"asm operand type size(", "",
     R"(The constraint must fit the operand's type: "h" for an integer of 16 bits, "r" for one of )"
     R"(32, "l" for one of 64 or a pointer, "f" for a float and "d" for a double. Convert a `char` )"
     "or a `bool` to `int` first."},
    {"requires .target ", "",
     "This instruction first came with {0}, and the code is being compiled for an older "
     "architecture. Compile for {0} or later, or put the instruction under `#if __CUDA_ARCH__ >= "
     "...`, with other code for older GPUs."},

    // Host and device code
    {"calling a __host__ function(\"cudaDeviceSynchronize\")", "", wait_in_kernel},
    {"\"cudaDeviceSynchronize\" is undefined in device code", "", wait_in_kernel},
    {"calling a constexpr __host__ function", "",
     "`{0}` is a host function, as all of `std::` is. Call CUDA's own function of that name, the "
     "one in `cuda::std::`, or build with --expt-relaxed-constexpr."},
    {"calling a __host__ function", "",
     "`{0}` is compiled only for the CPU, so a kernel cannot call it. If it is yours, declare it "
     "`__device__`, or `__host__ __device__` to call it from both sides. Most of `std::`, such as "
     "`vector` and `cout`, does not exist on the GPU."},
    {"calling a __device__ function", "",
     "`{0}` is compiled only for the GPU, so host code cannot call it. Call it from a kernel, or "
     "declare it `__host__ __device__`."},
    {"identifier ", "is undefined in device code",
     "`{0}` exists only on the host. Pass a value to the kernel as an argument, or declare it "
     "`__device__` or `__constant__`."},
    {"identifier \"__CUDA_ARCH__\" is undefined", "",
     "nvcc compiles a file once more for the host, and `__CUDA_ARCH__` is not defined then. Put "
     "the "
     "code that uses it between `#ifdef __CUDA_ARCH__` and `#endif`."},
    {"a __global__ function call must be configured", "",
     "A kernel is launched, and not called: write `kernel<<<blocks, threads>>>(arguments)`."},
    {"a __global__ function must have a void return type", "",
     "A kernel returns nothing. Let it store its result through a pointer to device memory, and "
     "copy that back."},
    {"annotation on lambda requires", "",
     "Host code may define a `__device__` lambda only with the flag --extended-lambda."},
    {"requires separate compilation mode", "",
     "A kernel that launches another needs the flag -rdc=true."},
    {"no instance of overloaded function \"atomic", "",
     "An atomic function takes the address of the value, as in `atomicAdd(&total, 1)`, and exists "
     "only for some types: `int`, `unsigned` and `unsigned long long`, and for `atomicAdd` also "
     "`float` and `double`. `cuda::atomic_ref` in <cuda/atomic> serves the others."},
    {"'__global__' does not name a type", "", not_a_cuda_file},
    {"'__device__' does not name a type", "", not_a_cuda_file},
    {"'threadIdx' was not declared", "", not_a_cuda_file},
    {"'blockIdx' was not declared", "", not_a_cuda_file},
    {"expected primary-expression before '<' token", ".cpp:", not_a_cuda_file},

    // Sizes
    {"uses too much shared data", "",
     "A kernel's `__shared__` arrays may take 48 KiB together. Make them smaller, or declare one "
     "`extern __shared__` array, give its size in the launch, and raise the kernel's "
     "cudaFuncAttributeMaxDynamicSharedMemorySize."},
    {"uses too much global constant data", "",
     "A file's `__constant__` variables may take 64 KiB together. Keep larger tables in global "
     "memory."},
    {"cannot be used as a constant", "note #", array_size_not_constant},
    {"a variable length array cannot have static storage", "", array_size_not_constant},

    // Programs written for older toolkits, or beside NVIDIA's samples
    {"identifier \"__shfl", "is undefined", warp_call_without_mask},
    {"identifier \"__ballot\"", "is undefined", warp_call_without_mask},
    {"identifier \"__any\"", "is undefined", warp_call_without_mask},
    {"identifier \"__all\"", "is undefined", warp_call_without_mask},
    {"identifier \"cudaThread", "is undefined",
     "CUDA 13 removed the cudaThread functions. Use cudaDeviceSynchronize for "
     "cudaThreadSynchronize, and cudaDeviceReset for cudaThreadExit."},
    {"class \"cudaDeviceProp\" has no member ", "",
     "If the spelling is right, `{0}` is one of the members that CUDA 13 removed. Ask "
     "cudaDeviceGetAttribute for it, as with cudaDevAttrClockRate for `clockRate`."},
    {"texture is not a template", "",
     "CUDA 12 removed texture references. Create a texture object with cudaCreateTextureObject, "
     "and "
     "pass it to the kernel."},
    {"fatal error: helper_", "No such file",
     "That header belongs to NVIDIA's samples, and not to the toolkit. Name their folder Common "
     "with the flag -I."},
});

/// The name that a text starts with, without the quotes and brackets around it.
std::string_view leading_name(std::string_view text) {
  const std::size_t start = std::min(text.find_first_not_of("(\"'`"), text.size());
  return support::before_any(text.substr(start), start == 0 ? " " : "\"'");
}

std::string advice_on_architecture(std::string_view name) {
  constexpr int oldest_in_cuda_13 = 75;
  constexpr int oldest_in_cuda_12 = 50;
  const auto architecture = binary::parse_architecture(name);
  if (!architecture || architecture->number >= oldest_in_cuda_13) {
    return fmt::format(
        "This nvcc does not know {}: it is misspelt, or newer than the toolkit. "
        "`scripts/course exec nvcc --list-gpu-code` lists those that it knows.",
        name);
  }
  const bool is_in_cuda_12 = architecture->number >= oldest_in_cuda_12;
  return fmt::format(
      "CUDA {} dropped {}, and CUDA 13 starts at sm_75. Name sm_75 or a later architecture.{}",
      is_in_cuda_12 ? "13" : "12 had already", name,
      is_in_cuda_12 ? " To compile for such a GPU, use CUDA 12.9: see docs/setup.md." : "");
}

}  // namespace

std::string with_readable_names(std::string_view output) {
  std::string readable;
  // The tools put a symbol in quotes, and some leave it mangled.
  for (std::size_t start = 0; (start = output.find("_Z", 1)) != std::string_view::npos;) {
    const bool is_quoted = output[start - 1] == '\'' || output[start - 1] == '`';
    const std::string_view symbol = support::before_any(output.substr(start), "' \n");
    readable += output.substr(0, start);
    readable += is_quoted ? binary::demangle(symbol) : std::string(symbol);
    output.remove_prefix(start + symbol.size());
  }
  return readable.append(output);
}

std::string advice_on_error(std::string_view line) {
  if (line.starts_with(' ') || support::contains(line, "warning")) return {};
  const std::string readable = with_readable_names(line);
  if (const auto name = support::after(readable, "Unsupported gpu architecture "); !name.empty()) {
    return advice_on_architecture(leading_name(name));
  }
  for (const auto& [sign, second_sign, words] : advice_table) {
    if (!support::contains(readable, sign) || !support::contains(readable, second_sign)) continue;
    return fmt::format(fmt::runtime(words), leading_name(support::after(readable, sign)));
  }
  return {};
}

std::string advice_on_build(std::string_view output) {
  constexpr std::size_t most = 3;
  std::vector<std::string> paragraphs;
  for (const std::string_view line : support::split_views(output, '\n')) {
    std::string advice = advice_on_error(line);
    if (advice.empty() || std::ranges::count(paragraphs, advice) > 0) continue;
    paragraphs.push_back(std::move(advice));
    if (paragraphs.size() == most) break;
  }
  if (paragraphs.empty()) return {};
  return "\n" + support::wrap(support::printable(support::join(paragraphs, "\n\n"))) + "\n";
}

}  // namespace course::cli
