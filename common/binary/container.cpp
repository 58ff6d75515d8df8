#include "binary/container.hpp"

#include "support/scan.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace course::binary {
namespace {

struct ContainerHeader {
  static constexpr std::uint32_t expected_magic = 0xBA55ED50;

  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t entries_size;
};

/// Where a string lies, counted from the start of its entry.
struct StringPlace {
  std::uint32_t offset;
  std::uint32_t length;
};

struct EntryHeader {
  enum Kind : std::uint16_t { ptx = 1, cubin = 2, lto_ir = 8 };
  enum Flag : std::uint64_t {
    debug = 0x2,
    lz4 = 0x2000,
    zstd = 0x8000,
    specific = 0x100000,
    family = 0x200000,
  };

  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t padded_size;
  std::uint32_t compressed_size;
  std::uint32_t options_place;  ///< The offset of a StringPlace, or 0
  std::uint16_t minor_version;
  std::uint16_t major_version;
  std::uint32_t architecture;
  StringPlace source_name;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t unpacked_size;

  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
};
static_assert(sizeof(EntryHeader) == 64);

std::string entry_string(std::string_view entry, StringPlace place) {
  return std::string(support::trim_view(string_at(slice(entry, place.offset, place.length), 0)));
}

std::optional<ImageKind> kind_of(const EntryHeader& header) {
  switch (header.kind) {
    case EntryHeader::ptx:
      return ImageKind::ptx;
    case EntryHeader::cubin:
      return ImageKind::cubin;
    case EntryHeader::lto_ir:
      return ImageKind::lto_ir;
    default:
      return std::nullopt;
  }
}

Image read_entry(std::string_view entry, const EntryHeader& header, ImageKind kind) {
  if (header.architecture < 10 || header.architecture > 999) {
    throw Error(fmt::format("it is damaged: an image claims architecture {}", header.architecture));
  }
  Image image;
  image.kind = kind;
  image.architecture.number = static_cast<int>(header.architecture);
  if (header.has(EntryHeader::family)) image.architecture.variant = Variant::family;
  if (header.has(EntryHeader::specific)) image.architecture.variant = Variant::specific;
  image.debug = header.has(EntryHeader::debug);
  image.source_name = entry_string(entry, header.source_name);
  if (kind == ImageKind::ptx) {
    image.ptx_version = {header.major_version, header.minor_version};
    if (header.options_place != 0) {
      image.ptxas_options = entry_string(entry, read_at<StringPlace>(entry, header.options_place));
    }
  }

  image.stored = slice(entry, header.header_size, header.padded_size);
  image.size = image.stored.size();
  if (header.has(EntryHeader::lz4) || header.has(EntryHeader::zstd)) {
    image.compression = header.has(EntryHeader::zstd) ? Compression::zstd : Compression::lz4;
    image.stored = slice(image.stored, 0, header.compressed_size);
    image.size = header.unpacked_size;
  }
  return image;
}

Fatbin read_entries(std::string_view entries, const std::shared_ptr<const void>& owner) {
  Fatbin fatbin;
  while (!entries.empty()) {
    const auto header = read_at<EntryHeader>(entries, 0);
    if (header.header_size < sizeof(EntryHeader)) {
      throw Error("it is damaged: a fatbin entry has too short a header");
    }
    const auto payload = slice(entries, header.header_size, header.padded_size);
    const auto entry = entries.substr(0, header.header_size + payload.size());
    // NVIDIA's libraries also hold entries that are not code, such as indexes.
    if (const auto kind = kind_of(header)) {
      fatbin.images.push_back(read_entry(entry, header, *kind));
      fatbin.images.back().owner = owner;
    }
    entries.remove_prefix(entry.size());
  }
  return fatbin;
}

Fatbin read_loaded_container(const char* start) {
  if (start == nullptr || !is_container({start, sizeof(ContainerHeader)})) {
    throw Error("the program registered device code that is not a fatbin");
  }
  return read_containers({container_at(start)}).front().fatbin;
}

}  // namespace

bool is_container(std::string_view bytes) {
  return bytes.size() >= sizeof(std::uint32_t) &&
         read_at<std::uint32_t>(bytes, 0) == ContainerHeader::expected_magic;
}

std::string_view container_at(const char* start) {
  const auto header = read_at<ContainerHeader>({start, sizeof(ContainerHeader)}, 0);
  return {start, std::max(sizeof header, header.header_size + header.entries_size)};
}

std::vector<PlacedFatbin> read_containers(const SharedBytes& bytes) {
  std::vector<PlacedFatbin> result;
  // The linker pads between containers with zeros.
  auto offset = bytes.view.find_first_not_of('\0');
  while (offset != std::string_view::npos) {
    const auto rest = bytes.view.substr(offset);
    const auto header = read_at<ContainerHeader>(rest, 0);
    if (!is_container(rest) || header.header_size < sizeof(ContainerHeader)) {
      throw Error("it is damaged: a fatbin in it has no valid header");
    }
    const auto entries = slice(rest, header.header_size, header.entries_size);
    result.push_back({offset, read_entries(entries, bytes.owner)});
    offset = bytes.view.find_first_not_of('\0', offset + header.header_size + entries.size());
  }
  return result;
}

RegisteredFatbin read_module(const void* wrapper) {
  const auto& registered = *static_cast<const Wrapper*>(wrapper);
  if (registered.magic != Wrapper::expected_magic) {
    throw Error("the program registered device code in a wrapper of an unknown format");
  }
  RegisteredFatbin module{read_loaded_container(registered.container), {}};
  if (registered.version == Wrapper::device_linked_version) {
    module.fatbin.device_linked = true;
    for (const auto* object = registered.objects; object != nullptr && *object != nullptr;
         ++object) {
      module.objects.push_back(read_loaded_container(*object));
      module.objects.back().link_input = true;
    }
  }
  return module;
}

}  // namespace course::binary
