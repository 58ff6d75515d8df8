/// @file
/// What the common commands of a base image do to a FileTree.
#pragma once

#include "shell.hpp"

namespace docker {

/// One command, with its options told from its operands.
struct Command {
  std::string name;
  Words arguments;
  Process process;

  [[nodiscard]] fs::path path(const std::string& word) const {
    return resolve(process.folder, word);
  }

  /// Whether one of these letters is among the short options, or `--long_name` is given.
  [[nodiscard]] bool has_option(std::string_view letters, const std::string& long_name) const {
    return std::ranges::any_of(arguments, [&](const std::string& word) {
      if (word.starts_with("--")) return word.substr(2) == long_name;
      return word.starts_with('-') && word.find_first_of(letters) != std::string::npos;
    });
  }

  /// Without the options, and the word after each that ends in one of `letters_with_value`.
  [[nodiscard]] Words operands(std::string_view letters_with_value = "") const {
    Words words;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string& word = arguments[i];
      if (!word.starts_with('-')) {
        words.push_back(word);
      } else if (!word.starts_with("--") && letters_with_value.find(word.back()) != word.npos) {
        ++i;
      }
    }
    return words;
  }

  [[nodiscard]] Result misses(const fs::path& missing) const {
    return {fmt::format("{} finds no {}.", name, missing.string())};
  }
};

// cp, mv, install and ln. A link is taken for a copy.
inline Result copy_files(const Command& command, FileTree& files) {
  const bool is_install = command.name == "install";
  Words operands = command.operands(is_install ? "mog" : "");
  if (operands.size() < 2) return {command.name + " needs a source and a target."};
  const bool target_is_first = command.has_option("t", "target-directory");
  if (target_is_first) std::ranges::rotate(operands, operands.begin() + 1);
  const fs::path target = command.path(operands.back());
  const bool into_folder =
      target_is_first || operands.back().ends_with('/') || files.is_folder(target);
  const fs::path folder = into_folder ? target : target.parent_path();
  if (!files.may_have(folder) && !command.has_option("D", "parents")) return command.misses(folder);

  operands.pop_back();
  for (const std::string& word : operands) {
    const bool is_symlink = command.name == "ln" && command.has_option("s", "symbolic");
    const fs::path source = is_symlink ? resolve(folder, word) : command.path(word);
    if (!files.may_have(source) && !is_symlink) return command.misses(source);
    const bool keeps_name = into_folder && fs::path(word).filename() != ".";
    files.copy(files, source, keeps_name ? target / source.filename() : target);
    if (command.name == "mv") files.remove(source);
  }
  return {};
}

inline Result make_folders(const Command& command, FileTree& files) {
  for (const std::string& word : command.operands("mog")) {
    const fs::path folder = command.path(word);
    if (!command.has_option("pd", "parents")) {
      if (files.find(folder) != nullptr) return {"mkdir finds " + word + " there already."};
      if (!files.may_have(folder.parent_path())) return command.misses(folder.parent_path());
    }
    files.put(folder, {});
  }
  return {};
}

inline Result remove_files(const Command& command, FileTree& files) {
  for (const std::string& word : command.operands()) {
    const fs::path path = command.path(word);
    if (!files.may_have(path) && !command.has_option("f", "force")) return command.misses(path);
    files.remove(path);
  }
  return {};
}

inline Result change_modes(const Command& command, FileTree& files) {
  const Words operands = command.operands();
  for (std::size_t i = 1; i < operands.size(); ++i) {
    const fs::path path = command.path(operands[i]);
    if (!files.may_have(path)) return command.misses(path);
    if (!files.is_folder(path) || command.has_option("R", "recursive")) {
      files.change_mode(path, operands[0]);
    }
  }
  return {};
}

// `test`, and `[`. A question that is not about one file or about text is taken to hold.
inline Result test_condition(const Command& command, const FileTree& files) {
  Words words = command.arguments;
  std::erase_if(words, [](const std::string& word) { return word == "]" || word == "]]"; });
  const bool negated = !words.empty() && words[0] == "!";
  if (negated) words.erase(words.begin());
  bool holds = true;
  if (words.size() == 3 && is_one_of(words[1], {"=", "==", "!="})) {
    holds = (words[0] == words[2]) != (words[1] == "!=");
  } else if (words.size() == 2 && is_one_of(words[0], {"-n", "-z"})) {
    holds = words[1].empty() == (words[0] == "-z");
  } else if (words.size() == 2) {
    holds = files.may_have(command.path(words[1]));
  }
  if (holds != negated) return {};
  return {fmt::format("the test `{}` fails.", support::join(command.arguments, " "))};
}

/// Any command that is not known here, such as apt-get, is taken to succeed and to change nothing.
inline Result run_utility(const Command& command, FileTree& files) {
  const std::string& name = command.name;
  if (name == "mkdir" || (name == "install" && command.has_option("d", "directory"))) {
    return make_folders(command, files);
  }
  if (is_one_of(name, {"cp", "mv", "install", "ln"})) return copy_files(command, files);
  if (name == "rm") return remove_files(command, files);
  if (name == "chmod") return change_modes(command, files);
  if (is_one_of(name, {"test", "[", "[["})) return test_condition(command, files);
  if (name == "false") return {"`false` fails."};
  if (name == "pwd") return {.output = command.process.folder};
  if (name == "nproc") return {.output = "2"};
  if (name == "echo" || name == "printf") {
    return {.output =
                support::replace_all(support::join(command.operands(), " "), "\\n", "\n") + '\n'};
  }
  if (is_one_of(name, {"cuobjdump", "du", "file", "ldd", "ls", "stat", "strip", "wc"})) {
    for (const std::string& word : command.operands("o")) {
      const fs::path path = command.path(word);
      if (path.filename() == "brighten" && !files.may_have(path)) return command.misses(path);
    }
  }
  return {};
}

}  // namespace docker
