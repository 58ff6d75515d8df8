#include "estimate/rates.hpp"

#include <algorithm>
#include <array>

namespace course::estimate {
namespace {

/// What NVIDIA's white papers and its programming guide give for a compute capability.
struct Published {
  int architecture;
  double fp32_lanes, integer_lanes, special_lanes;
  double tensor_flops, mma_flops;
  double l1_kibibytes;
  /// The bytes that L2 moves in a cycle, as a share of an H200's.
  double l2_width;
};

// clang-format off
constexpr std::array published{
    Published{61,  128, 128, 32, 256,  256,  144, 0.12},
    Published{70,  64,  64,  16, 1024, 1024, 128, 0.4},
    Published{75,  64,  64,  16, 1024, 1024, 96,  0.2},
    Published{80,  64,  64,  16, 2048, 2048, 192, 0.85},
    Published{86,  128, 64,  16, 512,  512,  128, 0.3},
    Published{89,  128, 64,  16, 512,  512,  128, 0.5},
    Published{100, 128, 64,  16, 8192, 2200, 256, 1.5},
    Published{120, 128, 64,  16, 512,  512,  128, 0.7},
};
// clang-format on

constexpr double h200_hertz = 1.98e9, h200_l2_bytes = 60 << 20;

void scale_l2(Rates& rates, double width) {
  const double slower = h200_hertz / rates.hertz();
  rates.atomic_group_seconds *= slower;
  rates.float_atomic_seconds *= slower;
  for (double* seconds :
       {&rates.l2_read_seconds, &rates.l2_sector_read_seconds, &rates.l2_write_seconds,
        &rates.l2_sector_write_seconds, &rates.atomic_seconds})
    *seconds *= slower / width;
}

}  // namespace

Rates Rates::of(const binary::Gpu& gpu) {
  Rates rates{.gpu = &gpu};
  if (gpu.architecture.number == 90) {
    // An H100 is the same chip as an H200, with fewer slices of L2 in use and other memory.
    rates.is_measured = true;
    scale_l2(rates, gpu.l2_cache_bytes / h200_l2_bytes);
    return rates;
  }
  const auto* const found =
      std::ranges::find(published, gpu.architecture.number, &Published::architecture);
  const Published& figures = found != published.end() ? *found : published.back();
  rates.fp32_lanes = figures.fp32_lanes;
  rates.integer_lanes = figures.integer_lanes;
  rates.special_lanes = figures.special_lanes;
  rates.tensor_flops = rates.wgmma_flops = figures.tensor_flops;
  rates.mma_flops = figures.mma_flops;
  rates.l1_bytes = figures.l1_kibibytes * 1024;
  rates.port_read_bytes = 64;
  scale_l2(rates, figures.l2_width);
  // Only the largest chips have two halves of L2, which keep copies of each other's lines.
  if (gpu.architecture.number != 80 && gpu.architecture.number != 100) {
    rates.l2_keeps_all = 0.85;
    rates.l2_keeps_none = 1.15;
    rates.dram_efficiency = 0.92;
  }
  return rates;
}

}  // namespace course::estimate
