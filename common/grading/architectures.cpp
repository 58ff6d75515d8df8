#include "grading/architectures.hpp"

#include <algorithm>
#include <map>

#include "binary/compatibility.hpp"
#include "binary/gpus.hpp"
#include "binary/names.hpp"
#include "cudart/probe.hpp"
#include "grading/answer.hpp"
#include "grading/check.hpp"
#include "grading/session.hpp"
#include "support/text.hpp"

namespace course::grading {
namespace {

std::string image_title(const std::string& name) {
  return name + (name.starts_with("sm_") ? " cubin" : " PTX");
}

// For each kernel's symbol, the names of the images that hold it.
std::map<std::string, std::vector<std::string>> images_by_kernel(const binary::Binary& program) {
  std::map<std::string, std::vector<std::string>> kernels;
  for (const auto& fatbin : program.fatbins) {
    for (const auto& image : fatbin.images) {
      for (const auto& symbol : image.kernels()) {
        auto& names = kernels[symbol];
        if (std::ranges::count(names, image.name()) == 0) names.push_back(image.name());
      }
    }
  }
  return kernels;
}

std::string explain_missing(const std::string& symbol, const std::string& image,
                            const std::vector<std::string>& present) {
  std::string text =
      fmt::format("The kernel {} has no {}.\nIt is embedded as {}.", binary::plain_name(symbol),
                  image_title(image), support::listed(present));
  const auto list = answer_folder() / "architectures.txt";
  if (std::filesystem::exists(list)) text += fmt::format(" Add {} to {}.", image, list.string());
  return text;
}

void note_image_that_runs(const binary::Binary& program) {
  const binary::Gpu* gpu = binary::find_gpu(session::setting(cudart::env::gpu));
  if (gpu == nullptr) return;
  for (const auto& module : binary::modules_of(program)) {
    const auto image = binary::select_image(module, gpu->architecture).image;
    if (!image || image->kernels().empty()) continue;
    note(fmt::format("The simulated {} runs the {}.", gpu->name, image_title(image->name())));
    return;
  }
}

}  // namespace

const binary::Binary& exercise_binary() {
  static const binary::Binary program = binary::read_binary(program_path());
  return program;
}

binary::Listing listing_of(std::string_view kernel, std::string_view image) {
  try {
    return binary::list_kernel(exercise_binary(), kernel, image);
  } catch (const binary::Error& error) {
    fail(error.what());
  }
}

binary::KernelResources resources_of(std::string_view kernel, std::string_view image) {
  for (const auto& candidate : exercise_binary().images_with(kernel)) {
    if (candidate.name() != image || candidate.kind != binary::ImageKind::cubin) continue;
    const binary::Cubin cubin = binary::parse_cubin(candidate.contents());
    if (const auto* found = cubin.find(kernel)) return *found;
  }
  fail(fmt::format("No {} cubin holds a kernel named {}.", image, kernel));
}

Embeds& Embeds::kernel(std::string name) {
  kernel_ = std::move(name);
  return *this;
}

bool Embeds::match(const binary::Binary& program) const {
  auto kernels = images_by_kernel(program);
  std::erase_if(kernels, [&](const auto& entry) {
    return !kernel_.empty() && !binary::kernel_matches(entry.first, kernel_);
  });
  explanation_.clear();
  if (kernels.empty()) {
    explanation_ = fmt::format("The program has no kernel{}.\nA kernel is a `__global__` function.",
                               kernel_.empty() ? "" : " named " + kernel_);
  }
  for (const auto& [symbol, present] : kernels) {
    for (const auto& image : images_) {
      if (!explanation_.empty() || std::ranges::count(present, image) > 0) continue;
      explanation_ = explain_missing(symbol, image, present);
    }
  }
  session::current().mismatch = explanation_;
  if (explanation_.empty()) note_image_that_runs(program);
  return explanation_.empty();
}

}  // namespace course::grading
