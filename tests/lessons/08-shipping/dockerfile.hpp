/// @file
/// Reads a Dockerfile into its stages, with variables filled in.
#pragma once

#include "support/text.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace dockerfile {

using Variables = std::map<std::string, std::string>;

struct Step {
  std::string keyword;             ///< In lower case
  std::vector<std::string> words;  ///< Of either the shell form or the JSON form
  Variables options;               ///< "from" for --from=build
  std::filesystem::path folder;    ///< The WORKDIR in force
  int line = 0;

  /// A path of this step, made absolute.
  [[nodiscard]] std::filesystem::path path(const std::string& word) const {
    return (folder / word).lexically_normal();
  }
};

struct Stage {
  std::string image;
  std::string name;  ///< After AS, or else its number
  int line = 0;
  std::vector<Step> steps;
  Variables environment;
  std::filesystem::path folder = "/";

  [[nodiscard]] std::vector<Step> all(std::string_view keyword) const {
    std::vector<Step> found;
    std::ranges::copy_if(steps, std::back_inserter(found),
                         [&](const Step& step) { return step.keyword == keyword; });
    return found;
  }
};

/// Fills in $NAME and ${NAME}. Unknown names stay as they are.
inline std::string expand(std::string text, const Variables& variables) {
  // Backwards, so that $AB is met before $A.
  for (auto entry = variables.rbegin(); entry != variables.rend(); ++entry) {
    text = course::support::replace_all(text, "${" + entry->first + "}", entry->second);
    text = course::support::replace_all(text, "$" + entry->first, entry->second);
  }
  return text;
}

/// Each instruction, joined over its backslashes, by the number of its first line.
inline std::map<int, std::string> instructions(const std::string& text) {
  std::map<int, std::string> joined;
  int number = 0;
  int first = 0;
  for (const std::string& raw : course::support::lines_of(text)) {
    ++number;
    std::string line = course::support::trim(raw);
    if (line.empty() || line.front() == '#') continue;
    if (first == 0) first = number;
    const bool continues = line.back() == '\\';
    if (continues) line.pop_back();
    joined[first] += line + ' ';
    if (!continues) first = 0;
  }
  return joined;
}

inline Step read_step(const std::string& text, int line) {
  Step step;
  step.line = line;
  for (const std::string& word : course::support::fields_of(text, " \t[],\"'")) {
    const std::size_t equals = word.find('=');
    if (step.keyword.empty()) {
      step.keyword = course::support::lowercase(word);
    } else if (step.words.empty() && word.starts_with("--")) {
      step.options[word.substr(2, equals - 2)] = word.substr(equals + 1);
    } else if (!step.words.empty() && step.words.back().ends_with('=')) {
      step.words.back() += word;  // The value was in quotes
    } else {
      step.words.push_back(word);
    }
  }
  return step;
}

/// The assignments of an ARG or ENV: NAME=VALUE..., or the older NAME VALUE.
inline void assign(const Step& step, Variables& variables) {
  if (step.words.size() == 2 && step.words[0].find('=') == std::string::npos) {
    variables[step.words[0]] = step.words[1];
  }
  for (const std::string& word : step.words) {
    const std::size_t equals = word.find('=');
    if (equals != std::string::npos) variables[word.substr(0, equals)] = word.substr(equals + 1);
  }
}

/// A stage that starts from an earlier one takes over its image, steps and settings.
inline Stage begin_stage(const Step& from, const std::vector<Stage>& earlier) {
  const auto base =
      std::ranges::find(earlier, course::support::lowercase(from.words[0]), &Stage::name);
  Stage stage = base != earlier.end() ? *base : Stage{};
  if (base == earlier.end()) {
    stage.image = from.words[0];
    stage.line = from.line;
  }
  stage.name = from.words.size() > 2 ? course::support::lowercase(from.words[2])
                                     : std::to_string(earlier.size());
  return stage;
}

inline std::vector<Stage> read(const std::string& text) {
  std::vector<Stage> stages;
  Variables variables;
  for (const auto& [line, instruction] : instructions(text)) {
    Step step = read_step(expand(instruction, variables), line);
    if (step.keyword == "arg" || step.keyword == "env") assign(step, variables);
    if (step.keyword == "from" && !step.words.empty()) {
      stages.push_back(begin_stage(step, stages));
    } else if (!stages.empty()) {
      Stage& stage = stages.back();
      step.folder = stage.folder;
      if (step.keyword == "env") assign(step, stage.environment);
      if (step.keyword == "workdir" && !step.words.empty()) stage.folder = step.path(step.words[0]);
      stage.steps.push_back(step);
    }
  }
  return stages;
}

}  // namespace dockerfile
