#include "binary/gpus.hpp"

#include <cctype>
#include <string>

namespace course::binary {
namespace {

constexpr std::size_t kib = 1024;
constexpr std::size_t gib = kib * kib * kib;

// Each row is the members of Gpu in order:
//   architecture, name, full name, generation, year,
//   SMs, memory, L2, bus bits, memory kHz, SM kHz,
//   threads/SM, blocks/SM, shared/SM, shared/block with opt-in, reserved/block, float:double
// clang-format off
constexpr std::array gpu_table{
    Gpu{{61}, "GTX 1080", "NVIDIA GeForce GTX 1080", "Pascal", 2016,
        20, 8 * gib, 2048 * kib, 256, 5'005'000, 1'733'500,
        2048, 32, 96 * kib, 48 * kib, 0, 32},
    Gpu{{70}, "V100", "Tesla V100-SXM2-16GB", "Volta", 2017,
        80, 16 * gib, 6144 * kib, 4096, 877'000, 1'530'000,
        2048, 32, 96 * kib, 96 * kib, 0, 2},
    Gpu{{75}, "T4", "Tesla T4", "Turing", 2018,
        40, 16 * gib, 4096 * kib, 256, 5'001'000, 1'590'000,
        1024, 16, 64 * kib, 64 * kib, 0, 32},
    Gpu{{80}, "A100", "NVIDIA A100-SXM4-40GB", "Ampere", 2020,
        108, 40 * gib, 40960 * kib, 5120, 1'215'000, 1'410'000,
        2048, 32, 164 * kib, 163 * kib, kib, 2},
    Gpu{{86}, "RTX 3090", "NVIDIA GeForce RTX 3090", "Ampere", 2020,
        82, 24 * gib, 6144 * kib, 384, 9'751'000, 1'695'000,
        1536, 16, 100 * kib, 99 * kib, kib, 64},
    Gpu{{89}, "RTX 4090", "NVIDIA GeForce RTX 4090", "Ada", 2022,
        128, 24 * gib, 73728 * kib, 384, 10'501'000, 2'520'000,
        1536, 24, 100 * kib, 99 * kib, kib, 64},
    Gpu{{90}, "H100", "NVIDIA H100 80GB HBM3", "Hopper", 2022,
        132, 80 * gib, 51200 * kib, 5120, 2'619'000, 1'980'000,
        2048, 32, 228 * kib, 227 * kib, kib, 2},
    Gpu{{100}, "B200", "NVIDIA B200", "Blackwell", 2024,
        148, 180 * gib, 129536 * kib, 7680, 3'996'000, 1'965'000,
        2048, 32, 228 * kib, 227 * kib, kib, 2},
    Gpu{{120}, "RTX 5090", "NVIDIA GeForce RTX 5090", "Blackwell", 2025,
        170, 32 * gib, 98304 * kib, 512, 14'001'000, 2'407'000,
        1536, 24, 100 * kib, 99 * kib, kib, 64},
    Gpu{{130}, "future GPU", "Future GPU", "not yet made", 0,
        192, 48 * gib, 131072 * kib, 512, 16'000'000, 2'500'000,
        1536, 24, 100 * kib, 99 * kib, kib, 64},
};

// An H100's chip with other memory. The table has one GPU for each compute capability, so this one
// is found only by its name.
constexpr Gpu h200{{90}, "H200", "NVIDIA H200", "Hopper", 2024,
                   132, 140 * gib, 61440 * kib, 6016, 3'201'000, 1'980'000,
                   2048, 32, 228 * kib, 227 * kib, kib, 2};
// clang-format on

std::string lower_without_spaces(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c != ' ') result += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return result;
}

}  // namespace

std::span<const Gpu> gpus() { return gpu_table; }

const Gpu& default_gpu() { return *find_gpu("sm_86"); }

const Gpu* find_gpu(std::string_view name) {
  const std::string wanted = lower_without_spaces(name);
  for (const Gpu& gpu : gpu_table) {
    if (wanted == gpu.architecture.sm_name() || wanted == std::to_string(gpu.architecture.number) ||
        wanted == gpu.architecture.capability() || wanted == lower_without_spaces(gpu.name) ||
        (gpu.is_future() && wanted == "future")) {
      return &gpu;
    }
  }
  return wanted == lower_without_spaces(h200.name) ? &h200 : nullptr;
}

std::string gpu_choices() {
  std::string choices;
  for (const Gpu& gpu : gpu_table) {
    choices +=
        gpu.is_future() ? std::string(h200.name) + ", future" : gpu.architecture.sm_name() + ", ";
  }
  return choices;
}

}  // namespace course::binary
