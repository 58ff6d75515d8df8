#include <cmath>

#include "grading/grading.hpp"
#include "grading/spread.hpp"
#include "kernels.hpp"

using namespace course::grading;

namespace {

using Shape = std::pair<int, int>;

/// The pixel of the half-size image at `index`, from any array of the full-size one.
template <typename Image>
double halved(const Image& in, std::size_t width, std::size_t index) {
  const std::size_t corner = index / (width / 2) * 2 * width + index % (width / 2) * 2;
  return (double{in[corner]} + in[corner + 1] + in[corner + width] + in[corner + width + 1]) / 4;
}

LargeProblem large_image(int height, int width) {
  LargeProblem problem;
  const auto in = problem.input<float>("in", height * width);
  const auto out = problem.output<float>("out", (height / 2) * (width / 2));
  problem.solve = [=] { halve(in.data(), out.data(), height, width); };
  problem.expected = [=](std::size_t i) { return halved(in, width, i); };
  return problem;
}

LargeProblem large_vote(int n) {
  LargeProblem problem;
  const auto votes = problem.input<int>("votes", classes * n);
  const auto bits = problem.output<float>("bits", n);
  problem.solve = [=] { entropy(votes.data(), bits.data(), n); };
  return problem;
}

LargeProblem large_matrix(int rows, int cols) {
  LargeProblem problem;
  const auto in = problem.input<int>("in", rows * cols);
  const auto sums = problem.output<int>("sums", rows);
  problem.solve = [=] { sum_rows(in.data(), sums.data(), rows, cols); };
  return problem;
}

/// With `spoil` applied to each item's votes, which start out with some for every class.
void check_entropy(int n, const std::function<void(int item, int k, int& votes)>& spoil) {
  auto votes = random_integers(classes * n, 1, 9);
  std::vector<double> expected(n);
  for (int i = 0; i < n; ++i) {
    double total = 0;
    for (int k = 0; k < classes; ++k) {
      spoil(i, k, votes[k * n + i]);
      total += votes[k * n + i];
    }
    for (int k = 0; k < classes; ++k) {
      const int count = votes[k * n + i];
      if (count > 0) expected[i] -= count / total * std::log2(count / total);
    }
  }
  const DeviceBuffer in(votes);
  const DeviceBuffer bits(poisoned<float>(n));
  entropy(in.data(), bits.data(), n);
  REQUIRE_THAT(bits.read(), CloseTo(expected, {.relative = 0, .absolute = 1e-5}).named("bits"));
  REQUIRE_THAT(in.read(), EqualTo(votes).named("votes").with_columns(n));
}

void check_sums(const std::vector<int>& values, int rows, int cols) {
  std::vector<int> expected(rows);
  for (std::size_t i = 0; i < values.size(); ++i) expected[i / cols] += values[i];
  const DeviceBuffer in(values), sums(poisoned<int>(rows));
  sum_rows(in.data(), sums.data(), rows, cols);
  REQUIRE_THAT(sums.read(), EqualTo(expected).named("sums"));
  REQUIRE_THAT(in.read(), EqualTo(values).named("in").with_columns(cols));
}

}  // namespace

TEST_CASE_METHOD(Check, "halve: images of any shape", "[halve][gpu][step:1]") {
  const auto [height, width] =
      GENERATE(Shape{4, 8}, Shape{64, 128}, Shape{4, 9}, Shape{9, 4}, Shape{131, 257}, Shape{2, 2},
               Shape{3, 3}, Shape{18, 66}, Shape{1, 7}, Shape{7, 1}, Shape{0, 0});
  CASE("{} x {}", height, width);
  // Whole numbers are easy to recognize in a debugger, and their means are exact.
  const auto pixels = random_integers<float>(height * width, 0, 255);
  std::vector<double> expected((height / 2) * (width / 2));
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = halved(pixels, width, i);
  const DeviceBuffer in(pixels), out(poisoned<float>(expected.size()));
  halve(in.data(), out.data(), height, width);
  REQUIRE_THAT(out.read(), EqualTo(expected).named("out").with_columns(width / 2));
  REQUIRE_THAT(in.read(), EqualTo(pixels).named("in").with_columns(width));
}

TEST_CASE_METHOD(Check, "entropy: classes with no votes", "[no-votes][gpu][step:2]") {
  const int n = GENERATE(10, 1, 1000, 0);
  CASE("n = {}", n);
  check_entropy(n, [](int item, int k, int& votes) {
    // From item 3 on, each further pattern of empty classes, up to seven of the eight.
    if (item >= 3 && (item % 255 >> k & 1) != 0) votes = 0;
  });
}

TEST_CASE_METHOD(Check, "entropy: items with no votes, or with millions",
                 "[extremes][gpu][step:2]") {
  const int n = GENERATE(6, 513);
  CASE("n = {}", n);
  check_entropy(n, [](int item, int k, int& votes) {
    if (item % 3 == 1) votes = 0;
    if (item % 3 == 2 && k <= item % classes) votes = 1'000'000;
  });
}

TEST_CASE_METHOD(Check, "sum_rows: rows of any length", "[sums][gpu][step:3]") {
  const auto [rows, cols] =
      GENERATE(Shape{2, 64}, Shape{2, 256}, Shape{1, 96}, Shape{3, 160}, Shape{3, 192},
               Shape{3, 224}, Shape{3, 97}, Shape{40, 1}, Shape{5, 33}, Shape{2, 1009},
               Shape{1, 1'000'000}, Shape{3, 0}, Shape{0, 3});
  CASE("{} x {}", rows, cols);
  // With ones, a sum counts the elements that reached it.
  check_sums(std::vector(rows * cols, 1), rows, cols);
  check_sums(random_integers(rows * cols, -500, 1000), rows, cols);
}

TEST_CASE_METHOD(Check, "the largest sizes, in parallel", "[large]") {
  using Case = std::pair<std::string, std::function<LargeProblem()>>;
  const auto [name, make] =
      GENERATE(Case{"halve, 500000 x 2000", [] { return large_image(500'000, 2000); }},
               Case{"halve, 2000 x 500000", [] { return large_image(2000, 500'000); }},
               Case{"entropy, n = 125000000", [] { return large_vote(125'000'000); }},
               Case{"sum_rows, 1000 x 1000000", [] { return large_matrix(1000, 1'000'000); }},
               Case{"sum_rows, 5000000 x 200", [] { return large_matrix(5'000'000, 200); }});
  CASE("{}", name);
  LargeProblem problem = make();
  problem.sampling.blocks = 8;
  require_spread(require_right_in_sample(problem), problem.data_bytes(), in_parallel);
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_75"}));
}
