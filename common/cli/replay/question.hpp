/// @file
/// Finds the bytes that `course why` is asked about, from what the first run has sent.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "cli/replay/recorded_program.hpp"
#include "grading/wrong_output.hpp"

namespace course::cli {

/// As the user writes it: `out[37]`, `out[9].y`, or `total` for `total[0]`.
struct Element {
  std::string array;
  std::uint64_t index = 0;
  std::optional<unsigned> component;

  /// Throws if the text is no such thing.
  static Element parse(const std::string& text);
};

/// The request for an element of an array that the program has a name for. Throws if it has none.
nlohmann::json question_by_name(const Element& element, const RecordedRun& survey);

/// The output that a lesson's check found wrong in this run.
std::optional<grading::WrongOutput> wrong_output_of(const RecordedRun& survey);

/// The request for an element of that output. Empty if no copy from the GPU brought it.
std::optional<nlohmann::json> question_by_copy(const Element& element,
                                               const grading::WrongOutput& output,
                                               const RecordedRun& survey);

}  // namespace course::cli
