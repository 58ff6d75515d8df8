#include "harness/marks.hpp"

std::optional<std::string> marked_place(const std::filesystem::path& file,
                                        const std::vector<std::string>& lines, std::size_t index) {
  if (!lines.at(index).ends_with("// here")) return std::nullopt;
  return file.filename().string() + ":" + std::to_string(index + 1);
}
