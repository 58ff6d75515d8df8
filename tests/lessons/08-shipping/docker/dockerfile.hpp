/// @file
/// Splits a Dockerfile into stages and instructions, and refuses what Docker's parser refuses.
#pragma once

#include "words.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <optional>

namespace docker {

struct Instruction {
  std::string keyword;                            ///< In lower case
  std::multimap<std::string, std::string> flags;  ///< {"from", "build"} for --from=build
  std::string arguments;                          ///< The rest, as written
  Variables here_documents;                       ///< The lines after <<EOF, under "<<EOF"
  int line = 0;

  [[nodiscard]] std::optional<std::string> flag(const std::string& name) const {
    const auto found = flags.find(name);
    return found != flags.end() ? std::optional(found->second) : std::nullopt;
  }

  /// The arguments, if they are a JSON list of strings. Docker takes all else as the shell form.
  [[nodiscard]] std::optional<Words> exec_form() const {
    const auto list = nlohmann::json::parse(arguments, nullptr, false);
    if (!list.is_array() || !std::ranges::all_of(list, &nlohmann::json::is_string)) return {};
    return list.get<Words>();
  }

  /// The arguments of either form, as COPY and VOLUME split them.
  [[nodiscard]] Words list() const { return exec_form().value_or(support::fields_of(arguments)); }
};

struct Stage {
  std::string base;  ///< An image or an earlier stage, before its variables are filled in
  std::string name;  ///< After AS, in lower case
  int line = 0;
  std::vector<Instruction> instructions;
};

struct Dockerfile {
  std::vector<Instruction> global_arguments;  ///< Each ARG before the first FROM
  std::vector<Stage> stages;
};

class DockerfileReader {
 public:
  explicit DockerfileReader(const std::string& text) : lines_(support::lines_of(text)) {}

  Dockerfile read() && {
    read_directives();
    Dockerfile file;
    while (skip_comments()) {
      const int line = static_cast<int>(next_) + 1;
      try {
        add(read_instruction(line), file);
      } catch (const BuildError& error) {
        throw BuildError(error.what(), line);
      }
    }
    return file;
  }

 private:
  void read_directives() {
    for (const std::string& line : lines_) {
      const Words words = support::fields_of(support::lowercase(line), "#= \t");
      if (!line.starts_with('#') || !support::contains(line, "=") || words.size() < 2) return;
      if (!is_one_of(words[0], {"syntax", "escape", "check"})) return;
      if (words[0] == "escape") escape_ = words[1][0];
    }
  }

  // Returns whether a line is left.
  bool skip_comments() {
    for (; next_ < lines_.size(); ++next_) {
      const std::string line = support::trim(lines_[next_]);
      if (!line.empty() && !line.starts_with('#')) return true;
    }
    return false;
  }

  std::string read_continued_lines() {
    std::string joined;
    do {
      const std::string& line = lines_[next_++];
      joined += line.substr(0, line.find_last_not_of(" \t") + 1);
      if (!joined.ends_with(escape_)) break;
      joined.pop_back();
    } while (skip_comments());
    return support::trim(joined);
  }

  static std::string take_word(std::string& text) {
    std::string word = text.substr(0, text.find_first_of(" \t"));
    text = support::trim(text.substr(word.size()));
    return word;
  }

  Instruction read_instruction(int line) {
    std::string text = read_continued_lines();
    const std::string keyword = take_word(text);
    Instruction instruction{.keyword = support::lowercase(keyword), .line = line};
    if (!is_one_of(instruction.keyword,
                   {"add", "arg", "cmd", "copy", "entrypoint", "env", "expose", "from",
                    "healthcheck", "label", "maintainer", "onbuild", "run", "shell", "stopsignal",
                    "user", "volume", "workdir"})) {
      throw BuildError(fmt::format(
          "Docker has no instruction `{}`. To go on from the line above, end that with \\.",
          keyword));
    }
    while (text.starts_with("--")) add_flag(take_word(text).substr(2), instruction);
    if (text.empty()) throw BuildError("this instruction has no arguments.");
    instruction.arguments = text;
    if (is_one_of(instruction.keyword, {"run", "copy", "add"})) read_here_documents(instruction);
    return instruction;
  }

  static void add_flag(const std::string& flag, Instruction& instruction) {
    static const Variables flags_of{
        {"add", "checksum chmod chown exclude keep-git-dir link unpack"},
        {"copy", "chmod chown exclude from link parents"},
        {"from", "platform"},
        {"healthcheck", "interval retries start-interval start-period timeout"},
        {"run", "device mount network security"}};
    const std::string name = flag.substr(0, flag.find('='));
    const auto known = flags_of.find(instruction.keyword);
    if (known == flags_of.end() ||
        !support::contains(" " + known->second + " ", " " + name + " ")) {
      throw BuildError(fmt::format("this instruction has no flag --{}.", name));
    }
    const bool is_switch = is_one_of(name, {"link", "parents", "keep-git-dir", "unpack"});
    if (name == flag && !is_switch) throw BuildError(fmt::format("write --{}=VALUE.", name));
    instruction.flags.emplace(name, name == flag ? "true" : flag.substr(name.size() + 1));
  }

  void read_here_documents(Instruction& instruction) {
    if (!support::contains(instruction.arguments, "<<") || instruction.exec_form()) return;
    for (const std::string& word : quoted_words(instruction.arguments)) {
      const Words marker = support::fields_of(word, "<-'\"");
      if (!word.starts_with("<<") || word.starts_with("<<<") || marker.empty()) continue;
      std::string& body = instruction.here_documents[word];
      for (; next_ < lines_.size() && support::trim(lines_[next_]) != marker[0]; ++next_) {
        body += lines_[next_] + '\n';
      }
      if (next_++ == lines_.size()) throw BuildError("no line " + marker[0] + " ends this text.");
    }
  }

  static void add(const Instruction& instruction, Dockerfile& file) {
    if (instruction.keyword == "from") {
      file.stages.push_back(begin_stage(instruction));
    } else if (!file.stages.empty()) {
      file.stages.back().instructions.push_back(instruction);
    } else if (instruction.keyword == "arg") {
      file.global_arguments.push_back(instruction);
    } else {
      throw BuildError(
          "no stage has started. Each starts with FROM, and only ARG may come before the first.");
    }
  }

  static Stage begin_stage(const Instruction& from) {
    const Words words = support::fields_of(from.arguments);
    const bool is_named = words.size() == 3 && support::lowercase(words[1]) == "as";
    if (words.size() != 1 && !is_named) {
      throw BuildError("write FROM IMAGE, or FROM IMAGE AS NAME. A comment needs its own line.");
    }
    const std::string name = is_named ? support::lowercase(words[2]) : "";
    const bool has_symbol =
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != name.npos;
    if (is_named && (has_symbol || name[0] < 'a')) {
      throw BuildError("a stage's name is a letter, and then letters, digits, `-`, `_` or `.`.");
    }
    return {.base = words[0], .name = name, .line = from.line};
  }

  Words lines_;
  std::size_t next_ = 0;
  char escape_ = '\\';
};

}  // namespace docker
