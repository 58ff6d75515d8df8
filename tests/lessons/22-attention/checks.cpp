#include <algorithm>
#include <cmath>

#include "attention.hpp"
#include "grading/product.hpp"
#include "operator_marks.hpp"

using namespace course::grading;

namespace {

using Attention = decltype(&attention);

struct Size {
  int heads, tokens;

  [[nodiscard]] std::size_t elements() const { return std::size_t{head_size} * heads * tokens; }
  [[nodiscard]] double scores() const { return 1.0 * heads * tokens * tokens; }
};

constexpr Size most_heads{32768, 2048};
constexpr Size most_tokens{512, 131072};
constexpr Size marked{1, 512};
constexpr Size spread_marked{1, 65536};

/// Elements lie evenly within `spread` of `centre`, which moves by `slope` with each token.
/// Those of the first token are larger by `lead`.
struct Range {
  float centre, spread, slope = 0, lead = 0;
};

struct Inputs {
  const char* name;
  Range q, k, v;
  const char* advice;
};

constexpr Inputs ordinary{"ordinary scores", {0, 2}, {0, 2}, {0, 1}, ""};

constexpr Inputs equal_scores{
    "all scores are -80000",
    {100, 0},
    {-100, 0},
    {90, 10},
    "Set a masked score to -INFINITY: a number such as -10000 is not below every score. And "
    "keep all sums in float: a half holds nothing above 65504."};

constexpr Inputs extremes[] = {
    {"scores near 1000",
     {8, 0.25},
     {16, 0.25},
     {0, 1},
     "Subtract the largest score before you take the exponential, and keep scores in float."},
    {"scores near -1000",
     {8, 0.25},
     {-16, 0.25},
     {0, 1},
     "A score of 0 outweighs all of these. Does a maximum start at 0, or does a key past the end "
     "go unmasked?"},
    {"scores that rise",
     {1, 0.5},
     {0, 0.25, 0.25},
     {0, 1},
     "When the largest score grows, shrink both the sum and the mix of values. A masked key must "
     "not count towards the largest score."},
    {"scores that fall",
     {1, 0.5},
     {0, 0.25, -0.25},
     {0, 1},
     "Keep the largest of all scores so far, and not only of this tile."},
    equal_scores,
    {"a first score far above the others",
     {1, 0},
     {0, 0.05, 0, 1.05},
     {90, 10},
     "Keep the sum of the weights in float. Each later weight is too small to change a half that "
     "holds 1, but together they count."},
};

class Problem {
 public:
  Problem(Attention function, Size size, bool causal, const Inputs& inputs = ordinary)
      : function_(function), size_(size), causal_(causal), inputs_(inputs) {}

  void solve(cudaStream_t stream = nullptr) const {
    function_(device_q_.data(), device_k_.data(), device_v_.data(), out_.data(), size_.heads,
              size_.tokens, causal_, stream);
  }

  // Weights may be rounded to halves, and so is the result: 2^-11 of the largest value each time.
  // As much again is left for the rounding of the scores.
  void require_right() const {
    const Tolerance tolerance{0, 0x1p-9 * (inputs_.v.centre + inputs_.v.spread)};
    REQUIRE_THAT(out_.read(),
                 CloseTo(as_floats(expected()), tolerance).named("out").with_columns(head_size));
    REQUIRE_THAT(device_q_.read(), EqualTo(q_).named("q"));
    REQUIRE_THAT(device_k_.read(), EqualTo(k_).named("k"));
    REQUIRE_THAT(device_v_.read(), EqualTo(v_).named("v"));
  }

  [[nodiscard]] Cost cost() const {
    Cost cost = cost_of([&] { solve(); });
    require_right();
    return cost;
  }

 private:
  [[nodiscard]] std::vector<half> draw(Range range) const {
    std::vector<float> values = random_floats(size_.elements());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto token = static_cast<int>(i / head_size % size_.tokens);
      values[i] = range.centre + range.spread * values[i] + range.slope * static_cast<float>(token);
      if (token == 0) values[i] += range.lead;
    }
    return {values.begin(), values.end()};
  }

