/// @file
/// The files of an image, in memory. Every path is absolute, and has no slash at its end.
#pragma once

#include "words.hpp"

#include <filesystem>
#include <set>

namespace docker {

namespace fs = std::filesystem;

struct File {
  enum class Kind {
    folder,
    tool,      ///< A program of the CUDA toolkit
    source,    ///< From the lesson's folder
    written,   ///< By the Dockerfile itself
    compiled,  ///< An object, a cubin or PTX
    program,
  };

  Kind kind = Kind::folder;
  std::string text;
  std::set<std::string> built_with;  ///< The options and sources that nvcc made it from
  bool executable = false;
};

/// `path` as it is seen from `folder`.
inline fs::path resolve(const fs::path& folder, const fs::path& path) {
  const fs::path whole = (folder / path).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

/// Whether a path is a folder, or lies within it.
inline bool within(const fs::path& path, const fs::path& folder) {
  return (path / "").string().starts_with((folder / "").string());
}

/// Whether a base image may have this path. The tree holds only those of its files that matter.
inline bool may_be_in_base_image(const fs::path& path) {
  if (support::contains(path.string(), "brighten")) return false;
  if (within(path, "/usr/local/bin") || within(path, "/usr/src")) return false;
  return std::ranges::any_of(
      Words{"/bin", "/dev", "/etc", "/lib", "/proc", "/sbin", "/usr", "/var"},
      [&](const std::string& folder) { return within(path, folder); });
}

class FileTree {
 public:
  [[nodiscard]] const std::map<fs::path, File>& all() const { return files_; }

  [[nodiscard]] const File* find(const fs::path& path) const {
    const auto found = files_.find(path);
    return found != files_.end() ? &found->second : nullptr;
  }

  [[nodiscard]] bool is_folder(const fs::path& path) const {
    return find(path) != nullptr && find(path)->kind == File::Kind::folder;
  }

  [[nodiscard]] bool may_have(const fs::path& path) const {
    return find(path) != nullptr || may_be_in_base_image(path);
  }

  /// The paths that a pattern with *, ? or [] matches. One without those matches only itself.
  [[nodiscard]] std::vector<fs::path> matching(const fs::path& pattern) const {
    std::vector<fs::path> paths;
    for (const auto& [path, file] : files_) {
      if (fnmatch(pattern.c_str(), path.c_str(), FNM_PATHNAME) == 0) paths.push_back(path);
    }
    return paths;
  }

  /// Also makes the folders above it.
  void put(const fs::path& path, const File& file) {
    if (file.kind != File::Kind::folder) remove(path);
    files_[path] = file;
    for (fs::path above = path; above.has_relative_path();) {
      above = above.parent_path();
      files_[above] = {};
    }
  }

  void remove(const fs::path& path) {
    std::erase_if(files_, [&](const auto& entry) { return within(entry.first, path); });
  }

  /// Copies a file to `target`, or the contents of a folder into it.
  void copy(const FileTree& from, const fs::path& source, const fs::path& target) {
    for (const auto& [path, file] : std::map(from.files_)) {
      if (within(path, source)) put(resolve(target, path.lexically_relative(source)), file);
    }
  }

  /// Applies a mode such as 755 or +x, as far as it says whether a file can be run.
  void change_mode(const fs::path& changed, const std::string& mode) {
    for (auto& [path, file] : files_) {
      if (!within(path, changed)) continue;
      if (mode.find_first_not_of("01234567") == std::string::npos) {
        file.executable = mode.substr(mode.size() > 3 ? 1 : 0).find_first_of("1357") != mode.npos;
      } else if (support::contains(mode, "x")) {
        file.executable = !is_one_of(mode, {"-x", "a-x"});
      }
    }
  }

  /// Lets users other than root write in a folder.
  void open_to_users(const fs::path& folder) { open_folders_.push_back(folder); }

  /// Which user that is, is not followed.
  [[nodiscard]] bool users_may_write(const fs::path& path) const {
    return std::ranges::any_of(open_folders_,
                               [&](const fs::path& folder) { return within(path, folder); });
  }

 private:
  std::vector<fs::path> open_folders_{"/home", "/tmp", "/var/tmp"};
  std::map<fs::path, File> files_{{"/", {}}};
};

}  // namespace docker
