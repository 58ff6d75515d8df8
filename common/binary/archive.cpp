#include "binary/archive.hpp"

#include "binary/bytes.hpp"
#include "support/scan.hpp"

#include <ar.h>

#include <cstddef>

namespace course::binary {
namespace {

constexpr std::string_view thin_archive_magic = "!<thin>\n";

}  // namespace

bool is_archive(std::string_view bytes) {
  return bytes.starts_with(ARMAG) || bytes.starts_with(thin_archive_magic);
}

std::vector<ArchiveMember> read_archive(std::string_view bytes) {
  if (bytes.starts_with(thin_archive_magic)) {
    throw Error("it is a thin archive, which only names its objects: read those in its place");
  }
  std::vector<ArchiveMember> members;
  std::string_view long_names;
  Cursor cursor(bytes);
  cursor.take(SARMAG);
  while (!cursor.at_end()) {
    const auto header = cursor.take(sizeof(ar_hdr));
    auto size_text = header.substr(offsetof(ar_hdr, ar_size), sizeof(ar_hdr::ar_size));
    const auto size = support::take_number(size_text);
    if (!size || *size < 0 || !header.ends_with(ARFMAG)) {
      throw Error("it is damaged: a member of the archive has no valid header");
    }
    const auto contents = cursor.take(static_cast<std::uint64_t>(*size));
    if (*size % 2 != 0 && !cursor.at_end()) cursor.take(1);

    // "//" is the table of long names, "/12" an offset in it, and "/" the index of symbols.
    const auto name = support::trim_view(header.substr(0, sizeof(ar_hdr::ar_name)));
    auto after_slash = support::after(name, "/");
    if (name == "//") {
      long_names = contents;
    } else if (!name.starts_with('/')) {
      members.push_back({support::before_any(name, "/"), contents});
    } else if (const auto offset = support::take_number(after_slash)) {
      const auto long_name = string_at(long_names, static_cast<std::uint64_t>(*offset));
      members.push_back({long_name.substr(0, long_name.find("/\n")), contents});
    }
  }
  return members;
}

}  // namespace course::binary
