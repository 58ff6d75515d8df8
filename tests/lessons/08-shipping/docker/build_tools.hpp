/// @file
/// make and nvcc inside an image. The real make says what it would run, and nothing is compiled.
#pragma once

#include "grading/tools.hpp"
#include "support/files.hpp"
#include "utilities.hpp"

#include <cstdlib>

namespace docker {

/// The recipe lines that make would run, or why it stops.
struct MakePlan {
  fs::path folder;
  Words commands;
  std::string failure;
};

// Takes -C out of make's arguments, and returns the folder that make then works in.
inline fs::path take_make_folder(Words& arguments, fs::path folder) {
  Words others;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if ((word == "-C" || word == "--directory") && i + 1 < arguments.size()) {
      folder = resolve(folder, arguments[++i]);
    } else if (word.starts_with("-C") || word.starts_with("--directory=")) {
      folder = resolve(folder, word.substr(word[1] == 'C' ? 2 : word.find('=') + 1));
    } else {
      others.push_back(word);
    }
  }
  arguments = others;
  return folder;
}

/// `docker build` has no GPU, and `docker run --gpus all` has one.
enum class Gpu { absent, present };

/// Runs `make -n` in a copy of the image's files. Only with a GPU is there an nvidia-smi.
inline MakePlan plan_make(const Command& make, const FileTree& files, Gpu gpu) {
  Words arguments = make.arguments;
  MakePlan plan{.folder = take_make_folder(arguments, make.process.folder)};
  const support::ScratchFolder scratch(course::grading::scratch_folder());
  const std::string root = fs::canonical(scratch.path()) / "root";
  // What was compiled is left out, so that make's plan holds even if it starts by cleaning.
  for (const auto& [path, file] : files.all()) {
    if (file.kind != File::Kind::source && file.kind != File::Kind::written) continue;
    support::write_file(root + path.string(), file.text, false);
  }
  if (!fs::is_directory(root + plan.folder.string())) {
    plan.failure =
        fmt::format("make runs in {}, but nothing has been copied there.", plan.folder.string());
    return plan;
  }
  const fs::path nvidia_smi = scratch.path() / "bin/nvidia-smi";
  support::write_file(
      nvidia_smi, gpu == Gpu::present ? "#!/bin/sh\necho 8.9\n" : "#!/bin/sh\nexit 127\n", false);
  fs::permissions(nvidia_smi, fs::perms::owner_all);

  Words argv{"env", "-i"};
  for (const auto& [name, value] : make.process.environment) {
    if (!name.starts_with("LD_") && is_assignment(name + "=")) argv.push_back(name + "=" + value);
  }
  argv.push_back(fmt::format("PATH={}:{}", nvidia_smi.parent_path().string(),
                             support::environment_variable("PATH").value_or("")));
  // A $(MAKE) in a recipe adds its own commands to this plan, so it is marked as done.
  argv.insert(argv.end(), {"make", "-n", "-s", "--no-print-directory", "MAKE=make --dry-run"});
  for (const std::string& word : arguments) {
    if (word.starts_with("--file=/")) {
      argv.push_back("--file=" + root + word.substr(word.find('/')));
    } else {
      argv.push_back(word.starts_with('/') ? root + word : word);
    }
  }
  const auto outcome = course::grading::run_tool(argv, {}, root + plan.folder.string());
  std::string printed =
      support::replace_all(support::replace_all(outcome.out, root + "/", "/"), root, "/");
  // A Makefile that looks for nvcc has found this machine's.
  printed = support::replace_all(printed, support::find_program("nvcc").value().string(),
                                 "/usr/local/cuda/bin/nvcc");
  plan.commands = support::lines_of(support::replace_all(printed, "\\\n", ""));
  if (!outcome.ok()) {
    plan.failure = fmt::format(
        "make fails in {}. Has all that it needs been copied there, and can it do without a "
        "GPU?\n{}",
        plan.folder.string(), support::last_lines(printed, 3));
  }
  return plan;
}

/// A CUDA release such as {12, 8}.
using Release = std::pair<int, int>;

// Why a release of nvcc refuses the architectures in one of its options, or nothing.
inline std::string refused_architecture(const std::string& option, Release release) {
  for (const std::string& name : support::fields_of(option, "=,[]\"")) {
    if (!name.starts_with("sm_") && !name.starts_with("compute_")) continue;
    const int number = std::atoi(name.c_str() + name.find('_') + 1);
    if (number == 0) {
      return fmt::format(
          "this makes the dev profile, and nvcc refuses `{}`: `docker build` has no GPU for "
          "nvidia-smi to report. Make release, which also runs on other people's GPUs.",
          option);
    }
    if (number >= 100 && release < Release{12, 8}) {
      return fmt::format("sm_100 and sm_120 need CUDA 12.8 or newer, and this stage has {}.{}.",
                         release.first, release.second);
    }
  }
  return "";
}

// The first `#include "..."` of a source that is neither beside it nor in a folder of -I.
inline std::string missing_header(const Command& compiler, const fs::path& source,
                                  const FileTree& files) {
  for (const std::string& line : support::lines_of(files.find(source)->text)) {
    const Words parts = support::split(line, '"');
    if (!line.starts_with("#include") || parts.size() < 2) continue;
    const auto holds_it = [&](const std::string& word) {
      return files.find(resolve(compiler.path(word.substr(word.starts_with("-I") ? 2 : 0)),
                                parts[1])) != nullptr;
    };
    if (!holds_it(source.parent_path()) && std::ranges::none_of(compiler.arguments, holds_it))
      return parts[1];
  }
  return "";
}

/// For nvcc or g++. Requires its inputs to be there, and writes a file that records what it was
/// made from.
inline Result run_compiler(const Command& compiler, Release release, FileTree& files) {
  File made{.kind = File::Kind::program, .executable = true};
  std::string output;
  Words objects;  // What -c makes when there is no -o
  for (std::size_t i = 0; i < compiler.arguments.size(); ++i) {
    const std::string& word = compiler.arguments[i];
    const fs::path path = compiler.path(word);
    if (is_one_of(word, {"-o", "--output-file"}) && i + 1 < compiler.arguments.size()) {
      output = compiler.arguments[++i];
    } else if (is_one_of(word, {"-c", "--compile", "-dc", "-dlink", "-lib", "-cubin", "-fatbin",
                                "-ptx"})) {
      made.kind = File::Kind::compiled;
    } else if (!word.starts_with('-') &&
               is_one_of(path.extension().string(), {".cu", ".cpp", ".o", ".a"})) {
      const File* input = files.find(path);
      if (input == nullptr) return compiler.misses(path);
      if (const std::string header = missing_header(compiler, path, files); !header.empty()) {
        return compiler.misses(header + ", which " + word + " includes");
      }
      made.built_with.insert(input->built_with.begin(), input->built_with.end());
      made.built_with.insert(path.filename());
      objects.push_back(path.stem().string() + ".o");
    } else if (const std::string why = refused_architecture(word, release); !why.empty()) {
      return {why};
    } else if (!support::contains(word, "/")) {  // Folders differ from one right build to the next.
      made.built_with.insert(word);
    }
  }
  if (objects.empty()) return {};  // As for --version
  if (output.empty() && made.kind == File::Kind::program) output = "a.out";
  for (const std::string& name : output.empty() ? objects : Words{output}) {
    const fs::path folder = compiler.path(name).parent_path();
    if (!files.may_have(folder)) return compiler.misses(folder);
    files.put(compiler.path(name), made);
  }
  return {};
}

}  // namespace docker
