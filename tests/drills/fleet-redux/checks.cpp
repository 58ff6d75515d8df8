#include "grading/drill/drill.hpp"

void group_sums(const int* in, int* out, int n);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index n = p["n"];
  const auto in = p.input<int>("in", n, whole_numbers(-1e7, 1e7));
  const auto out = p.output<int>("out", (n + 31) / 32);
  out.expect([=](Index group) {
    double sum = 0;
    for (Index i = 32 * group; i < std::min(32 * group + 32, n); ++i) sum += in[i];
    return sum;
  });
  p.solve = [=] { group_sums(in.data(), out.data(), n); };
}

void targets(const Cost& cost, const Problem& /*problem*/) {
  require_cubins_for({"sm_75", "sm_80", "sm_86", "sm_90"});
  for (const char* gpu : {"sm_80", "sm_86", "sm_90", "sm_130"}) {
    require_code_for(
        cost, gpu, {.has = "redux", .lacks = "shfl"},
        "Give it an image that was compiled for 8.0 or later, and uses __reduce_add_sync there.");
  }
  require_few_images(4, "A cubin also runs on the later GPUs of its own major version.");
}

const Checks checks({.parameters = {"n"},
                     .pose = pose,
                     .cases = joined(awkward_lengths(), {{5001}}),
                     .largest = large_lengths(),
                     .fast = "every GPU that has REDUX uses it",
                     .measured = {{1024}},
                     .targets = targets,
                     .gpus = {"sm_75", "sm_80", "sm_90", "sm_130"}});

}  // namespace