  [[nodiscard]] std::vector<double> expected() const {
    const std::vector<float> q(q_.begin(), q_.end());
    const std::vector<float> k(k_.begin(), k_.end());
    const std::vector<float> v(v_.begin(), v_.end());
    std::vector<double> out(q.size());
    for (int row = 0; row < size_.heads * size_.tokens; ++row) {
      const int first = row - row % size_.tokens;
      std::vector<double> weights(causal_ ? row - first + 1 : size_.tokens);
      for (std::size_t key = 0; key < weights.size(); ++key) {
        const float* left = &q[row * head_size];
        const float* right = &k[(first + key) * head_size];
        double dot = 0;
        for (int d = 0; d < head_size; ++d) dot += double{left[d]} * right[d];
        weights[key] = dot / std::sqrt(head_size);
      }
      const double largest = std::ranges::max(weights);
      double sum = 0;
      for (double& weight : weights) sum += weight = std::exp(weight - largest);
      for (std::size_t key = 0; key < weights.size(); ++key) {
        const double share = weights[key] / sum;
        const float* value = &v[(first + key) * head_size];
        double* to = &out[row * head_size];
        for (int d = 0; d < head_size; ++d) to[d] += share * value[d];
      }
    }
    return out;
  }

  Attention function_;
  Size size_;
  bool causal_;
  Inputs inputs_;
  std::vector<half> q_ = draw(inputs_.q), k_ = draw(inputs_.k), v_ = draw(inputs_.v);
  DeviceBuffer<half> device_q_{q_}, device_k_{k_}, device_v_{v_};
  DeviceBuffer<half> out_{poisoned<half>(size_.elements())};
};

