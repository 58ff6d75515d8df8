// Holds the estimate to the times of an H100 and an H200 for kernels that it was never tuned to. It
// also prints the table and draws the plot of docs/estimate.md.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include "timed_program.hpp"

namespace course::test {
namespace {

struct Point {
  std::string name;
  double measured = 0, estimated = 0;  // In microseconds
  estimate::Limiter limiter{};

  [[nodiscard]] double error() const { return std::abs(estimated / measured - 1); }
};

void add_points(const std::string& name, const std::string& gpu, std::vector<Point>& points) {
  const TimedProgram program(name);
  for (const auto& [each, measured] : recorded_times(name, gpu)) {
    const estimate::Estimate estimated = program.estimate_of(each, gpu);
    points.push_back({each, measured, estimated.seconds * 1e6, estimated.limiter});
  }
}

/// Of the pairs that differ by 1.5 times on the GPU, the share that the estimate puts in order.
double share_in_order(const std::vector<Point>& points) {
  double pairs = 0, in_order = 0;
  for (const Point& slow : points) {
    for (const Point& fast : points) {
      if (slow.measured < 1.5 * fast.measured) continue;
      ++pairs;
      if (slow.estimated > fast.estimated) ++in_order;
    }
  }
  return in_order / pairs;
}

/// Both axes are logarithmic, from 2 to 3,000 microseconds. The last five points are named.
std::string plot(const std::vector<Point>& points) {
  constexpr double least = 2, most = 3000;
  const auto along = [](double time) {
    return 420 * std::log(time / least) / std::log(most / least);
  };
  const auto x = [&](double time) { return std::lround(64 + along(time)); };
  const auto y = [&](double time) { return std::lround(432 - along(time)); };
  std::string svg =
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 500 480" width="500" height="480" font-family="sans-serif" font-size="13">
  <title>Estimated against measured time</title>
  <rect width="500" height="480" fill="white"/>
  <text x="274" y="472" text-anchor="middle">Measured on an H200, in microseconds</text>
  <text transform="translate(16 222) rotate(-90)" text-anchor="middle">Estimated, in microseconds</text>
)svg";
  for (const int tick : {3, 10, 30, 100, 300, 1000}) {
    svg += fmt::format(R"(  <path d="M{0} 12V432M64 {1}H484" stroke="#ddd"/>
  <text x="{0}" y="450" text-anchor="middle">{2}</text>
  <text x="58" y="{1}" dy="4" text-anchor="end">{2}</text>
)",
                       x(tick), y(tick), tick);
  }
  svg += fmt::format(R"(  <path d="M64 432V{}L{} 12H484V{}L{} 432Z" fill="#2a78d6" opacity="0.15"/>
  <path d="M64 432L484 12" stroke="#555"/>
)",
                     y(least * 1.2), x(most / 1.2), y(most * 0.8), x(least / 0.8));
  for (const Point& point : points) {
    svg +=
        fmt::format("  <circle cx=\"{}\" cy=\"{}\" r=\"3.5\" fill=\"#2a78d6\" stroke=\"white\"/>\n",
                    x(point.measured), y(point.estimated));
    if (&points.back() - &point >= 5) continue;
    const bool is_above = point.estimated > point.measured;
    svg += fmt::format("  <text x=\"{}\" y=\"{}\" text-anchor=\"{}\" font-size=\"11\">{}</text>\n",
                       x(point.measured) + (is_above ? -7 : 7), y(point.estimated) + 4,
                       is_above ? "end" : "start", point.name);
  }
  return svg + "</svg>\n";
}

}  // namespace

TEST_CASE("The estimate is near the GPU's time for kernels that it was not fitted to",
          "[.][held-out]") {
  const std::string gpu = GENERATE("h100", "h200");
  std::vector<Point> points;
  for (const char* name :
       {"held_out", "held_out_applications", "held_out_lessons", "held_out_tensor"})
    add_points(name, gpu, points);
  std::ranges::sort(points, {}, &Point::error);
  double mean = 0;
  for (const Point& point : points) {
    mean += point.error() / static_cast<double>(points.size());
    fmt::print("{:<24} {:>8.1f} {:>8.1f} {:>+5.0f}% {}\n", point.name, point.measured,
               point.estimated, 100 * (point.estimated / point.measured - 1), name(point.limiter));
  }
  const double median = points[points.size() / 2].error(), ordered = share_in_order(points);
  fmt::print("{} kernels on an {}: median error {:.1f}%, mean {:.1f}%, pairs in order {:.1f}%.\n",
             points.size(), gpu, 100 * median, 100 * mean, 100 * ordered);
  if (gpu == "h200") {
    const std::string picture = COURSE_TEST_PROGRAMS "/estimate.svg";
    support::write_file(picture, plot(points));
    fmt::print("The plot is {}\n", picture);
  }
  CHECK(median < 0.2);
  CHECK(mean < 0.2);
  CHECK(ordered > 0.95);
}

}  // namespace course::test
