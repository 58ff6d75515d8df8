/// @file
/// Folders of build products, found by a description of all that went into them.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace course::support {

/// Sixteen hex digits that tell one text from another. Not cryptographic.
std::string digest(std::string_view text);

/// The folder for `key` in `cache`. Unless it is there already, `fill` makes its contents and says
/// whether they are worth keeping. Safe between processes, and after a kill at any moment.
std::filesystem::path cache_entry(const std::filesystem::path& cache, const std::string& key,
                                  const std::function<bool(const std::filesystem::path&)>& fill);

/// Replaces the path of any entry in `text`, up to the slash that ends it.
std::string replace_entry_paths(std::string text, const std::filesystem::path& cache,
                                std::string_view replacement);

}  // namespace course::support
