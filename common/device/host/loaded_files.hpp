/// \file
/// The program and the libraries that are loaded into this process, and what their files say.
#pragma once

#include "binary/host_lines.hpp"
#include "binary/host_variables.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace course::device {

/// Each table is read from the file when it is first wanted.
class LoadedFile {
 public:
  struct Symbol {
    std::string name;
    std::size_t bytes = 0;
  };

  LoadedFile(std::string file, std::uintptr_t load_bias) : path(std::move(file)), bias(load_bias) {}

  /// The file whose code or data lies at this address, or null.
  static LoadedFile* at(std::uintptr_t address);

  /// Whether the learner built it: it uses CUDA, or was linked with a library that does. An
  /// interpreter that only loads such a library is someone else's code.
  bool is_learners();
  const binary::HostLines& lines();
  const binary::HostVariables& variables();
  /// Its global and static variables, which are known without `-g`, by their linked addresses.
  const std::map<std::uintptr_t, Symbol>& data_symbols();

  const std::string path;
  const std::uintptr_t bias;  ///< An address in this process, less the same address as linked

 private:
  std::optional<bool> is_learners_;
  std::optional<binary::HostLines> lines_;
  std::optional<binary::HostVariables> variables_;
  std::optional<std::map<std::uintptr_t, Symbol>> data_symbols_;
};

}  // namespace course::device
