#include "grading/drill/drill.hpp"

void count_bits(const unsigned* in, int* out, int n);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const int n = p["n"];
  const auto in = p.input<unsigned>("in", n, whole_numbers(0, 0xffff'ffff));
  const auto out = p.output<int>("out", n);
  out.expect([=](Index i) { return __builtin_popcount(static_cast<unsigned>(in[i])); });
  p.solve = [=] { count_bits(in.data(), out.data(), n); };
}

void targets(const Cost& /*cost*/, const Problem& /*problem*/) {
  require_cubins_for({"sm_75", "sm_80", "sm_86", "sm_89", "sm_90"});
  require_few_images(4, "A cubin also runs on the later GPUs of its own major version.");
}

const Checks checks({.parameters = {"n"},
                     .pose = pose,
                     .cases = joined(awkward_lengths(), {{5001}}),
                     .largest = large_lengths(),
                     .fast = "four images serve all, with no wait at the start",
                     .measured = {{1024}},
                     .targets = targets,
                     .gpus = {"sm_75,CUDA_FORCE_PTX_JIT=1", "sm_80,CUDA_DISABLE_PTX_JIT=1", "sm_89",
                              "sm_90", "sm_130"}});

}  // namespace
