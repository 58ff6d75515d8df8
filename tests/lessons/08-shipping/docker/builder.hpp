/// @file
/// Follows `docker build` through a Dockerfile. Like BuildKit, it builds a stage only if it is
/// needed.
#pragma once

#include "container.hpp"
#include "copy.hpp"

namespace docker {

class Builder {
 public:
  /// `context` is the folder that is given to `docker build`. Without one, COPY and RUN are passed
  /// over, which leaves the settings of each image.
  Builder(const std::string& dockerfile, std::optional<FileTree> context)
      : file_(DockerfileReader(dockerfile).read()), context_(std::move(context)) {
    for (const Instruction& instruction : file_.global_arguments) {
      on_line(instruction.line,
              [&] { declare(instruction, global_arguments_, global_arguments_); });
    }
  }

  [[nodiscard]] std::size_t stage_count() const { return file_.stages.size(); }

  const Image& build(std::size_t index) {
    if (const auto known = images_.find(index); known != images_.end()) return known->second;
    const Stage& stage = file_.stages.at(index);
    Image image;
    on_line(stage.line, [&] {
      const std::string base = Expander{global_arguments_}.text(stage.base);
      const auto parent = stage_called(base, index);
      image = parent ? build(*parent) : base_image(base, stage.line);
    });
    for (const Instruction& instruction : stage.instructions) {
      on_line(instruction.line, [&] { apply(instruction, index, image); });
    }
    return images_[index] = std::move(image);
  }

  /// The stages that have been built so far, by their numbers.
  [[nodiscard]] const std::map<std::size_t, Image>& built() const { return images_; }

  /// The line of the instruction that put a file at this path of a stage.
  [[nodiscard]] int line_that_added(const fs::path& path) const {
    return added_by_.contains(path) ? added_by_.at(path) : 0;
  }

 private:
  static void on_line(int line, const std::function<void()>& work) {
    try {
      work();
    } catch (const BuildError& error) {
      throw BuildError(error.what(), error.line != 0 ? error.line : line);
    }
  }

  [[nodiscard]] std::optional<std::size_t> stage_called(const std::string& name,
                                                        std::size_t before) const {
    while (before-- > 0 && !name.empty()) {
      if (file_.stages[before].name == support::lowercase(name)) return before;
    }
    return std::nullopt;
  }

  // What --from names: an earlier stage, its number, or an image.
  FileTree files_of(const std::string& name, std::size_t stage) {
    if (support::contains(name, "$")) throw BuildError("Docker fills in no variable after --from.");
    for (std::size_t index = 0; index < stage; ++index) {
      if (name == std::to_string(index)) return build(index).files;
    }
    if (const auto index = stage_called(name, stage)) return build(*index).files;
    if (name.find_first_of("/:") != std::string::npos) return base_image(name, 0).files;
    throw BuildError(fmt::format("no earlier stage is called {}. Name one with AS.", name));
  }

  void apply(const Instruction& instruction, std::size_t stage, Image& image) {
    const std::string& keyword = instruction.keyword;
    const Expander expander{image.variables()};
    if (keyword == "arg") {
      declare(instruction, image.environment, image.arguments);
    } else if (keyword == "env") {
      set_environment(instruction, expander, image.environment);
    } else if (keyword == "workdir") {
      const std::string folder = expander.text(instruction.arguments);
      if (folder.empty()) throw BuildError("the folder's name is empty. Is its ARG in this stage?");
      image.folder = resolve(image.folder, folder);
      // BuildKit makes a missing folder for the current user.
      if (!image.is_root() && !image.files.is_folder(image.folder))
        image.files.open_to_users(image.folder);
      image.files.put(image.folder, {});
    } else if (keyword == "user") {
      image.user = support::split(expander.text(instruction.arguments) + ":", ':')[0];
    } else if (keyword == "volume") {
      for (const std::string& word : instruction.list()) add_volume(expander.text(word), image);
    } else if (keyword == "shell") {
      if (!instruction.exec_form()) throw BuildError("SHELL takes a list in double quotes.");
      image.shell = *instruction.exec_form();
    } else if (keyword == "entrypoint" || keyword == "cmd") {
      if (keyword == "entrypoint" || image.entrypoint.empty()) image.start_line = instruction.line;
      (keyword == "cmd" ? image.command : image.entrypoint) = command_line(instruction, image);
    } else if (context_ && is_one_of(keyword, {"copy", "add", "run"})) {
      change_files(instruction, stage, image);
    }
  }

  // ARG NAME=VALUE, or ARG NAME, which takes the value that it was given before the first FROM.
  void declare(const Instruction& instruction, const Variables& environment,
               Variables& arguments) const {
    for (const std::string& word : quoted_words(instruction.arguments)) {
      const std::string name = word.substr(0, word.find('='));
      if (name != word) {
        Expander expander{environment};
        expander.variables.insert(arguments.begin(), arguments.end());
        arguments[name] = expander.text(word.substr(name.size() + 1));
      } else if (global_arguments_.contains(name)) {
        arguments[name] = global_arguments_.at(name);
      }
    }
  }

