/// @file
/// Finds the program that a command names, and follows what it would do to the image.
#pragma once

#include "build_tools.hpp"
#include "owners.hpp"

#include <optional>

namespace docker {

class Container {
 public:
  Container(FileTree& files, Release cuda, Gpu gpu) : files_(files), cuda_(cuda), gpu_(gpu) {}

  Result run(const Words& argv, const Process& parent) {
    if (argv.empty()) return {};
    const Command command{
        fs::path(argv[0]).filename(), {argv.begin() + 1, argv.end()}, parent.child()};
    if (const auto path = locate(argv[0], parent)) return run_file(*path, command);
    if (is_one_of(command.name, {"nvcc", "cuobjdump"})) {
      return {
          fmt::format("this image has no {} on its PATH. Build in a devel image of nvidia/cuda.",
                      command.name)};
    }
    if (support::contains(argv[0], "/") ? !may_be_in_base_image(command.path(argv[0]))
                                        : support::contains(argv[0], "brighten")) {
      return {fmt::format("the command `{}` is not found.", argv[0])};
    }
    if (gpu_ == Gpu::absent && is_one_of(command.name, {"nvidia-smi", "compute-sanitizer"})) {
      return needs_gpu(command.name);
    }
    if (is_one_of(command.name, {"env", "exec", "nice", "time", "timeout", "tini"}))
      return run_wrapped(command);
    if (is_one_of(command.name, {"sh", "bash", "dash"})) return run_shell(command);
    if (is_one_of(command.name, {"g++", "c++", "gcc"})) return run_compiler(command, cuda_, files_);
    if (command.name == "make") return run_make(command);
    const Result allowed = change_owners(command, files_);
    return allowed.ok() ? run_utility(command, files_) : allowed;
  }

  /// The program of the lesson that was started, if one was.
  [[nodiscard]] const std::optional<fs::path>& started() const { return started_; }

 private:
  static Result needs_gpu(const std::string& program) {
    return {fmt::format("this runs {}, which fails: there is no GPU while an image is built.",
                        program)};
  }

  [[nodiscard]] std::optional<fs::path> locate(const std::string& name,
                                               const Process& process) const {
    const auto path = process.environment.find("PATH");
    Words folders{"."};
    if (!support::contains(name, "/")) {
      folders = path != process.environment.end() ? support::split(path->second, ':') : Words{};
    }
    for (const std::string& folder : folders) {
      const fs::path file = resolve(resolve(process.folder, folder), name);
      if (files_.find(file) != nullptr && !files_.is_folder(file)) return file;
    }
    return std::nullopt;
  }

  Shell shell(const Process& process) {
    return {files_, [this](const Words& argv, const Process& parent) { return run(argv, parent); },
            process};
  }

  Result run_file(const fs::path& path, const Command& command) {
    const File file = *files_.find(path);
    if (!file.executable) return {path.string() + " may not be run: its mode has no x."};
    if (file.kind == File::Kind::tool) {
      return command.name == "nvcc" ? run_compiler(command, cuda_, files_)
                                    : run_utility(command, files_);
    }
    if (file.kind != File::Kind::program)
      return run_script(file.text, command.arguments, command.process);
    if (gpu_ == Gpu::absent) return needs_gpu(path);
    started_ = path;
    return {};
  }

  Result run_script(const std::string& script, const Words& arguments, const Process& process) {
    return shell(process).run(
        support::replace_all(script, "\"$@\"", support::join(arguments, " ")));
  }

  // A command that starts another, after its own options and numbers, and any NAME=VALUE.
  Result run_wrapped(const Command& wrapper) {
    Process process = wrapper.process;
    auto word = wrapper.arguments.begin();
    for (; word != wrapper.arguments.end(); ++word) {
      if (word->find_first_of("-0123456789") == 0) continue;
      if (!is_assignment(*word)) break;
      process.environment[word->substr(0, word->find('='))] = word->substr(word->find('=') + 1);
    }
    return run({word, wrapper.arguments.end()}, process);
  }

  Result run_shell(const Command& command) {
    const Words operands = command.operands("o");
    if (operands.empty()) return {};
    if (command.has_option("c", "command")) {
      Shell script = shell(command.process);
      if (command.has_option("e", "errexit")) script.stop_on_error();
      return std::move(script).run(operands[0]);
    }
    const File* file = files_.find(command.path(operands[0]));
    if (file == nullptr) return command.misses(operands[0]);
    return run_script(file->text, {operands.begin() + 1, operands.end()}, command.process);
  }

  // make goes on after a recipe line that starts with `-`, but leaves that sign out of its plan.
  [[nodiscard]] bool may_fail(const std::string& line, const fs::path& folder) const {
    const File* makefile = files_.find(folder / "Makefile");
    const std::string command = line.substr(0, line.find(' '));
    return makefile != nullptr &&
           support::contains(support::replace_all(makefile->text, "@", ""), "\t-" + command);
  }

  Result run_make(const Command& make) {
    const auto builds_nothing = [](const std::string& word) {
      return is_one_of(word, {"-n", "--dry-run", "--just-print", "-v", "--version"});
    };
    if (std::ranges::any_of(make.arguments, builds_nothing)) return {};
    const MakePlan plan = plan_make(make, files_, gpu_);
    if (!plan.failure.empty()) return {plan.failure};
    Process process = make.process;
    process.folder = plan.folder;
    for (const std::string& line : plan.commands) {
      try {
        const Result result = shell(process).run(line);
        if (!result.ok() && !make.has_option("i", "ignore-errors") && !may_fail(line, plan.folder))
          return result;
      } catch (const SyntaxError&) {
        continue;  // Not a command, but a warning or an $(info ...) that make printed among them.
      }
    }
    return {};
  }

  FileTree& files_;
  Release cuda_;
  Gpu gpu_;
  std::optional<fs::path> started_;
};

}  // namespace docker
