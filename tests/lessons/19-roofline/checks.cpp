#include <algorithm>

#include "figures.hpp"

using namespace course::grading;

namespace {

constexpr double bytes_per_microsecond = 936e3;
constexpr double flops_per_microsecond = 35.6e6;
constexpr double sample_count = 1 << 21;

double least_microseconds(double bytes, double flops) {
  return std::max(bytes / bytes_per_microsecond, flops / flops_per_microsecond);
}

void require_prediction(std::string_view key, double expected, std::string_view advice) {
  require_figure("predictions.txt", key, expected, 0.1, advice);
}

}  // namespace

TEST_CASE_METHOD(Check, "the least times are worked out", "[predictions][step:1]") {
  constexpr std::string_view count_bytes =
      "Count each input once and each output once, at 4 bytes for a float.";
  constexpr std::string_view count_flops =
      "Divide the FLOPs of one sample by its bytes. A multiply-add is two FLOPs.";
  constexpr std::string_view take_longer =
      "Divide the least bytes by 936 GB/s, and the FLOPs by 35.6 TFLOP/s. Take the longer time.";
  require_prediction("mix_megabytes", 36 * sample_count / 1e6, count_bytes);
  require_prediction("mix_flops_per_byte", 16.0 / 36, count_flops);
  require_prediction("mix_microseconds", least_microseconds(36 * sample_count, 16 * sample_count),
                     take_longer);
  require_prediction("curve_microseconds", least_microseconds(8 * sample_count, 14 * sample_count),
                     take_longer);
  const double elements = (1 << 15) * 256;
  require_prediction("sums_microseconds", least_microseconds(4 * elements, elements), take_longer);
  require_prediction("long_curve_flops_per_byte", 800.0 / 8, count_flops);
  require_prediction("long_curve_microseconds",
                     least_microseconds(8 * sample_count, 800 * sample_count), take_longer);
}
