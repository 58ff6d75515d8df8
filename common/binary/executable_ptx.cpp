#include "binary/executable_ptx.hpp"

#include "binary/compatibility.hpp"
#include "binary/cubin.hpp"
#include "binary/embedded_ptx.hpp"
#include "support/text.hpp"

namespace course::binary {
namespace {

/// A cubin spells the option that changes results with one dash, and a PTX entry with two.
std::string options_as_for_ptx(std::string options) {
  const auto at = options.find(" -fmad ");
  if (at != std::string::npos) options.insert(at + 1, "-");
  return options;
}

std::vector<PtxText> ptx_behind(const Fatbin& fatbin, const Image& image) {
  if (image.kind == ImageKind::ptx) return {{image.contents(), image.ptxas_options}};
  const std::string bytes = image.contents();
  const Elf elf(bytes);
  const Cubin cubin = parse_cubin(bytes);
  const Architecture made_from =
      parse_architecture(embedded_ptx_target(elf))
          .value_or(Architecture{cubin.virtual_architecture, image.architecture.variant});
  for (const auto& other : fatbin.images) {
    if (other.kind == ImageKind::ptx && other.architecture == made_from) {
      return {{other.contents(), other.ptxas_options}};
    }
  }
  std::vector<PtxText> texts;
  for (auto& text : embedded_ptx(elf))
    texts.push_back({std::move(text), options_as_for_ptx(cubin.ptxas_options)});
  return texts;
}

/// The image of one object that went into `image`, be that a linked cubin or another object's PTX.
std::optional<Image> link_input_for(const Fatbin& object, const Image& image) {
  const Driver driver{.force_jit = image.kind == ImageKind::ptx};
  if (auto chosen = select_image(object, image.architecture, driver).image) return chosen;
  if (image.kind != ImageKind::ptx) return std::nullopt;
  // Built for a later architecture than its neighbours. Its oldest PTX is likeliest to fit.
  std::optional<Image> oldest;
  for (const auto& other : object.images) {
    if (other.kind == ImageKind::ptx && (!oldest || other.architecture < oldest->architecture))
      oldest = other;
  }
  return oldest;
}

/// libcudadevrt serves launches from device code, and is linked in whether they are used or not.
bool is_device_runtime(const PtxText& ptx) {
  return support::contains(ptx.text, "_cuda_device_runtime_");
}

}  // namespace

std::vector<PtxText> executable_ptx(const RegisteredFatbin& module, const Image& image) {
  std::vector<PtxText> texts;
  for (const auto& object : module.objects) {
    const auto input = link_input_for(object, image);
    if (!input) continue;
    for (auto& ptx : ptx_behind(object, *input)) {
      if (!is_device_runtime(ptx)) texts.push_back(std::move(ptx));
    }
  }
  return texts.empty() ? ptx_behind(module.fatbin, image) : texts;
}

std::vector<Listing> list_executable_ptx(const Binary& binary, std::string_view image_name) {
  std::vector<Listing> functions;
  for (const RegisteredFatbin& module : modules_of(binary)) {
    for (const Image& image : module.fatbin.images) {
      if (image.name() != image_name) continue;
      for (const PtxText& ptx : executable_ptx(module, image)) {
        for (Listing& function : parse_ptx_listing(ptx.text))
          functions.push_back(std::move(function));
      }
    }
  }
  return functions;
}

}  // namespace course::binary
