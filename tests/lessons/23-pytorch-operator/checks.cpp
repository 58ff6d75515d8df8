#include "binary/compatibility.hpp"
#include "binary/gpus.hpp"
#include "kernel_calls.hpp"
#include "python_trials.hpp"

TEST_CASE_METHOD(Check, "swiglu_forward: three dtypes, and any row strides",
                 "[forward][gpu][step:1]") {
  check_all_values(Pass::forward);
}

TEST_CASE_METHOD(Check, "swiglu_forward: the caller's stream, errors, and the largest size",
                 "[forward-call][step:1]") {
  check_manners(Pass::forward);
}

TEST_CASE_METHOD(Check, "course::swiglu takes any view, and refuses what it cannot do",
                 "[views][step:2]") {
  run_trial("views", Libraries::swiglu);
}

TEST_CASE_METHOD(Check, "opcheck passes on its fake", "[fake][step:2]") {
  run_trial("fake", Libraries::swiglu);
}

TEST_CASE_METHOD(Check, "swiglu_backward: three dtypes, and any row strides",
                 "[backward][gpu][step:3]") {
  check_all_values(Pass::backward);
}

TEST_CASE_METHOD(Check, "swiglu_backward: the caller's stream, errors, and the largest size",
                 "[backward-call][step:3]") {
  check_manners(Pass::backward);
}

TEST_CASE_METHOD(Check, "gradcheck and all of opcheck pass", "[gradient][slow][step:3]") {
  run_trial("gradient", Libraries::swiglu);
}

TEST_CASE_METHOD(Check, "the library runs on your users' GPUs", "[architectures][step:4]") {
  using namespace course::binary;
  struct User {
    std::string_view gpu, architecture;
    bool needs_cubin;
  };
  constexpr std::array users{User{"T4", "sm_75", true},       User{"A100", "sm_80", true},
                             User{"RTX 3090", "sm_86", true}, User{"RTX 4090", "sm_89", true},
                             User{"H100", "sm_90", true},     User{"RTX 5090", "sm_120", true},
                             User{"B200", "sm_100", false}};
  const auto& modules = exercise_binary().fatbins;
  const auto module =
      std::ranges::max_element(modules, {}, [](const Fatbin& each) { return each.images.size(); });
  REQUIRE_OR_SAY(module != modules.end(), "swiglu.cu was compiled to no device code.");
  for (const auto& [gpu, architecture, needs_cubin] : users) {
    const Selection chosen = select_image(*module, find_gpu(architecture)->architecture);
    REQUIRE_OR_SAY(chosen.image,
                   "A user's {} ({}) gets \"no kernel image is available for execution on the "
                   "device\": {}.",
                   gpu, architecture, chosen.reason);
    REQUIRE_OR_SAY(!needs_cubin || !chosen.needs_jit(),
                   "A user's {} ({}) has no cubin, so its first call waits for the driver to "
                   "compile the PTX.",
                   gpu, architecture);
  }
  const auto ptx = std::ranges::count(module->images, ImageKind::ptx, &Image::kind);
  REQUIRE_OR_SAY(ptx > 0, "There is no PTX, so no GPU of a later generation can run the library.");
  REQUIRE_OR_SAY(module->images.size() <= 5,
                 "The library holds {} images, and the wheel has room for 5. One cubin also serves "
                 "the later GPUs of its major version.",
                 module->images.size());
}

TEST_CASE_METHOD(Check, "course::softmax, its fake and its gradient", "[softmax][step:5]") {
  run_trial("softmax", Libraries::both);
}

TEST_CASE_METHOD(Check, "a transformer learns as it does on PyTorch's kernels",
                 "[training][slow][step:5]") {
  note(run_trial("training", Libraries::both));
  note(std::string(support::trim(answer_text("borrowed.txt"))));
}

TEST_CASE_METHOD(Check, "all of it on CUDA tensors, with no copy", "[cuda-tensors][gpu-only]") {
  const char* const question = "import torch; assert torch.cuda.get_device_capability() >= (8, 0)";
  if (!run_tool({"python3", "-c", question}).ok()) {
    SKIP("It needs a `python3` whose PyTorch is built for CUDA, and a GPU of sm_80 or later.");
  }
  note(run_trial("cuda_tensors", Libraries::both));
}
