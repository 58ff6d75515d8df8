/// @file
/// The `.file` and `.loc` directives, which say where in the source an instruction came from.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "ptx/lexer.hpp"
#include "ptx/module.hpp"

namespace course::ptx {

/// Reads what follows `.file`, and stores the path in `files` under its number.
void parse_file_directive(Lexer& lexer, std::vector<std::string>& files);

/// Reads `.loc` directives into a list of positions.
class LocParser {
 public:
  explicit LocParser(std::vector<SourcePosition>& positions) : positions_(positions) {}

  /// Reads what follows `.loc`, and returns the index of its position.
  int parse(Lexer& lexer);

 private:
  using Place = std::tuple<int, int, int>;  // File, line and column

  static Place parse_place(Lexer& lexer);
  int add(const Place& place, int inlined_at);

  std::vector<SourcePosition>& positions_;
  std::map<Place, int> latest_;
};

}  // namespace course::ptx
