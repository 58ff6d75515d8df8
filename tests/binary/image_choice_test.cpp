// Which image runs. The sm_90 cases were measured on an H200 with driver 580 and no JIT cache.
#include <catch2/catch_test_macros.hpp>

#include "binary/compatibility.hpp"
#include "binary/executable_ptx.hpp"
#include "binary/ptx_header.hpp"
#include "support/text.hpp"
#include "toolkit.hpp"

namespace course::tests {
namespace {

constexpr binary::Architecture hopper{90};

std::string error_word(binary::LoadError error) {
  if (error == binary::LoadError::jit_disabled) return "NoJit";
  if (error == binary::LoadError::symbol_not_found) return "NoSymbol";
  return error == binary::LoadError::no_kernel_image ? "NoImage" : "NewPtx";
}

/// The `__CUDA_ARCH__` of the code that would run on an H200, or the error.
std::string what_runs(const std::filesystem::path& file, const binary::Driver& driver) {
  const auto module = binary::modules_of(binary::read_binary(file)).at(0);
  const auto chosen = binary::select_image(module, hopper, driver);
  if (!chosen.image) return error_word(chosen.error);
  const auto ptx = binary::executable_ptx(module, *chosen.image);
  return std::to_string(binary::read_ptx_header(ptx.at(0).text).value().target.number * 10);
}

binary::Fatbin fatbin_of(const std::string& names) {
  binary::Fatbin fatbin;
  for (const auto& name : support::split_words(names)) {
    fatbin.images.push_back(
        {.kind = name.starts_with("sm_") ? binary::ImageKind::cubin : binary::ImageKind::ptx,
         .architecture = binary::parse_architecture(name).value(),
         .ptx_version = {9, 0}});
  }
  return fatbin;
}

std::string choice_from(const std::string& names, int gpu, const binary::Driver& driver = {}) {
  const auto chosen = binary::select_image(fatbin_of(names), {gpu}, driver);
  return chosen.image ? chosen.image->name() : error_word(chosen.error);
}

}  // namespace

TEST_CASE("an sm_90 GPU runs what the hardware ran: by default, with JIT forced, and without JIT") {
  const std::vector<std::pair<std::string, Names>> measured{
      {"-gencode arch=compute_80,code=sm_80", {"NoImage", "NoImage", "NoImage"}},
      {"-arch=sm_80", {"800", "800", "NoJit"}},
      {"-arch=compute_75", {"750", "750", "NoJit"}},
      {"-gencode arch=compute_90,code=sm_90", {"900", "NoImage", "900"}},
      {"-gencode arch=compute_90a,code=sm_90a", {"900", "NoImage", "900"}},
      {"-arch=compute_90a", {"900", "900", "NoJit"}},
      {"-arch=sm_100", {"NoImage", "NoImage", "NoImage"}},
      {"-gencode arch=compute_75,code=sm_90 -gencode arch=compute_89,code=compute_89",
       {"750", "890", "750"}},
      {"-gencode arch=compute_75,code=compute_75 -gencode arch=compute_86,code=compute_86 "
       "-gencode arch=compute_120,code=compute_120",
       {"860", "860", "NoJit"}},
      {"-gencode arch=compute_80,code=sm_90 -gencode arch=compute_90,code=compute_90",
       {"800", "900", "800"}},
      {"-gencode arch=compute_89,code=compute_89 -gencode arch=compute_80,code=compute_80",
       {"890", "890", "NoJit"}},
      {"-gencode arch=compute_80,code=sm_90 -gencode arch=compute_90a,code=sm_90a",
       {"900", "NoImage", "900"}},
      {"-gencode arch=compute_90a,code=sm_90a -gencode arch=compute_80,code=sm_90",
       {"900", "NoImage", "900"}},
      {"-arch=compute_100f", {"NoImage", "NoImage", "NoImage"}},
  };
  for (const auto& [flags, expected] : measured) {
    CAPTURE(flags);
    const auto file = built_with("-fatbin -lineinfo " + flags);
    CHECK(Names{what_runs(file, {}), what_runs(file, {.force_jit = true}),
                what_runs(file, {.disable_jit = true})} == expected);
  }
}

TEST_CASE("with -rdc an sm_90 GPU links the objects that fit, as the hardware did") {
  struct Row {
    std::string linked;
    Names objects;
    Names expected;
  };
  for (const auto& [linked, objects, expected] : std::vector<Row>{
           {"sm_90", {"sm_90 compute_90"}, {"sm_90", "compute_90", "sm_90"}},
           {"sm_90", {"sm_90"}, {"sm_90", "NoSymbol", "sm_90"}},
           {"sm_80", {"sm_80 compute_80"}, {"compute_80", "compute_80", "NoJit"}},
           {"sm_80", {"sm_80"}, {"NoSymbol", "NoSymbol", "NoSymbol"}},
           {"sm_100", {"sm_100 compute_100"}, {"NoSymbol", "NoSymbol", "NoSymbol"}},
           {"sm_80", {"sm_80 compute_80", "sm_80"}, {"compute_80", "compute_80", "NoJit"}},
       }) {
    binary::RegisteredFatbin module{fatbin_of(linked), {}};
    for (const auto& object : objects) module.objects.push_back(fatbin_of(object));
    const auto choice = [&](const binary::Driver& driver) {
      const auto chosen = binary::select_image(module, hopper, driver);
      return chosen.image ? chosen.image->name() : error_word(chosen.error);
    };
    CAPTURE(linked, objects);
    CHECK(Names{choice({}), choice({.force_jit = true}), choice({.disable_jit = true})} ==
          expected);
  }
}

TEST_CASE("objects that were device-linked for the wrong GPU run without JIT, as on the hardware") {
  for (const char* object : {"sm_90", "sm_90 compute_90"}) {
    const binary::RegisteredFatbin module{fatbin_of("sm_75"),
                                          {fatbin_of(object), fatbin_of(object)}};
    for (const bool disable_jit : {false, true}) {
      const auto chosen = binary::select_image(module, hopper, {.disable_jit = disable_jit});
      CHECK(chosen.image.value().name() == "sm_90");
    }
  }
}

TEST_CASE("a cubin runs on its own major version, from its minor version on") {
  CHECK(choice_from("sm_80", 89) == "sm_80");
  CHECK(choice_from("sm_86 sm_80", 89) == "sm_86");
  CHECK(choice_from("sm_80 sm_86 sm_89", 86) == "sm_86");
  CHECK(choice_from("sm_86", 80) == "NoImage");
  CHECK(choice_from("sm_100", 120) == "NoImage");
  CHECK(choice_from("compute_89 sm_80", 89) == "sm_80");
}

TEST_CASE("a Jetson board shares PTX with other GPUs, but no cubin") {
  CHECK(choice_from("sm_80 sm_86 compute_80", 87) == "compute_80");
  CHECK(choice_from("sm_87", 89) == "NoImage");
  CHECK(choice_from("sm_100 compute_100f", 101) == "NoImage");
  CHECK(choice_from("sm_100 sm_101", 103) == "sm_100");
}

TEST_CASE("an a target fits one GPU, and an f target one family") {
  CHECK(choice_from("sm_100a compute_100a", 103) == "NoImage");
  CHECK(choice_from("sm_100f", 103) == "sm_100f");
  CHECK(choice_from("compute_100f", 103) == "compute_100f");
  CHECK(choice_from("sm_100f compute_100f", 120) == "NoImage");
  CHECK(choice_from("compute_90 sm_90a compute_90a", 100) == "compute_90");
}

TEST_CASE("PTX needs a driver that is as new as its toolkit, and a cubin does not") {
  const binary::Driver cuda_12_4{.newest_ptx = binary::newest_ptx_of_driver(12040)};
  CHECK(choice_from("compute_80", 90, cuda_12_4) == "NewPtx");
  CHECK(choice_from("sm_90 compute_90", 90, cuda_12_4) == "sm_90");
  for (const auto& [cuda, ptx] : {std::pair{"11.8", "7.8"},
                                  {"12.4", "8.4"},
                                  {"12.6", "8.5"},
                                  {"12.9", "8.8"},
                                  {"13.0", "9.0"}}) {
    CHECK(binary::newest_ptx_of_driver(binary::parse_cuda_version(cuda).value()).name() == ptx);
  }
}

}  // namespace course::tests
