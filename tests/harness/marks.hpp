// The lines of a test's CUDA program that a finding must name.
// Each ends with the comment `// here`.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// "endings.cuh:17" if the line with index 16 in `lines`, which are those of `file`, is marked.
std::optional<std::string> marked_place(const std::filesystem::path& file,
                                        const std::vector<std::string>& lines, std::size_t index);
