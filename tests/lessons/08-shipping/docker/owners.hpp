/// @file
/// Which commands need root, and which of them let another user write a folder.
#pragma once

#include "utilities.hpp"

namespace docker {

/// For a mode such as 775 or a+w.
inline bool lets_others_write(const std::string& mode) {
  if (mode.find_first_not_of("01234567") != std::string::npos) {
    return support::contains(mode, "w") && !support::contains(mode, "-w") &&
           !mode.starts_with("u+");
  }
  return mode.size() >= 2 && mode.find_first_of("2367", mode.size() - 2) != std::string::npos;
}

/// For an owner such as app or 1000:1000.
inline bool is_other_than_root(const std::string& owner) {
  return !is_one_of(owner, {"root", "0", "root:root", "0:0"});
}

// The value of an option that is given as `-m 777`, `-m777`, `-pm 777` or `--mode=777`.
inline std::optional<std::string> option_value(const Command& command, char letter,
                                               const std::string& long_name) {
  const Words& words = command.arguments;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word.starts_with("--" + long_name + "=")) return word.substr(word.find('=') + 1);
    const bool is_short = word.starts_with('-') && !word.starts_with("--");
    const bool takes_next = word == "--" + long_name || (is_short && word.back() == letter);
    if (takes_next && i + 1 < words.size()) return words[i + 1];
    if (is_short && word.size() > 2 && word[1] == letter) return word.substr(2);
  }
  return std::nullopt;
}

inline Words folders_opened_by(const Command& command) {
  const std::string& name = command.name;
  if (is_one_of(name, {"chown", "chmod", "setfacl"})) {
    const Words operands = command.operands();
    if (operands.empty()) return {};
    const bool opens =
        name == "chown" ? is_other_than_root(operands[0]) : lets_others_write(operands[0]);
    return opens ? Words(operands.begin() + 1, operands.end()) : Words{};
  }
  if (is_one_of(name, {"mkdir", "install"})) {
    const bool opens = lets_others_write(option_value(command, 'm', "mode").value_or("755")) ||
                       is_other_than_root(option_value(command, 'o', "owner").value_or("root"));
    return opens ? command.operands("mog") : Words{};
  }
  if (is_one_of(name, {"useradd", "adduser"})) {
    for (const char* option : {"home-dir", "home"}) {
      if (const auto home = option_value(command, 'd', option)) return {*home};
    }
  }
  return {};
}

/// Follows what a command does to the owners of folders, and fails if its user may not run it.
inline Result change_owners(const Command& command, FileTree& files) {
  if (command.process.is_root) {
    for (const std::string& folder : folders_opened_by(command))
      files.open_to_users(command.path(folder));
    return {};
  }
  const auto denied = [&](const std::string& what) {
    return Result{fmt::format("only root may {}. Put this line before the USER line.", what)};
  };
  if (is_one_of(command.name, {"useradd", "adduser", "groupadd", "apt", "apt-get"})) {
    return denied("run " + command.name);
  }
  if (command.name != "mkdir") return {};
  for (const std::string& word : command.operands("m")) {
    const fs::path folder = command.path(word);
    if (!files.is_folder(folder) && !files.users_may_write(folder))
      return denied("make " + folder.string());
  }
  return {};
}

}  // namespace docker
