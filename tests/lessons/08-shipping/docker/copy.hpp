/// @file
/// Where COPY and ADD put their files.
#pragma once

#include "dockerfile.hpp"
#include "image.hpp"
#include "owners.hpp"

namespace docker {

inline std::string explain_missing_source(const fs::path& source, const FileTree& from,
                                          bool from_stage) {
  if (!from_stage) {
    return fmt::format("the lesson's folder has no {}{}.", source.relative_path().string(),
                       within(source, "/out") ? ", since .dockerignore leaves out/ out" : "");
  }
  for (const auto& [path, file] : from.all()) {
    if (file.kind != File::Kind::program) continue;
    return fmt::format("that stage has no {}. Copy the program, which make leaves at {}.",
                       source.string(), path.string());
  }
  return fmt::format("that stage has no {}: it ends without a program. Does it RUN make?",
                     source.string());
}

// What the patterns of --exclude leave of the files under `source`.
inline FileTree without_excluded(FileTree files, const fs::path& source, const Instruction& copy,
                                 const Expander& expander) {
  const fs::path folder = files.is_folder(source) ? source : source.parent_path();
  for (const auto& [flag, pattern] : copy.flags) {
    if (flag != "exclude") continue;
    const std::string name = support::replace_all(expander.text(pattern), "**/", "");
    for (const fs::path& path : files.matching(resolve(folder, name))) files.remove(path);
  }
  return files;
}

/// `from` is the stage that --from names, or else the lesson's folder.
inline void copy_into(Image& image, const Instruction& copy, const FileTree& from) {
  const Expander expander{image.variables()};
  Words sources = copy.list();
  if (sources.size() < 2) throw BuildError("this needs a source and a target.");
  const std::string target_word = expander.text(sources.back());
  sources.pop_back();
  const fs::path target = resolve(image.folder, target_word);
  // With --link, Docker copies into an empty layer, and so cannot see that the target is a folder.
  const bool into_folder = is_one_of(fs::path(target_word).filename().string(), {"", "."}) ||
                           (image.files.is_folder(target) && copy.flag("link") != "true");

  FileTree added;
  for (const std::string& word : sources) {
    if (const auto text = copy.here_documents.find(word); text != copy.here_documents.end()) {
      added.put(into_folder ? target / support::fields_of(word, "<-'\"")[0] : target,
                {.kind = File::Kind::written, .text = text->second});
      continue;
    }
    if (copy.keyword == "add" && support::contains(word, "://")) continue;
    const fs::path pattern = resolve("/", expander.text(word));
    const bool from_stage = copy.flag("from").has_value();
    const bool may_be_empty = pattern.string().find_first_of("*?[") != std::string::npos ||
                              (from_stage && may_be_in_base_image(pattern));
    if (from.find(pattern) == nullptr && !may_be_empty) {
      throw BuildError(word.starts_with('#') ? "a comment needs a line of its own."
                                             : explain_missing_source(pattern, from, from_stage));
    }
    for (const fs::path& source : from.matching(pattern)) {
      fs::path place = into_folder && !from.is_folder(source) ? target / source.filename() : target;
      if (copy.flag("parents") == "true") place = resolve(target, source.relative_path());
      added.copy(without_excluded(from, source, copy, expander), source, place);
    }
  }
  if (const auto mode = copy.flag("chmod")) added.change_mode("/", expander.text(*mode));
  if (is_other_than_root(expander.text(copy.flag("chown").value_or("root"))) ||
      lets_others_write(expander.text(copy.flag("chmod").value_or("755")))) {
    image.files.open_to_users(target);
  }
  image.files.copy(added, "/", "/");
}

}  // namespace docker
