/// @file
/// A finding of the simulator as a learner reads it.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/diagnostic.hpp"

namespace course::views {

/// Source text that no file holds, by the path that its locations have.
using SourceTexts = std::map<std::string, std::string>;

/// "file:line: message", and below it that line of the file. Just the message without a line.
std::string at_location(const model::Location& location, std::string_view message,
                        const SourceTexts& texts = {});

/// Its place, kind and message on the first line; then its source lines, detail and cure. A note
/// or a remark says "note:" after its place.
std::string describe(const model::Diagnostic& finding, const SourceTexts& texts = {});

/// The notes that may explain a failure, each in a paragraph that an empty line precedes.
std::string explaining_notes(const std::vector<model::Diagnostic>& notes);

}  // namespace course::views
