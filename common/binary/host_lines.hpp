/// \file
/// Maps the code addresses of a linked host program or library to source lines.
#pragma once

#include "binary/elf.hpp"
#include "binary/source_line.hpp"

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace course::binary {

class HostLines {
 public:
  /// A table that finds nothing.
  HostLines() = default;
  /// Reads `.debug_line`. Throws binary::Error if that is damaged.
  explicit HostLines(const Elf& elf);

  /// `address` is as linked: a run-time address less the load bias (`dlpi_addr`). For a return
  /// address pass one less. Inlined code gives the line in the inlined function.
  [[nodiscard]] std::optional<SourceLine> find(std::uint64_t address) const;

  /// The nearest line at or before `address`, in the same run of code, whose file `wanted`
  /// accepts. That is the caller's line when `address` is in a function inlined from a header.
  [[nodiscard]] std::optional<SourceLine> find(std::uint64_t address,
                                               bool (*wanted)(const std::string& file)) const;

  /// The file that `.debug_info` means by `number`, in the unit at this offset. Empty if none.
  [[nodiscard]] std::string file(std::uint64_t unit, std::uint64_t number) const;

 private:
  struct Row {
    std::uint64_t address;
    std::size_t file;
    int line;
    bool ends_sequence;
  };
  std::vector<std::string> files_;
  std::map<std::uint64_t, std::size_t> first_files_;
  std::vector<Row> rows_;
};

/// A file that cannot be read gives a table that finds nothing.
HostLines read_host_lines(const std::filesystem::path& file);

}  // namespace course::binary
