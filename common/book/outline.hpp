/// @file
/// The pages of the book, in the order of its contents.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace course::book {

struct Page {
  std::string id;                ///< The site has it as ID.html
  std::string markdown;          ///< GitHub's, starting with a `# ` title
  std::filesystem::path source;  ///< Where its links start from. Empty if it is generated
  std::string part;              ///< Its heading in the contents. Empty for the front page
  bool is_searched = true;

  [[nodiscard]] std::string title() const;
};

/// The front page, the lessons and drills in order, their hints, the tables and the manual.
std::vector<Page> outline();

}  // namespace course::book
