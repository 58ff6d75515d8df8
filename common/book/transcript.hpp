/// @file
/// Runs the commands that a page shows, as a learner would type them in `make shell`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "book/markdown.hpp"
#include "cli/lesson/lesson.hpp"

namespace course::book {

/// One command of a `console` block.
struct Exchange {
  std::string command;
  Lines shown;  ///< What the page says that it prints
  std::string printed;
  std::optional<int> status;  ///< Empty if the shell never finished it
};

struct Transcript {
  int line = 0;
  bool with_solution = false;
  bool must_fail = false;
  std::vector<Exchange> exchanges;
};

/// The commands of a `console` block. Throws std::runtime_error if it is not well formed.
std::vector<Exchange> parse_exchanges(const Passage& block);

/// Reads a block that is marked `run`. Throws std::runtime_error if it is not well formed.
Transcript parse_transcript(const Passage& block);

/// Runs them in order in one shell, in a scratch copy of the lesson's folder. For a page of no
/// lesson, they start at the top of a scratch checkout with every starter.
void run_transcripts(std::vector<Transcript>& transcripts,
                     const std::optional<cli::Lesson>& lesson);

}  // namespace course::book
