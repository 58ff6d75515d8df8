#include "cli/binary/inspection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "binary/driver_support.hpp"
#include "binary/nvidia_tools.hpp"
#include "cli/binary/kernel_names.hpp"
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

/// Replaces each choice that a driver of this version could not act on.
void hold_to_driver(std::vector<binary::Selection>& selections, int version,
                    const std::optional<binary::Selection>& refusal_of_all) {
  for (auto& selection : selections) {
    if (refusal_of_all) {
      selection = *refusal_of_all;
    } else if (selection.image) {
      selection = binary::image_too_new_for_driver(*selection.image, version).value_or(selection);
    }
  }
}

std::vector<SharedChoice> merge_choices(std::vector<binary::Selection> selections,
                                        binary::Architecture gpu) {
  std::vector<SharedChoice> choices;
  for (auto& selection : selections) {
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

std::vector<GpuOutlook> outlooks_of(const Inspection& inspection,
                                    const std::vector<TargetGpu>& gpus,
                                    std::optional<int> driver_version) {
  auto driver = binary::Driver::from_environment();
  std::optional<binary::Selection> runtime_refusal;
  if (driver_version) {
    driver.newest_ptx = binary::newest_ptx_of_driver(*driver_version);
    runtime_refusal = binary::runtime_too_new_for_driver(inspection.binary, *driver_version);
  }
  const auto modules = modules_that_matter(inspection);
  std::vector<GpuOutlook> outlooks;
  for (const auto& gpu : gpus) {
    auto selections = selections_on(modules, gpu.architecture, driver);
    if (driver_version) {
      hold_to_driver(selections, *driver_version,
                     runtime_refusal
                         ? runtime_refusal
                         : binary::gpu_unknown_to_driver(gpu.architecture, *driver_version));
    }
    outlooks.push_back({gpu, merge_choices(std::move(selections), gpu.architecture)});
  }
  return outlooks;
}

/// A .ptx file may have been edited or cut anywhere, and only ptxas knows whether it still
/// compiles.
void require_valid_ptx(const binary::Image& image) {
  // The oldest architecture that every toolkit here compiles for also takes older PTX.
  const auto target = std::max(image.architecture, binary::Architecture{75});
  if (const auto mistake = binary::mistake_in_ptx(image.contents(), target.sm_name())) {
    throw binary::Error("it is damaged, or is not valid PTX: ptxas says " + *mistake);
  }
}

std::set<std::string> all_symbols(const std::vector<InspectedImage>& images) {
  std::set<std::string> symbols;
  for (const auto& image : images) symbols.insert(image.kernels.begin(), image.kernels.end());
  return symbols;
}

}  // namespace

Inspection inspect_file(const std::filesystem::path& file, const std::vector<TargetGpu>& gpus,
                        std::optional<int> driver_version) {
  Inspection inspection{.file = file.string(), .binary = binary::read_binary(file)};
  inspection.file_bytes = std::filesystem::file_size(file);
  try {
    inspection.images = inspect_images(inspection.binary);
    if (inspection.binary.kind == binary::FileKind::ptx) {
      require_valid_ptx(inspection.images.front().image);
    }
    inspection.names = demangle_within_limits(all_symbols(inspection.images));
    inspection.outlooks = outlooks_of(inspection, gpus, driver_version);
  } catch (const binary::Error& error) {
    throw binary::Error(fmt::format("cannot read {}: {}", inspection.file, error.what()));
  }
  return inspection;
}

}  // namespace course::cli
