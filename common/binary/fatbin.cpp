#include "binary/fatbin.hpp"

#include "binary/archive.hpp"
#include "binary/container.hpp"
#include "binary/cubin.hpp"
#include "binary/elf.hpp"
#include "binary/names.hpp"
#include "binary/ptx_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <map>
#include <set>

namespace course::binary {
namespace {

/// Where the containers made by a device link lie, as their wrappers give it.
std::set<std::uint64_t> device_linked_addresses(const Elf& elf) {
  std::set<std::uint64_t> addresses;
  const Elf::Section* section = elf.find(".nvFatBinSegment");
  if (section == nullptr) return addresses;
  const auto wrappers = elf.contents(*section);
  for (std::size_t at = 0; at + sizeof(Wrapper) <= wrappers.size(); at += alignof(Wrapper)) {
    const auto wrapper = read_at<Wrapper>(wrappers, at);
    if (wrapper.magic != Wrapper::expected_magic ||
        wrapper.version != Wrapper::device_linked_version) {
      continue;
    }
    // Some linkers leave the pointer zero, and its value in a dynamic relocation.
    const auto pointer = at + offsetof(Wrapper, container);
    auto address = read_at<std::uint64_t>(wrappers, pointer);
    if (address == 0) address = elf.relocations(".dyn")[section->header.sh_addr + pointer].addend;
    addresses.insert(address);
  }
  return addresses;
}

std::vector<Fatbin> read_host_elf(const Elf& elf, const std::shared_ptr<const void>& owner) {
  const bool is_linked = elf.header().e_type != ET_REL;
  const auto linked_at = is_linked ? device_linked_addresses(elf) : std::set<std::uint64_t>{};
  std::vector<Fatbin> fatbins;
  for (const auto& section : elf.sections()) {
    const bool is_relocatable = section.name == "__nv_relfatbin";
    if (!is_relocatable && section.name != ".nv_fatbin") continue;
    for (auto& [offset, fatbin] : read_containers({elf.contents(section), owner})) {
      fatbin.link_input = is_relocatable && is_linked;
      fatbin.device_linked = linked_at.contains(section.header.sh_addr + offset);
      fatbins.push_back(std::move(fatbin));
    }
  }
  return fatbins;
}

FileKind host_kind(const Elf& elf) {
  if (elf.header().e_type == ET_REL) return FileKind::object;
  // A position-independent executable differs from a library in naming a program loader.
  const bool runs = elf.header().e_type == ET_EXEC || elf.find(".interp") != nullptr;
  return runs ? FileKind::executable : FileKind::shared_library;
}

/// A .cubin or .ptx file, as a fatbin of that one image.
Fatbin single_image(const SharedBytes& bytes, ImageKind kind, Architecture architecture,
                    PtxVersion version = {}) {
  return {{Image{.kind = kind,
                 .architecture = architecture,
                 .ptx_version = version,
                 .size = bytes.view.size(),
                 .stored = bytes.view,
                 .owner = bytes.owner}}};
}

Binary read_static_library(const SharedBytes& bytes) {
  Binary binary{FileKind::static_library, {}};
  for (const auto& member : read_archive(bytes.view)) {
    if (!Elf::is_elf(member.bytes)) continue;
    for (auto& fatbin : read_host_elf(Elf(member.bytes), bytes.owner)) {
      fatbin.member = member.name;
      binary.fatbins.push_back(std::move(fatbin));
    }
  }
  return binary;
}

Binary read_any_format(const SharedBytes& bytes) {
  if (bytes.view.empty()) throw Error("it is empty");
  if (is_archive(bytes.view)) return read_static_library(bytes);
  if (is_container(bytes.view)) {
    Binary binary{FileKind::fatbin, {}};
    for (auto& placed : read_containers(bytes)) binary.fatbins.push_back(std::move(placed.fatbin));
    return binary;
  }
  if (Elf::is_elf(bytes.view)) {
    const Elf elf(bytes.view);
    if (!elf.is_cubin()) return {host_kind(elf), read_host_elf(elf, bytes.owner)};
    return {FileKind::cubin,
            {single_image(bytes, ImageKind::cubin, parse_cubin(bytes.view).architecture)}};
  }
  if (const auto ptx = read_ptx_header(bytes.view)) {
    return {FileKind::ptx, {single_image(bytes, ImageKind::ptx, ptx->target, ptx->version)}};
  }
  throw Error("it is not an executable, object, library, fatbin, cubin or PTX file");
}

}  // namespace

std::string_view to_string(FileKind kind) {
  switch (kind) {
    case FileKind::executable:
      return "executable";
    case FileKind::shared_library:
      return "shared library";
    case FileKind::object:
      return "object file";
    case FileKind::static_library:
      return "static library";
    case FileKind::fatbin:
      return "fatbin";
    case FileKind::cubin:
      return "cubin";
    case FileKind::ptx:
      return "PTX file";
  }
  return "file";
}

std::vector<std::string> Binary::names(ImageKind wanted) const {
  std::map<Architecture, std::string> sorted;
  for (const auto& fatbin : fatbins) {
    for (const auto& image : fatbin.images) {
      if (image.kind == wanted) sorted[image.architecture] = image.name();
    }
  }
  std::vector<std::string> result;
  result.reserve(sorted.size());
  for (const auto& entry : sorted) result.push_back(entry.second);
  return result;
}

std::vector<Image> Binary::images_with(std::string_view kernel) const {
  const auto is_wanted = [&](const std::string& symbol) { return kernel_matches(symbol, kernel); };
  std::vector<Image> found;
  for (const auto& fatbin : fatbins) {
    for (const auto& image : fatbin.images) {
      if (std::ranges::any_of(image.kernels(), is_wanted)) found.push_back(image);
    }
  }
  return found;
}

Binary read_binary(const std::filesystem::path& file) {
  try {
    return read_any_format(map_file(file));
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read {}: {}", file.string(), error.what()));
  }
}

Binary parse_binary(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return read_any_format({*owner, owner});
}

std::string_view image_at(const char* start) {
  // Neither magic number has a zero byte, so this stays inside even the shortest text.
  const std::string_view magic(start, strnlen(start, SELFMAG));
  if (is_container(magic)) return container_at(start);
  if (!Elf::is_elf(magic)) return start;
  const auto elf = read_at<Elf64_Ehdr>({start, sizeof(Elf64_Ehdr)}, 0);
  return {start, std::max(elf.e_shoff + std::size_t{elf.e_shnum} * elf.e_shentsize,
                          elf.e_phoff + std::size_t{elf.e_phnum} * elf.e_phentsize)};
}

std::vector<RegisteredFatbin> modules_of(const Binary& binary) {
  std::vector<RegisteredFatbin> modules;
  std::vector<Fatbin> objects;
  for (const auto& fatbin : binary.fatbins) {
    if (fatbin.link_input) {
      objects.push_back(fatbin);
    } else {
      modules.push_back({fatbin, {}});
    }
  }
  // Objects that never met a device link are not registered, and so belong to no module.
  const auto linked = std::ranges::find_if(
      modules, [](const RegisteredFatbin& m) { return m.fatbin.device_linked; });
  if (linked != modules.end()) linked->objects = std::move(objects);
  return modules;
}

}  // namespace course::binary
