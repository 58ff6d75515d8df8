/// @file
/// Reads the names and types of arrays from the program's source, since optimized PTX has neither.
/// It only labels what is shown. Where the text is too hard to read, the answer is empty.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/location.hpp"
#include "replay/base/numbers.hpp"

namespace course::replay {

/// The parts of a parameter list, which is given without its parentheses.
std::vector<std::string> split_parameters(std::string_view list);

/// The `count` parameters of the function that is defined nearest to a line: "const float* in".
std::vector<std::string> parameters_of(const std::string& function, std::size_t count,
                                       const model::Location& near);

/// The name that a parameter declares.
std::string declared_name(std::string_view parameter);

/// The type of the elements of the array or pointer that is declared nearest to a line.
std::optional<ElementType> declared_type(const std::string& name, const model::Location& near);

/// The pointer that a line such as `cudaMalloc(&out, bytes)` sets.
std::string pointer_set_at(const model::Location& call);

/// A line of source without its indentation and its comments.
std::string source_line(const model::Location& location);

}  // namespace course::replay
