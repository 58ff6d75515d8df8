// The answer sheet, compared with the libraries of the installed toolkit.
#include <algorithm>
#include <set>

#include "binary/compatibility.hpp"
#include "binary/gpus.hpp"
#include "grading/grading.hpp"
#include "support/process.hpp"

using namespace course::grading;
namespace binary = course::binary;
namespace fs = std::filesystem;
namespace support = course::support;

namespace {

/// In the toolkit, or where `scripts/course cublas` linked it.
std::optional<fs::path> installed_library(const std::string& name) {
  const fs::path nvcc = fs::canonical(support::find_program("nvcc").value());
  const fs::path build = support::environment_variable("COURSE_BUILD").value_or("");
  for (const fs::path& root : {nvcc.parent_path().parent_path(), build / "cublas"}) {
    for (const char* folder : {"lib64", "lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}) {
      if (fs::exists(root / folder / name)) return root / folder / name;
    }
  }
  return std::nullopt;
}

void require_names(std::string_view key, const std::vector<std::string>& expected,
                   const std::string& advice) {
  const Entry entry = sheet_entry("answers.txt", key);
  auto items = entry.items();
  const bool is_about_ptx = expected.size() == 1 && expected[0].starts_with("compute_");
  // `course inspect` and the lesson say "the sm_80 cubin", and "the compute_80 PTX, by JIT".
  const std::set<std::string> other_words =
      is_about_ptx
          ? std::set<std::string>{"the", "image", "only", "ptx", "jit", "by", "via", "with"}
          : std::set<std::string>{"the", "image", "images", "only", "cubin", "cubins", "sass"};
  std::erase_if(items, [&](const std::string& item) { return other_words.contains(item); });
  if (std::set(items.begin(), items.end()) == std::set(expected.begin(), expected.end())) return;
  if (is_about_ptx && items == std::vector{"sm_" + expected[0].substr(8)}) {
    entry.reject("Nearly. cuobjdump says sm_ for PTX too, but PTX is named compute_XX.");
  }
  for (const std::string& item : items) {
    const bool has_number = item.find_first_of("0123456789") != std::string::npos;
    if (!has_number || item.starts_with("sm_") || item.starts_with("compute_")) continue;
    entry.reject(fmt::format(
        "`{}` is not the name of an image. Name a cubin sm_XX, and PTX compute_XX.", item));
  }
  entry.reject(advice);
}

}  // namespace

TEST_CASE_METHOD(Check, "dissecting libcudadevrt.a", "[library]") {
  const auto file = installed_library("libcudadevrt.a");
  if (!file) SKIP("this toolkit has no libcudadevrt.a");
  const auto library = binary::read_binary(*file);
  const std::string where = "\nThe library is\n  " + file->string();

  auto cubins = library.names(binary::ImageKind::cubin);
  std::erase_if(cubins, [](const std::string& name) { return !name.starts_with("sm_8"); });
  require_names(
      "cubins_for_8", cubins,
      "Those are not the library's cubins of major version 8. `cuobjdump -lelf` lists all "
      "of its cubins." +
          where);
  require_names(
      "ptx", library.names(binary::ImageKind::ptx),
      "That is not the library's PTX. cuobjdump -lelf leaves PTX out: try -lptx." + where);
  const int future = binary::find_gpu("future")->architecture.number;
  for (const auto& [key, gpu] : {std::pair{"runs_on_85", 85}, {"runs_on_future", future}}) {
    const auto chosen = binary::select_image(library.fatbins.at(0), {gpu});
    require_names(
        key, {chosen.image ? chosen.image->name() : "none"},
        "The driver would choose another image. It takes the newest cubin that has the "
        "GPU's major version and is not newer than the GPU. If there is none, it takes the "
        "newest PTX that is not newer than the GPU.");
  }
  SUCCEED();
}

TEST_CASE_METHOD(Check, "dissecting cuBLAS", "[cublas]") {
  const auto file = installed_library("libcublas.so");
  if (!file) SKIP("cuBLAS is not installed. It is optional: `scripts/course cublas` fetches it.");
  // Work done without cuBLAS must still pass on a teacher's machine that has it.
  if (sheet_entry("answers.txt", "cublas_ptx").items() == std::vector<std::string>{"skip"}) {
    SKIP("`cublas_ptx` is optional, and not answered. Your cuBLAS is\n  " + file->string());
  }
  const auto ptx = binary::read_binary(*file).names(binary::ImageKind::ptx);
  require_names("cublas_ptx", {ptx.empty() ? "none" : ptx.back()},
                "That is not its newest PTX. Try cuobjdump -lptx on\n  " + file->string());
  SUCCEED();
}
