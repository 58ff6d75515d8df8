/// @file
/// Builds the book with mdBook, and the reference inside it with Doxygen.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "book/outline.hpp"

namespace course::book {

/// Writes the site to `folder`/html, with the programs in the folder `tools`. Returns dead links
/// and the programs' warnings, which are errors.
std::string build_site(const std::vector<Page>& pages, const std::filesystem::path& tools,
                       const std::filesystem::path& folder);

}  // namespace course::book
