#include "device/host/loaded_files.hpp"

#include "support/text.hpp"

#include <link.h>

#include <algorithm>
#include <mutex>
#include <span>
#include <vector>

namespace course::device {
namespace {

std::recursive_mutex files_mutex;  // a signal may arrive in the middle of a look-up

/// Empty if the file cannot be read.
binary::SharedBytes bytes_of_elf(const std::string& path) {
  try {
    binary::SharedBytes bytes = binary::map_file(path);
    const binary::Elf checked(bytes.view);
    return bytes;
  } catch (const std::exception&) {
    return {};
  }
}

/// What a file needs from others, as the loader sees it.
struct Linkage {
  bool uses_cuda = false;
  std::vector<std::string> libraries;
};

Linkage read_linkage(const std::string& path) {
  Linkage linkage;
  try {
    const binary::SharedBytes bytes = binary::map_file(path);
    const binary::Elf elf(bytes.view);
    for (binary::Cursor tags(elf.contents(".dynamic")); !tags.at_end();) {
      const auto tag = tags.read<Elf64_Dyn>();
      if (tag.d_tag != DT_NEEDED) continue;
      const std::filesystem::path name = binary::string_at(elf.contents(".dynstr"), tag.d_un.d_val);
      linkage.libraries.push_back(name.filename());
    }
    const auto is_cuda = [](const std::string& name) {
      return name.starts_with("libcudart.") || name.starts_with("libcuda.");
    };
    // A program that opens the driver with dlopen has only its name to show for that.
    const bool is_program = elf.find(".interp") != nullptr;
    linkage.uses_cuda = elf.find(".nv_fatbin") != nullptr ||
                        std::ranges::any_of(linkage.libraries, is_cuda) ||
                        (is_program && support::contains(elf.contents(".rodata"), "libcuda.so"));
  } catch (const std::exception&) {
    return {};
  }
  return linkage;
}

std::vector<std::filesystem::path> loaded_libraries() {
  std::vector<std::filesystem::path> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* list) {
        static_cast<decltype(paths)*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

}  // namespace

LoadedFile* LoadedFile::at(std::uintptr_t address) {
  struct Search {
    std::uintptr_t address, bias = 0;
    const char* name = nullptr;
  } search{address};
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* state) {
        auto& [wanted, load_bias, name] = *static_cast<Search*>(state);
        for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          const std::uintptr_t start = object->dlpi_addr + segment.p_vaddr;
          if (segment.p_type != PT_LOAD || wanted - start >= segment.p_memsz) continue;
          load_bias = object->dlpi_addr;
          name = object->dlpi_name;
          return 1;
        }
        return 0;
      },
      &search);
  if (search.name == nullptr) return nullptr;

  static std::map<std::pair<std::uintptr_t, std::string>, LoadedFile> files;
  const std::lock_guard lock(files_mutex);
  const std::string file = *search.name == '\0' ? "/proc/self/exe" : search.name;
  return &files.try_emplace({search.bias, file}, file, search.bias).first->second;
}

bool LoadedFile::is_learners() {
  const std::lock_guard lock(files_mutex);
  if (is_learners_) return *is_learners_;
  const Linkage linkage = read_linkage(path);
  const auto is_linked_and_uses_cuda = [&](const std::filesystem::path& library) {
    return std::ranges::count(linkage.libraries, library.filename().string()) != 0 &&
           read_linkage(library).uses_cuda;
  };
  is_learners_ =
      linkage.uses_cuda || std::ranges::any_of(loaded_libraries(), is_linked_and_uses_cuda);
  return *is_learners_;
}

const binary::HostLines& LoadedFile::lines() {
  const std::lock_guard lock(files_mutex);
  if (!lines_) lines_ = binary::read_host_lines(path);
  return *lines_;
}

const binary::HostVariables& LoadedFile::variables() {
  const std::lock_guard lock(files_mutex);
  if (!variables_) variables_.emplace(is_learners() ? bytes_of_elf(path) : binary::SharedBytes{});
  return *variables_;
}

const std::map<std::uintptr_t, LoadedFile::Symbol>& LoadedFile::data_symbols() {
  const std::lock_guard lock(files_mutex);
  if (data_symbols_) return *data_symbols_;
  auto& symbols = data_symbols_.emplace();
  try {
    const binary::SharedBytes bytes = binary::map_file(path);
    for (const auto& [name, symbol] : binary::Elf(bytes.view).symbols()) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT) continue;
      Symbol& known = symbols[symbol.st_value];
      if (symbol.st_size > known.bytes) known = {std::string(name), symbol.st_size};
    }
  } catch (const std::exception&) {
    symbols.clear();
  }
  return symbols;
}

}  // namespace course::device
