#include "cli/run/executable.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "binary/bytes.hpp"
#include "binary/elf.hpp"
#include "binary/executable_ptx.hpp"
#include "binary/fatbin.hpp"
#include "cli/fetched.hpp"
#include "cli/places.hpp"
#include "cudart/scope.hpp"
#include "grading/machine.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"
#include "toolchain/locate.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

constexpr int cuda_major_version = CUDART_VERSION / 1000;

std::string processor_name(int machine) {
  return machine == EM_X86_64    ? "x86-64"
         : machine == EM_AARCH64 ? "64-bit Arm"
                                 : "another processor";
}

// Throws the end of a sentence that starts with the file's name.
void require_program_for_this_machine(std::string_view bytes) {
  const auto ours = binary::read_at<Elf64_Ehdr>(binary::map_file("/proc/self/exe").view, 0);
  const auto header = binary::read_at<Elf64_Ehdr>(bytes, 0);
  if (header.e_machine == EM_CUDA) {
    throw std::runtime_error("it holds only device code. Run the program that loads it");
  }
  if (header.e_machine != ours.e_machine || header.e_ident[EI_CLASS] != ELFCLASS64) {
    throw std::runtime_error(
        fmt::format("it was built for {}, and this machine is {}. Give its .cu files instead",
                    processor_name(header.e_machine), processor_name(ours.e_machine)));
  }
  if ((header.e_type != ET_EXEC && header.e_type != ET_DYN) || header.e_entry == 0) {
    throw std::runtime_error("it is a library or an object file, and no program");
  }
}

// A link by nvcc adds a module with no kernel, which is never loaded.
std::vector<binary::RegisteredFatbin> modules_with_kernels(const fs::path& file) {
  auto modules = binary::modules_of(binary::read_binary(file));
  std::erase_if(modules, [](const binary::RegisteredFatbin& module) {
    return module.fatbin.images.empty() || module.fatbin.images.front().kernels().empty();
  });
  return modules;
}

bool has_ptx(const binary::RegisteredFatbin& module) {
  return std::ranges::any_of(module.fatbin.images, [&](const binary::Image& image) {
    return !binary::executable_ptx(module, image).empty();
  });
}

std::string link_name(const std::string& library) {
  return library.substr(0, library.find(".so")) + ".so";
}

}  // namespace

Executable::Executable(const fs::path& file, Origin origin)
    : file_(file.has_parent_path() ? file : "." / file), origin_(origin) {
  try {
    const binary::SharedBytes bytes = binary::map_file(file);
    require_program_for_this_machine(bytes.view);
    const binary::Elf elf(bytes.view);
    is_dynamic_ = elf.find(".interp") != nullptr;
    if (origin == Origin::given && elf.find(".nv_fatbin") != nullptr) {
      const auto modules = modules_with_kernels(file);
      has_kernels_ = !modules.empty();
      has_ptx_ = std::ranges::any_of(modules, has_ptx);
    }
    if (access(file.c_str(), X_OK) != 0) {
      throw std::runtime_error("it may not be executed. Try: chmod +x " +
                               support::shell_quote(file.string()));
    }
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        support::printable(fmt::format("cannot run {}: {}", file.string(), error.what())));
  }
}

std::vector<Executable::Library> Executable::libraries(support::Environment environment) const {
  if (!is_dynamic_) return {};
  // The loader then lists them, as for ldd, and does not start the program.
  environment["LD_TRACE_LOADED_OBJECTS"] = "1";
  environment["LD_PRELOAD"] = std::nullopt;
  const auto outcome = support::run({.argv = {file_}, .environment = std::move(environment)});
  std::vector<Library> listed;
  for (const std::string& line : support::lines_of(outcome.out)) {
    const std::string_view place = support::after(line, " => ");
    if (place.empty()) continue;
    listed.push_back(
        {std::string(support::first_word(support::trim_view(line))), place != "not found"});
  }
  return listed;
}

std::optional<Unsimulated> Executable::unsimulated() const {
  const fs::path stand_ins = grading::stand_in_folder(simulator_library());
  bool has_shared_api = false;
  for (const auto& [name, is_found] : libraries({})) {
    const bool is_runtime = name.starts_with("libcudart.");
    const bool has_stand_in = is_runtime
                                  ? name == fmt::format("libcudart.so.{}", cuda_major_version)
                                  : fs::exists(stand_ins / name);
    if (has_stand_in) {
      has_shared_api = has_shared_api || is_runtime || name.starts_with("libcuda.");
    } else if (is_runtime || fs::exists(stand_ins / link_name(name))) {
      return Unsimulated{
          fmt::format("{}, which belongs to another version of CUDA", name),
          fmt::format("It stands in for CUDA {}. Give `run` the program's .cu files, "
                      "and it builds them with that version.",
                      cuda_major_version)};
    } else if (const auto closed = cudart::closed_library(name)) {
      return Unsimulated{std::string(*closed)};
    }
  }
  if (!has_kernels_ || (has_shared_api && has_ptx_)) return std::nullopt;
  return Unsimulated{
      has_shared_api ? "SASS, and this program's kernels come without their PTX"
                     : "a statically linked CUDA runtime, which is nvcc's default",
      "Rebuild with `nvcc -cudart shared -lineinfo -g`, or give `run` the .cu files."};
}

fs::path Executable::folder_with(const std::string& library) const {
  fs::path folder = toolchain::toolkit_library_folder();
  if (!fs::exists(folder / library)) {
    if (library.starts_with("libnvrtc.")) folder = fetch("nvrtc") / "lib";
    if (library.starts_with("libcublas")) folder = fetch("cublas") / "lib";
  }
  if (fs::exists(folder / library)) return folder;
  throw std::runtime_error(
      fmt::format("the program needs {}, which the loader cannot find. Add its folder to "
                  "LD_LIBRARY_PATH",
                  support::printable(library)));
}

support::Process Executable::process_on(const binary::Gpu* simulated) const {
  support::Environment environment;
  if (simulated != nullptr) {
    environment = simulated_on(*simulated);
  } else {
    grading::drop_inherited_simulator(environment);
  }
  for (const auto& [name, is_found] : libraries(environment)) {
    if (simulated != nullptr) {
      if (name.starts_with("libcudart.")) continue;
      // A program's RPATH may lead to NVIDIA's own library, and only a preloaded one comes first.
      const std::string alias = "libcourse-" + name;
      if (fs::exists(grading::stand_in_folder(simulator_library()) / alias)) {
        environment["LD_PRELOAD"] = environment["LD_PRELOAD"].value_or("") + ':' + alias;
      }
    }
    if (is_found) continue;
    auto& search_path = environment["LD_LIBRARY_PATH"];
    search_path = (search_path ? *search_path + ':' : "") + folder_with(name).string();
  }
  return {.argv = {file_}, .environment = std::move(environment)};
}

RunVerdict Executable::review(RunVerdict verdict, bool used_cuda) const {
  if (origin_ == Origin::given && !used_cuda && verdict.code == model::ExitCode::pass) {
    verdict.message = "the program made no CUDA call, so there was nothing to check.";
  }
  return verdict;
}

}  // namespace course::cli
