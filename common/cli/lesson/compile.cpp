#include "cli/lesson/compile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/device.hpp"
#include "cli/lesson/diagnostics.hpp"
#include "cli/lesson/includes.hpp"
#include "cli/places.hpp"
#include "support/cache.hpp"
#include "support/files.hpp"
#include "support/machine.hpp"
#include "support/nvcc.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "support/typed.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

using Words = std::vector<std::string>;

void append_words(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

Words architecture_flags(const Lesson& lesson, const Answer& answer) {
  const std::string file = answer.shown_folder + lesson.architectures;
  const auto lines = support::lines_of(answer.files.at(lesson.architectures));
  Words flags;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string line = support::as_ascii(lines[index]);
    for (const auto& name : support::list_items(line.substr(0, line.find('#')))) {
      if (!(name.starts_with("sm_") || name.starts_with("compute_")) ||
          !binary::parse_architecture(name)) {
        throw BuildError(fmt::format(
            "{}:{}: `{}` is not an architecture. Write sm_86 for a cubin, or compute_86 for PTX.{}",
            file, index + 1, name.substr(0, 40), support::advice_on_non_ascii(name)));
      }
      if (std::ranges::count(flags, gencode_flag(name)) == 0) flags.push_back(gencode_flag(name));
    }
  }
  if (flags.empty()) throw BuildError(file + " names no architecture. Add one, such as sm_86.");
  return flags;
}

Words nvcc_flags(const Lesson& lesson, const Answer& answer, const BuildOptions& options) {
  Words flags = lesson.nvcc_flags;
  if (!lesson.architectures.empty()) append_words(flags, architecture_flags(lesson, answer));
  if (!lesson.flags_file.empty()) {
    try {
      const std::string typed = support::as_ascii(answer.files.at(lesson.flags_file));
      append_words(flags, support::split_words(typed));
    } catch (const std::runtime_error& error) {
      throw BuildError(
          fmt::format("{}{}: {}", answer.shown_folder, lesson.flags_file, error.what()));
    }
  }
  append_words(flags, options.extra_nvcc_flags);
  return flags;
}

std::string course_headers_stamp() {
  std::string stamp;
  for (const auto& [name, text] : read_exercise_files(course_include_folder() / "course")) {
    stamp += support::digest(text);
  }
  return stamp;
}

std::string key_of(const Words& argv, const Files& files) {
  return toolchain_stamp() + support::describe_inputs(argv, files);
}

constexpr auto tool_output = "tool-output.txt";

support::Process build_tool(const Words& argv, const fs::path& folder,
                            const BuildOptions& options) {
  return {.argv = argv,
          .folder = folder,
          .environment = {{"TMPDIR", "."},
                          {"LC_ALL", "C"},
                          {"LD_PRELOAD", std::nullopt},
                          {"NVCC_CCBIN", host_compiler()},
                          {"NVCC_APPEND_FLAGS", std::nullopt}},
          .streams = support::Streams::merge,
          .time_limit = 180,
          .output_limit = 4U << 20,
          .memory_limit = std::size_t{4} << 30,
          .file_size_limit = 1U << 30,
          .cancel = options.cancel};
}

// Returns the tool's complaints. If it succeeded, they are only left in its folder.
std::optional<std::string> run_build_tool(const support::Process& tool, const Files& sources = {}) {
  support::Outcome outcome;
  support::rule_out_machine_fault("the compiler", {tool.folder}, [&] {
    outcome = support::with_quick_nvcc(sources, [&](support::Environment changes) {
      support::Process process = tool;
      process.environment.merge(changes);
      return support::run(process);
    });
    if (outcome.ok()) return support::Trial{};
    // No code of the answer's runs here, so it cannot have asked the compiler to stop.
    const bool stopped = support::suspicion_from_signal(outcome) != support::Suspicion::none;
    return support::Trial{
        true, stopped ? support::Suspicion::killed : support::suspicion_from_tool(outcome)};
  });
  if (outcome.ok()) {
    support::write_file(tool.folder / tool_output, outcome.out, false);
    return std::nullopt;
  }
  if (outcome.ending == support::Ending::exited ||
      outcome.ending == support::Ending::too_much_output) {
    return support::replace_entry_paths(outcome.out, answer_cache(), "");
  }
  throw BuildError("The compiler " + support::describe_ending(tool, outcome) + ".");
}

// ptxas names a line of PTX that nvcc has deleted, so nvcc runs again and keeps it.
std::string with_source_of_asm(const std::string& complaints, support::Process nvcc,
                               const Files& sources) {
  if (!refuses_ptx(complaints)) return complaints;
  const support::ScratchFolder kept(nvcc.folder);
  append_words(nvcc.argv, {"--keep", "--keep-dir", kept.path().filename()});
  return at_asm_statement(run_build_tool(nvcc, sources).value_or(complaints), nvcc.folder);
}

