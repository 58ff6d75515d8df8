// The fatbin that pack.sh makes: what is in it, and what each GPU computes with it.
#include <cuda_runtime_api.h>

#include <algorithm>

#include "binary/compatibility.hpp"
#include "grading/grading.hpp"
#include "make_shell.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

using namespace course::grading;
namespace binary = course::binary;

namespace {

/// What `stamp` writes, in each image that the task asks for.
struct Stamp {
  std::string image;
  int architecture;
  int edition;
};

const std::vector<Stamp> stamps{{"sm_80", 800, 1}, {"sm_90", 900, 2}, {"compute_75", 750, 3}};

std::filesystem::path packed_file() {
  std::map<std::string, std::string> files{{"pack.sh", answer_text("pack.sh")},
                                           {"which.cu", answer_text("which.cu")}};
  // A script may end by trying its fatbin, as the lesson does.
  const auto loader = checks_folder() / "../../../lessons/06-fatbins/examples/load.cu";
  if (std::filesystem::exists(loader))
    files["examples/load.cu"] = course::support::read_file(loader);
  const Built built = run_as_in_make_shell("pack.sh", files);
  REQUIRE_OR_SAY(built.outcome.ok(), "pack.sh failed.\n{}", last_lines(built.outcome.out, 4));
  auto file = built.folder / "stamp.fatbin";
  REQUIRE_OR_SAY(std::filesystem::exists(file), "pack.sh made no file called stamp.fatbin.");
  return file;
}

binary::Binary read_packed(const std::filesystem::path& file) {
  try {
    auto packed = binary::read_binary(file);
    if (packed.kind == binary::FileKind::fatbin) return packed;
  } catch (const binary::Error& error) {
    fail(error.what());
  }
  fail("stamp.fatbin is not a fatbin. Make it with fatbinary --create.");
}

void require_success(cudaError_t status) {
  REQUIRE_OR_SAY(status == cudaSuccess, "Running stamp from stamp.fatbin gave \"{}\".",
                 cudaGetErrorString(status));
}

std::vector<int> launch_stamp(const std::string& fatbin) {
  cudaLibrary_t library = nullptr;
  require_success(
      cudaLibraryLoadData(&library, fatbin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  cudaKernel_t kernel = nullptr;
  require_success(cudaLibraryGetKernel(&kernel, library, "stamp"));
  const DeviceBuffer out(poisoned<int>(2));
  int* pointer = out.data();
  void* argument = &pointer;
  require_success(cudaLaunchKernel(kernel, dim3(1), dim3(1), &argument, 0, nullptr));
  auto values = out.read();
  require_success(cudaLibraryUnload(library));
  return values;
}

}  // namespace

TEST_CASE_METHOD(Check, "pack.sh embeds sm_80, sm_90 and compute_75 PTX", "[pack]") {
  const auto packed = read_packed(packed_file());
  REQUIRE_OR_SAY(packed.fatbins.size() == 1,
                 "stamp.fatbin holds {} fatbins in a row, and should be one. Give "
                 "every --image3 to one fatbinary command.",
                 packed.fatbins.size());
  std::vector<std::string> names;
  for (const auto& image : packed.images_with("stamp")) names.push_back(image.name());
  const bool has_all = std::ranges::all_of(
      stamps, [&](const Stamp& stamp) { return std::ranges::count(names, stamp.image) == 1; });
  REQUIRE_OR_SAY(has_all && names.size() == stamps.size(),
                 "stamp.fatbin has the kernel in {}. It should be in sm_80, sm_90 and compute_75, "
                 "once each, and in nothing else.",
                 names.empty() ? "no image" : course::support::listed(names));
}

TEST_CASE_METHOD(Check, "each GPU runs its own edition from stamp.fatbin",
                 "[editions][gpu][on:sm_86][on:sm_90][on:sm_120]") {
  const auto file = packed_file();
  cudaDeviceProp gpu{};
  require_success(cudaGetDeviceProperties(&gpu, 0));
  const auto chosen =
      binary::select_image(read_packed(file).fatbins.at(0), {gpu.major * 10 + gpu.minor});
  REQUIRE_OR_SAY(chosen.image, "Nothing in stamp.fatbin runs on the {}: {}.", gpu.name,
                 chosen.reason);
  const auto wanted = std::ranges::find(stamps, chosen.image->name(), &Stamp::image);
  REQUIRE_OR_SAY(wanted != stamps.end(), "The {} runs the {} image, which was not asked for.",
                 gpu.name, chosen.image->name());
  const auto out = launch_stamp(course::support::read_file(file));
  REQUIRE_OR_SAY(out[0] == wanted->architecture && out[1] == wanted->edition,
                 "The {} ran the {} image, which has __CUDA_ARCH__ {} and EDITION {}. It should "
                 "have {} and {}.",
                 gpu.name, wanted->image, out[0], out[1], wanted->architecture, wanted->edition);
}