  // ENV NAME=VALUE..., or the older ENV NAME VALUE. Each value sees the variables as they were.
  static void set_environment(const Instruction& instruction, const Expander& expander,
                              Variables& environment) {
    const Words words = quoted_words(instruction.arguments);
    if (words.size() > 1 && !support::contains(words[0], "=")) {
      environment[words[0]] =
          expander.text(support::trim(instruction.arguments.substr(words[0].size())));
      return;
    }
    for (const std::string& word : words) {
      const std::size_t equals = word.find('=');
      if (equals == 0 || equals == std::string::npos) {
        throw BuildError(
            "write ENV NAME=VALUE, with no spaces round the = and no comment after it.");
      }
      environment[expander.text(word.substr(0, equals))] = expander.text(word.substr(equals + 1));
    }
  }

  static void add_volume(const std::string& folder, Image& image) {
    if (resolve("/", folder) == "/") {
      throw BuildError(fmt::format(
          "`{}` cannot be a volume: name a folder. A variable is empty until an ARG or ENV of this "
          "stage sets it.",
          folder));
    }
    image.volumes.push_back(resolve("/", folder));
  }

  static Words command_line(const Instruction& instruction, const Image& image) {
    if (const auto words = instruction.exec_form()) return *words;
    std::string script = instruction.arguments;
    for (const auto& [marker, text] : instruction.here_documents) {
      const Words rest = support::fields_of(support::replace_all(script, marker, ""));
      if (rest.empty() || is_one_of(fs::path(rest[0]).filename().string(), {"sh", "bash"}))
        script = text;
    }
    Words words = image.shell;
    words.push_back(script);
    return words;
  }

  void change_files(const Instruction& instruction, std::size_t stage, Image& image) {
    const FileTree before = image.files;
    if (instruction.keyword == "run") {
      run(instruction, stage, image);
    } else {
      const auto from = instruction.flag("from");
      copy_into(image, instruction, from ? files_of(*from, stage) : *context_);
    }
    for (const auto& [path, file] : image.files.all()) {
      if (before.find(path) == nullptr) added_by_[path] = instruction.line;
    }
  }

  struct Mount {
    fs::path target;
    FileTree files;
    bool writable = true;
  };

  // --mount=type=bind,from=STAGE,source=PATH,target=PATH,rw. One of any other type starts empty.
  Mount read_mount(const std::string& text, std::size_t stage, const Image& image) {
    Variables options{{"type", "bind"}, {"source", "/"}, {"target", "/run/secrets"}};
    for (const std::string& option : support::split(Expander{image.variables()}.text(text), ',')) {
      const Words parts = support::split(option + "=", '=');
      const bool is_target = is_one_of(parts[0], {"dst", "destination"});
      options[is_target ? "target" : parts[0] == "src" ? "source" : parts[0]] = parts[1];
    }
    Mount mount{.target = resolve(image.folder, options["target"])};
    mount.files.put(mount.target, {});
    if (options["type"] != "bind") return mount;
    mount.files.copy(options.contains("from") ? files_of(options["from"], stage) : *context_,
                     resolve("/", options["source"]), mount.target);
    mount.writable = options.contains("rw") || options.contains("readwrite");
    return mount;
  }

  void run(const Instruction& instruction, std::size_t stage, Image& image) {
    const FileTree before = image.files;
    std::vector<Mount> mounts;
    for (const auto& [flag, value] : instruction.flags) {
      if (flag != "mount") continue;
      mounts.push_back(read_mount(value, stage, image));
      image.files.remove(mounts.back().target);
      image.files.copy(mounts.back().files, "/", "/");
    }
    const Result result =
        Container(image.files, image.cuda, Gpu::absent)
            .run(command_line(instruction, image), {.folder = image.folder,
                                                    .environment = image.variables(),
                                                    .is_root = image.is_root()});
    if (!result.ok()) throw BuildError(result.failure);

    // What was written to a mount does not stay in the image.
    for (auto mount = mounts.rbegin(); mount != mounts.rend(); ++mount) {
      for (const auto& [path, file] : image.files.all()) {
        if (mount->writable || !within(path, mount->target) || mount->files.find(path) != nullptr)
          continue;
        throw BuildError(fmt::format("this writes {}, on a mount that lacks `rw`.", path.string()));
      }
      image.files.remove(mount->target);
      image.files.copy(before, mount->target, mount->target);
    }
  }

  Dockerfile file_;
  std::optional<FileTree> context_;
  Variables global_arguments_;
  std::map<std::size_t, Image> images_;
  std::map<fs::path, int> added_by_;
};

}  // namespace docker