fs::path compile_source(const std::string& source, const Words& flags, const Lesson& lesson,
                        const Answer& answer, const BuildOptions& options) {
  const bool is_cuda = source.ends_with(".cu");
  Words argv{is_cuda ? toolkit_program("nvcc") : host_compiler(), "-std=c++20", "-I",
             course_include_folder()};
  if (is_cuda) {
    append_words(argv, {"-lineinfo", "-Xcompiler=-g1,-fPIC", "-Wno-deprecated-gpu-targets"});
    if (lesson.rdc) argv.emplace_back("-rdc=true");
    append_words(argv, flags);
  } else {
    append_words(argv, {"-g1", "-fPIC", "-isystem", toolkit_include_folder()});
  }
  const std::string object = source + ".o";
  append_words(argv, {"-MD", "-MF", "includes.d", "-c", source, "-o", object});

  const Files inputs = inputs_of(source, answer.files);
  const std::string key = course_headers_stamp() + key_of(argv, inputs);
  if (is_cuda && options.jobs > 1) argv.push_back(fmt::format("--threads={}", options.jobs));
  const auto fill = [&](const fs::path& folder) {
    support::write_files(folder, inputs);
    const support::Process compiler = build_tool(argv, folder, options);
    if (const auto complaints = run_build_tool(compiler, inputs)) {
      throw BuildError(
          first_compile_error(with_source_of_asm(*complaints, compiler, inputs), answer));
    }
    if (!fs::exists(folder / object)) throw BuildError("With these flags nvcc writes no object.");
    if (const auto file = foreign_include(folder / "includes.d", answer)) {
      throw BuildError(
          fmt::format("{} includes {}, which is not part of the answer.", source, *file));
    }
    return true;
  };
  return support::cache_entry(answer_cache(), key, fill) / object;
}

fs::path link_device_code(const std::vector<fs::path>& objects, const Words& flags,
                          const BuildOptions& options) {
  Words argv{toolkit_program("nvcc"),       "-dlink", "-Xcompiler=-fPIC",
             "-Wno-deprecated-gpu-targets", "-o",     "device-link.o"};
  append_words(argv, flags);
  for (const auto& object : objects) {
    argv.push_back(".." / object.lexically_relative(answer_cache()));
  }
  const auto fill = [&](const fs::path& folder) {
    if (const auto complaints = run_build_tool(build_tool(argv, folder, options))) {
      throw BuildError(explain_link_error(*complaints));
    }
    return true;
  };
  return support::cache_entry(answer_cache(), key_of(argv, {}), fill) / "device-link.o";
}

}  // namespace

fs::path answer_cache() { return build_folder() / "answers"; }

std::string toolchain_stamp() {
  static const std::string stamp =
      support::file_stamp(toolkit_program("nvcc")) + support::file_stamp(host_compiler());
  return stamp;
}

std::vector<fs::path> compile_objects(const Lesson& lesson, const Answer& answer,
                                      const BuildOptions& options) {
  if (!answer.problem.empty()) throw BuildError(answer.problem);
  const Words flags = nvcc_flags(lesson, answer, options);
  std::vector<fs::path> objects(lesson.sources.size());
  std::vector<std::string> errors(objects.size());
  support::in_parallel(objects.size(), options.jobs, [&](std::size_t index) {
    try {
      objects[index] = compile_source(lesson.sources[index], flags, lesson, answer, options);
    } catch (const BuildError& error) {
      errors[index] = error.what();  // The first in the lesson's order, not the first to finish.
    }
  });
  for (const auto& error : errors) {
    if (!error.empty()) throw BuildError(error);
  }
  if (lesson.rdc) objects.push_back(link_device_code(objects, flags, options));
  return objects;
}

fs::path build_checks(const Lesson& lesson, const Answer& answer, const BuildOptions& options) {
  const auto objects = compile_objects(lesson, answer, options);
  Words argv{host_compiler(), "-o", "checks"};
  argv.insert(argv.end(), objects.begin(), objects.end());
  for (const auto& recipe : {lesson.id + "-objects.txt", std::string("libraries.txt")}) {
    append_words(argv, support::lines_of(support::read_file(build_folder() / "checks" / recipe)));
  }

  std::string key = key_of(argv, answer.files);
  for (const auto& word : argv) {
    if (word.starts_with('/') && !fs::is_directory(word)) key += support::file_stamp(word);
  }
  const auto fill = [&](const fs::path& folder) {
    support::write_files(folder, answer.files);
    for (const auto& object : objects) fs::copy_file(object, folder / object.filename());
    if (const auto complaints = run_build_tool(build_tool(argv, folder, options))) {
      throw BuildError(explain_link_error(*complaints));
    }
    std::string printed;
    for (const auto& object : objects) printed += output_beside(object);
    support::write_file(folder / tool_output, printed, false);
    return true;
  };
  return support::cache_entry(answer_cache(), key, fill) / "checks";
}

std::string output_beside(const fs::path& product) {
  const fs::path file = product.parent_path() / tool_output;
  return fs::exists(file) ? support::read_file(file) : "";
}

}  // namespace course::cli
