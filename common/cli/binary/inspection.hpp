/// @file
/// What `course inspect` finds out about a file, and its two ways of printing that.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "binary/compatibility.hpp"
#include "binary/fatbin.hpp"
#include "cli/binary/target_gpu.hpp"

namespace course::cli {

struct InspectedImage {
  binary::Image image;
  std::size_t fatbin = 0;            ///< An index into the binary's fatbins
  std::vector<std::string> kernels;  ///< Mangled
};

/// The driver's choice, and for how many of the file's modules it chooses so.
struct SharedChoice {
  binary::Selection selection;
  std::size_t modules = 0;
};

struct GpuOutlook {
  TargetGpu gpu;
  std::vector<SharedChoice> choices;  ///< The commonest first; none if there is no device code
};

struct Inspection {
  std::string file;
  std::size_t file_bytes = 0;
  binary::Binary binary;
  std::vector<InspectedImage> images;
  std::map<std::string, std::string> names;  ///< How to show each kernel's symbol
  std::vector<GpuOutlook> outlooks;
};

/// Throws binary::Error, naming the file, if it or any image in it is damaged. With no
/// `driver_version`, each GPU is taken to have a driver that is new enough for everything.
Inspection inspect_file(const std::filesystem::path& file, const std::vector<TargetGpu>& gpus,
                        std::optional<int> driver_version);

/// Long lists are summed up unless `everything` is set.
std::string inspection_as_text(const Inspection& inspection, bool everything);
std::string inspection_as_json(const Inspection& inspection);

}  // namespace course::cli
