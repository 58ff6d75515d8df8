#include "cli/binary/inspection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "support/parallel.hpp"

namespace course::cli {
namespace {

std::vector<InspectedImage> inspect_images(const binary::Binary& program) {
  std::vector<InspectedImage> images;
  for (std::size_t i = 0; i < program.fatbins.size(); ++i) {
    for (const auto& image : program.fatbins[i].images) images.push_back({image, i, {}});
  }
  support::in_parallel(images.size(), support::core_count(),
                       [&](std::size_t i) { images[i].kernels = images[i].image.kernels(); });
  return images;
}

/// A link by nvcc adds a module with no kernel, which is never loaded and so decides nothing.
std::vector<binary::RegisteredFatbin> modules_that_matter(const Inspection& inspection) {
  std::set<const char*> with_kernels;
  for (const auto& [image, fatbin, kernels] : inspection.images) {
    if (!kernels.empty()) with_kernels.insert(image.stored.data());
  }
  const auto has_kernels = [&](const binary::Fatbin& fatbin) {
    return std::ranges::any_of(fatbin.images, [&](const binary::Image& image) {
      return with_kernels.contains(image.stored.data());
    });
  };
  auto modules = binary::modules_of(inspection.binary);
  std::erase_if(modules, [&](const binary::RegisteredFatbin& module) {
    if (with_kernels.empty()) return module.fatbin.images.empty() && module.objects.empty();
    return !has_kernels(module.fatbin) && std::ranges::none_of(module.objects, has_kernels);
  });
  return modules;
}

bool has_no_image(const binary::Selection& selection) {
  return selection.error == binary::LoadError::no_kernel_image;
}

/// The choice for each module, and for each object that the driver leaves out when it links PTX.
std::vector<binary::Selection> selections_on(const std::vector<binary::RegisteredFatbin>& modules,
                                             binary::Architecture gpu,
                                             const binary::Driver& driver) {
  std::vector<binary::Selection> selections;
  for (const auto& module : modules) {
    selections.push_back(binary::select_image(module, gpu, driver));
    if (!selections.back().needs_jit()) continue;
    for (const auto& object : module.objects) {
      if (binary::select_image(object, gpu).image) continue;
      selections.push_back(
          binary::select_image(binary::RegisteredFatbin{module.fatbin, {object}}, gpu, driver));
    }
  }
  return selections;
}

std::vector<SharedChoice> choices_on(const std::vector<binary::RegisteredFatbin>& modules,
                                     binary::Architecture gpu, const binary::Driver& driver) {
  std::vector<SharedChoice> choices;
  for (auto& selection : selections_on(modules, gpu, driver)) {
    const auto same = std::ranges::find_if(choices, [&](const SharedChoice& choice) {
      return choice.selection.reason == selection.reason ||
             (has_no_image(choice.selection) && has_no_image(selection));
    });
    if (same != choices.end() && same->selection.reason != selection.reason) {
      same->selection.reason = "no image fits " + gpu.capability();
    }
    ++(same != choices.end() ? *same : choices.emplace_back(std::move(selection))).modules;
  }
  std::ranges::stable_sort(choices, std::greater{}, &SharedChoice::modules);
  return choices;
}

}  // namespace

Inspection inspect_file(const std::filesystem::path& file, const std::vector<TargetGpu>& gpus,
                        const binary::Driver& driver) {
  Inspection inspection{.file = file.string(), .binary = binary::read_binary(file)};
  inspection.file_bytes = std::filesystem::file_size(file);
  try {
    inspection.images = inspect_images(inspection.binary);
    const auto modules = modules_that_matter(inspection);
    for (const auto& gpu : gpus) {
      inspection.outlooks.push_back({gpu, choices_on(modules, gpu.architecture, driver)});
    }
  } catch (const binary::Error& error) {
    throw binary::Error(fmt::format("cannot read {}: {}", inspection.file, error.what()));
  }
  return inspection;
}

}  // namespace course::cli