LargeProblem large_problem(Attention function, Size size, bool causal) {
  LargeProblem problem{.sampling = {.blocks = 4, .steps_in_block = 150'000}};
  const auto q = problem.input<half>("q", size.elements());
  const auto k = problem.input<half>("k", size.elements());
  const auto v = problem.input<half>("v", size.elements());
  const auto out = problem.output<half>("out", size.elements());
  problem.solve = [=] {
    function(q.data(), k.data(), v.data(), out.data(), size.heads, size.tokens, causal, nullptr);
  };
  return problem;
}

const char* mask_name(bool causal) { return causal ? "causal" : "no mask"; }

void require_any_size(Attention function, Size many_heads, Size many_tokens) {
  const bool causal = GENERATE(false, true);
  const Size size =
      GENERATE_COPY(Size{1, 64}, Size{0, 5}, Size{2, 0}, Size{1, 1}, Size{3, 17}, Size{2, 63},
                    Size{2, 65}, Size{1, 128}, Size{2, 129}, Size{1, 270}, many_heads, many_tokens);
  CASE("heads = {}, tokens = {}, {}", size.heads, size.tokens, mask_name(causal));
  if (size.scores() < 1e6) {
    if (causal) advise("Under a causal mask, query i sees keys 0 to i, and that includes key i.");
    const Problem problem(function, size, causal);
    problem.solve();
    problem.require_right();
  } else if (!on_gpu()) {
    advise("An int holds less than 2^31. Work out where a head starts as a size_t.");
    require_right_in_sample(large_problem(function, size, causal));
  }
}

void require_extremes(Attention function) {
  const Inputs& inputs = extremes[GENERATE(range(std::size_t{0}, std::size(extremes)))];
  const bool causal = GENERATE(false, true);
  CASE("{}, {}", inputs.name, mask_name(causal));
  advise(inputs.advice);
  const Problem problem(function, {1, 150}, causal, inputs);
  problem.solve();
  problem.require_right();
}

void require_no_buffer(const Cost& cost, Step step) {
  require_mark(cost, step,
               {.what = "bytes stored per element of out",
                .count = bytes_stored,
                .per = static_cast<double>(marked.elements()),
                .at_most = 3,
                .advice = "Only the results need to be stored. Use each score as soon as you have "
                          "it. Local memory counts too, so unroll the loops that index an array."});
  require_mark(cost, step,
               {.what = "bytes loaded per score",
                .count = bytes_loaded,
                .per = marked.scores(),
                .at_most = 10,
                .advice = "Let the block copy a tile of keys and one of values to shared memory, "
                          "and use them for all of its queries."});
}

void require_tensor_cores(const Cost& cost, Step step) {
  // Each of the two products needs 4 operations for a square of 16 x 16 scores.
  const double squares = marked.scores() / 256;
  REQUIRE_OR_SAY(cost.total.matrix_operations >= 8 * squares,
                 "The tensor cores ran {} operations, and the two products need at least {}. "
                 "Make both of them with multiply_add.",
                 cost.total.matrix_operations, 8 * squares);
  require_mark(cost, step,
               {.what = "warp instructions per 256 scores",
                .count = [](const Counters& c) { return c.instructions; },
                .per = squares,
                .at_most = 320,
                .advice = "Leave both products to the tensor cores, and keep the scores in their "
                          "lanes. Rescale once for each tile, not once for each key."});
  require_no_buffer(cost, Step::earlier);
}

}  // namespace

TEST_CASE_METHOD(Check, "attention_unfused is right at every size", "[unfused][step:1][gpu]") {
  require_any_size(attention_unfused, {32768, 90}, {1, 16384});
}

TEST_CASE_METHOD(Check, "and for extreme scores in three kernels",
                 "[unfused-extremes][step:1][gpu]") {
  require_extremes(attention_unfused);
}

TEST_CASE_METHOD(Check, "attention_fused is right at every size", "[fused][step:2][gpu]") {
  require_any_size(attention_fused, most_heads, most_tokens);
}

TEST_CASE_METHOD(Check, "and for extreme scores in one kernel", "[fused-extremes][step:2][gpu]") {
  require_extremes(attention_fused);
}

TEST_CASE_METHOD(Check, "no score reaches global memory", "[no-buffer][step:2][slow]") {
  require_no_buffer(Problem(attention_fused, marked, false).cost(), Step::this_one);
  require_spread(large_problem(attention_fused, spread_marked, false), over_whole_gpu);
}

TEST_CASE_METHOD(Check, "attention is right at every size", "[tensor][step:3][gpu]") {
  require_any_size(attention, most_heads, most_tokens);
}

TEST_CASE_METHOD(Check, "and for extreme scores on tensor cores",
                 "[tensor-extremes][step:3][gpu]") {
  require_extremes(attention);
}

TEST_CASE_METHOD(Check, "and for sums that a half cannot hold", "[float-sums][step:3][gpu]") {
  advise(equal_scores.advice);
  const Problem problem(attention, {1, 777}, true, equal_scores);
  problem.solve();
  problem.require_right();
}

TEST_CASE_METHOD(Check, "tensor cores make both products", "[hmma][step:3]") {
  require_tensor_cores(Problem(attention, marked, false).cost(), Step::this_one);
  require_spread(large_problem(attention, spread_marked, false), over_whole_gpu);
}

TEST_CASE_METHOD(Check, "tiles that are all masked are skipped", "[skip][step:4]") {
  const Cost unmasked = Problem(attention, marked, false).cost();
  require_tensor_cores(unmasked, Step::earlier);
  require_mark(Problem(attention, marked, true).cost(),
               {.what = "times as many instructions with a causal mask as without",
                .count = [](const Counters& c) { return c.instructions; },
                .per = static_cast<double>(unmasked.total.instructions),
                .at_most = 0.75,
                .advice = "No query of a block sees a key beyond the block's last query. End the "
                          "loop there."});
}

TEST_CASE_METHOD(Check, "the tensor cores work while the next tiles arrive", "[ahead][step:4]") {
  const Cost cost = Problem(attention, marked, false).cost();
  require_tensor_cores(cost, Step::earlier);
  require_hidden_loads(cost, "HMMA", 16,
                       "Keep two tiles of keys and two of values. Request the next ones before you "
                       "multiply, and wait for them afterwards.");
}

TEST_CASE_METHOD(Check, "all work goes into the caller's stream", "[stream]") {
  const auto [name, function] = GENERATE(table<const char*, Attention>({
      {"attention_unfused", attention_unfused},
      {"attention_fused", attention_fused},
      {"attention", attention},
  }));
  const bool causal = GENERATE(false, true);
  CASE("{}, {}", name, mask_name(causal));
  const Problem problem(function, {2, 33}, causal);
  require_in_stream([&](cudaStream_t stream) { problem.solve(stream); });
  problem.require_right();
  require_independent_calls(problem, Problem(function, {2, 33}, causal));
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_86 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_86"}));
}
