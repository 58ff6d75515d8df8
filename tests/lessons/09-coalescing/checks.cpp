#include "grading/cost.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"
#include "grading/wide_loads.hpp"

void add_bias(const float* in, float* out, int n, float bias);

using namespace course::grading;

namespace {

constexpr int measured_size = (1 << 20) + 3;

/// An input and an output that start so many floats into their allocations.
class Problem {
 public:
  explicit Problem(int n, std::size_t in_offset = 0, std::size_t out_offset = 0)
      : values_(random_floats(n)),
        in_(values_, {.before = in_offset}),
        out_(poisoned<float>(n), {.before = out_offset}) {}

  void solve() const { add_bias(in_.data(), out_.data(), static_cast<int>(values_.size()), bias_); }

  void require_right() const {
    std::vector<float> expected = values_;
    for (float& value : expected) value += bias_;
    REQUIRE_THAT(out_.read(), CloseTo(expected).named("out"));
  }

  [[nodiscard]] Cost cost() const {
    Cost result = cost_of([&] { solve(); });
    require_right();
    return result;
  }

 private:
  float bias_ = random_floats(1, 2, 3).front();
  std::vector<float> values_;
  DeviceBuffer<float> in_, out_;
};

LargeProblem large_problem(int n, std::size_t in_offset = 0, std::size_t out_offset = 0) {
  LargeProblem problem;
  const auto in = problem.input<float>("in", n, in_offset);
  const auto out = problem.output<float>("out", n, out_offset);
  problem.solve = [=] { add_bias(in.data(), out.data(), n, 0.5F); };
  problem.expected = [=](std::size_t i) { return in[i] + 0.5; };
  return problem;
}

void require_adds_bias(int n, std::size_t in_offset = 0, std::size_t out_offset = 0) {
  if (n < large_sizes.front()) {
    const Problem problem(n, in_offset, out_offset);
    problem.solve();
    problem.require_right();
  } else if (!on_gpu()) {
    require_right_in_sample(large_problem(n, in_offset, out_offset));
  }
}

using Offsets = std::pair<int, int>;

}  // namespace

TEST_CASE_METHOD(Check, "the output is right at every size", "[sizes][gpu]") {
  const int n = GENERATE(4096, 0, 1, 2, 3, 4, 5, 1023, 1024, 1025, 1026, 4099, 100'003, 3'000'017,
                         from_range(large_sizes));
  CASE("n = {}", n);
  require_adds_bias(n);
}

TEST_CASE_METHOD(Check, "pointers into the middle of a buffer", "[unaligned][gpu]") {
  const int n = GENERATE(1031, 1, 2, 6, 4096, large_sizes[1] + 3);
  const auto [in, out] = GENERATE(Offsets{1, 1}, Offsets{2, 2}, Offsets{3, 3}, Offsets{0, 1},
                                  Offsets{1, 0}, Offsets{3, 2}, Offsets{0, 2}, Offsets{3, 1});
  if (n > 4096 && out != 1) return;
  CASE("in + {}, out + {}, n = {}", in, out, n);
  require_adds_bias(n, in, out);
}

TEST_CASE_METHOD(Check, "loads and stores are coalesced", "[sectors]") {
  require_coalesced(
      Problem(measured_size).cost(), 1.25,
      "The 32 lanes of a warp run this line together, and memory moves a whole 32-byte "
      "sector for each place that they touch. Let neighbouring threads use neighbouring "
      "elements, so that they share sectors.");
  for (const auto& [in, out] : {Offsets{0, 0}, Offsets{1, 1}, Offsets{0, 1}}) {
    if (!begin_case(fmt::format("in + {}, out + {}, n = {}", in, out, thousand_million))) continue;
    require_spread(large_problem(thousand_million, in, out), over_whole_gpu);
  }
}

TEST_CASE_METHOD(Check, "each thread loads 16 bytes at a time", "[wide]") {
  require_wide_loads(
      Problem(measured_size).cost(), measured_size,
      "When each lane loads one float, a request brings the warp only 32 floats. Let "
      "each lane load a float4, and it brings 128.");
}

TEST_CASE_METHOD(Check, "also when both pointers start off a boundary", "[wide-unaligned]") {
  require_wide_loads(Problem(measured_size, 1, 1).cost(), measured_size,
                     "Both pointers are one float past a multiple of 16 bytes. After a head of "
                     "three single floats, float4s fit both.");
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_75"}));
}
