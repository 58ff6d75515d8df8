/// @file
/// Strict reading of our TOML files, in which a misspelt key would silently weaken an exercise.
/// Slow to compile: only for the files that read one.
#pragma once

#define TOML_ENABLE_FORMATTERS 0
#include <fmt/format.h>

#include <toml++/toml.h>
#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace course::cli::toml_file {

[[noreturn]] inline void reject(const toml::source_region& where, std::string_view why) {
  throw std::runtime_error(
      fmt::format("{}:{}: {}", where.path ? *where.path : "", where.begin.line, why));
}

inline toml::table read(const std::filesystem::path& path) {
  try {
    return toml::parse(support::read_file(path), path.string());
  } catch (const toml::parse_error& error) {
    reject(error.source(), error.description());
  }
}

inline void allow_keys(const toml::table& table, std::initializer_list<std::string_view> keys) {
  for (const auto& [key, value] : table) {
    if (std::ranges::find(keys, key.str()) == keys.end()) {
      reject(value.source(), fmt::format("unknown key `{}`", key.str()));
    }
  }
}

inline std::string text(const toml::node* node, std::string fallback = {}) {
  if (node == nullptr) return fallback;
  if (!node->is_string()) reject(node->source(), "expected a string");
  return node->as_string()->get();
}

/// A list of strings, or one string.
inline std::vector<std::string> texts(const toml::node* node) {
  if (node == nullptr) return {};
  if (!node->is_array()) return {text(node)};
  std::vector<std::string> values;
  for (const auto& element : *node->as_array()) values.push_back(text(&element));
  return values;
}

}  // namespace course::cli::toml_file
