/// @file
/// The Markdown files that the course is written in.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/lesson/lesson.hpp"

namespace course::book {

/// The lesson's README.md, and then the other pages beside it.
std::vector<std::filesystem::path> lesson_pages(const cli::Lesson& lesson);

/// The top README.md, and then the pages under docs/ in the order of the table that it ends with.
std::vector<std::filesystem::path> manual_pages();

/// The file that `<!-- file: NAME -->` means on a page: beside the page, or else from the root.
std::filesystem::path quoted_file(const std::filesystem::path& page, const std::string& name);

/// For a file in lessons/ that a learner may have edited, the untouched one. Otherwise the same.
std::filesystem::path as_it_started(const std::filesystem::path& file);

}  // namespace course::book
