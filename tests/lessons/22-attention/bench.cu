#include "attention.hpp"
#include "bench/bench.hpp"

namespace course::bench {
namespace {

struct Library {
  const char* name;
  std::vector<std::string> lines;
};

// The scale goes on q and the mask is made beforehand, which spares passes over the scores.
const Library unfused{"PyTorch unfused",
                      {"hidden = torch.ones(tokens, tokens, device='cuda', dtype=bool).triu(1)",
                       "def mask(s): return s.masked_fill_(hidden, -torch.inf) if causal else s",
                       "torch.softmax(mask((q * 0.125) @ k.mT), -1) @ v"}};

const Library flash{"PyTorch flash",
                    {"from torch.nn.attention import SDPBackend, sdpa_kernel",
                     "attend = torch.nn.functional.scaled_dot_product_attention",
                     "with sdpa_kernel(SDPBackend.FLASH_ATTENTION): attend(q, k, v, "
                     "is_causal=causal)"}};

struct Heads {
  int heads, tokens;
  std::size_t elements = std::size_t{head_size} * heads * tokens;
  std::normal_distribution<float> normal{};
  Array<half> q{elements, normal, 1}, k{elements, normal, 2}, v{elements, normal, 3};
};

/// Whether a few queries of the last head have the right result.
bool is_attention(const Heads& in, const Array<half>& out, bool causal) {
  const std::size_t count = in.elements / in.heads;
  const std::size_t first = in.elements - count;
  const auto q = in.q.floats(first, count), k = in.k.floats(first, count);
  const auto v = in.v.floats(first, count), actual = out.floats(first, count);
  for (const int query : {1, in.tokens / 3, in.tokens - 1}) {
    double sum = 0;
    std::vector<double> mix(head_size);
    for (int key = 0; key < (causal ? query + 1 : in.tokens); ++key) {
      double dot = 0;
      for (int d = 0; d < head_size; ++d) dot += q[query * head_size + d] * k[key * head_size + d];
      const double weight = std::exp(dot * score_scale);
      sum += weight;
      for (int d = 0; d < head_size; ++d) mix[d] += weight * v[key * head_size + d];
    }
    for (int d = 0; d < head_size; ++d) {
      if (!(std::abs(actual[query * head_size + d] - mix[d] / sum) < 5e-3)) return false;
    }
  }
  return true;
}

void measure_step(const std::string& step, decltype(&attention) function, const Heads& in,
                  bool causal, const Library& library, double goal = 0) {
  const std::string heads = std::to_string(in.heads);
  const std::string tokens = std::to_string(in.tokens);
  std::vector<std::string> pytorch{
      "heads, tokens, causal = " + heads + ", " + tokens + ", " + (causal ? "True" : "False"),
      "q, k, v = torch.randn(3, 1, heads, tokens, 64, device='cuda', dtype=torch.half)"};
  pytorch.insert(pytorch.end(), library.lines.begin(), library.lines.end());
  const Array<half> out(in.elements);
  measure({
      .title = step + ": " + heads + " x " + tokens + " tokens, " + (causal ? "causal" : "no mask"),
      .flops = (causal ? 2.0 : 4.0) * in.elements * in.tokens,
      .answer =
          [&] {
            function(in.q.get(), in.k.get(), in.v.get(), out.get(), in.heads, in.tokens, causal,
                     nullptr);
          },
      .library_name = library.name,
      .goal = goal,
      .pytorch = pytorch,
      .agrees = [&] { return is_attention(in, out, causal); },
  });
}

}  // namespace

void benchmark() {
  const Heads in{on_gpu ? 16 : 1, on_gpu ? 4096 : 256};
  measure_step("Step 1, three kernels", attention_unfused, in, false, unfused);
  measure_step("Step 2, one kernel", attention_fused, in, false, unfused);
  for (const bool causal : {false, true}) {
    measure_step("Steps 3 and 4", attention, in, causal, unfused, 3);
    if (on_gpu) measure_step("Steps 3 and 4, beside flash", attention, in, causal, flash);
  }
}

}  // namespace course::bench
