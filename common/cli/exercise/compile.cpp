#include "cli/exercise/compile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "binary/elf.hpp"
#include "cli/device.hpp"
#include "cli/exercise/diagnostics.hpp"
#include "cli/exercise/includes.hpp"
#include "cli/places.hpp"
#include "support/cache.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "support/typed.hpp"
#include "toolchain/locate.hpp"
#include "toolchain/tools.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

using Words = std::vector<std::string>;

void append_words(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

Words architecture_flags(const Exercise& exercise, const Answer& answer) {
  const std::string file = answer.shown_folder + exercise.architectures;
  const auto lines = support::lines_of(answer.files.at(exercise.architectures));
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

Words nvcc_flags(const Exercise& exercise, const Answer& answer, const BuildOptions& options) {
  Words flags = exercise.nvcc_flags;
  if (!exercise.architectures.empty()) append_words(flags, architecture_flags(exercise, answer));
  if (!exercise.flags_file.empty()) {
    try {
      const std::string typed = support::as_ascii(answer.files.at(exercise.flags_file));
      append_words(flags, support::split_words(typed));
    } catch (const std::runtime_error& error) {
      throw BuildError(
          fmt::format("{}{}: {}", answer.shown_folder, exercise.flags_file, error.what()));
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

constexpr auto tool_output = "tool-output.txt";

// An answer decides what the compiler is given, so the compiler runs within limits.
support::Process build_tool(const Words& argv, const fs::path& folder,
                            const BuildOptions& options) {
  support::Process tool = toolchain::tool(argv, folder);
  tool.time_limit = options.time_limit;
  tool.output_limit = 4U << 20;
  tool.memory_limit = std::size_t{4} << 30;
  tool.file_size_limit = 1U << 30;
  tool.cancel = options.cancel;
  return tool;
}

// Returns the tool's complaints. If it succeeded, they are only left in its folder.
std::optional<std::string> run_build_tool(const support::Process& tool, const Answer& answer) {
  const support::Outcome outcome = toolchain::run_compiler(tool);
  if (outcome.ok()) {
    support::write_file(tool.folder / tool_output, outcome.out, false);
    return std::nullopt;
  }
  std::string complaints = support::replace_entry_paths(outcome.out, answer_cache().folder, "");
  if (outcome.ending == support::Ending::exited) return complaints;
  std::string message = "The compiler " + support::describe_ending(tool, outcome) + ".";
  if (outcome.ending == support::Ending::too_much_output) {
    message = first_compile_error(complaints, answer) + "\n\n" + message;
  }
  throw BuildError(message);
}

// ptxas names a line of PTX that nvcc has deleted, so nvcc runs again and keeps it.
std::string with_source_of_asm(const std::string& complaints, support::Process nvcc,
                               const Answer& answer) {
  if (!refuses_ptx(complaints)) return complaints;
  const support::ScratchFolder kept(nvcc.folder);
  append_words(nvcc.argv, {"--keep", "--keep-dir", kept.path().filename()});
  return at_asm_statement(run_build_tool(nvcc, answer).value_or(complaints), nvcc.folder);
}

enum class Code { host_and_device, device };

fs::path compile_source(const std::string& source, const Words& flags, const Exercise& exercise,
                        const Answer& answer, const BuildOptions& options,
                        Code code = Code::host_and_device) {
  const bool is_cuda = source.ends_with(".cu");
  Words argv{is_cuda ? toolchain::toolkit_program("nvcc") : toolchain::host_compiler(),
             "-std=c++20", "-I", course_include_folder()};
  if (is_cuda) {
    append_words(argv, {"-lineinfo", "-Xcompiler=-g1,-fPIC", "-Wno-deprecated-gpu-targets"});
    if (exercise.rdc) argv.emplace_back("-rdc=true");
    append_words(argv, flags);
  } else {
    append_words(argv, {"-g1", "-fPIC", "-isystem", toolchain::toolkit_include_folder()});
  }
  append_words(argv, provide(exercise.needs).compile_flags);
  const bool is_whole = code == Code::host_and_device;
  const std::string object = source + (is_whole ? ".o" : ".fatbin");
  append_words(argv,
               {"-MD", "-MF", "includes.d", is_whole ? "-c" : "-fatbin", source, "-o", object});

  const toolchain::Recipe recipe{argv, inputs_of(source, answer.files), course_headers_stamp()};
  // This changes nothing in the object, so it is no part of the recipe.
  if (is_cuda && options.jobs > 1) argv.push_back(fmt::format("--threads={}", options.jobs));
  const auto build = [&](const fs::path& folder) {
    const support::Process compiler = build_tool(argv, folder, options);
    if (const auto complaints = run_build_tool(compiler, answer)) {
      throw BuildError(
          first_compile_error(with_source_of_asm(*complaints, compiler, answer), answer));
    }
    if (!fs::exists(folder / object)) throw BuildError("With these flags nvcc writes no object.");
    if (const auto file = foreign_include(folder / "includes.d", answer)) {
      throw BuildError(
          fmt::format("{} includes {}, which is not part of the answer.", source, *file));
    }
    return true;
  };
  return answer_cache().entry(recipe, build) / object;
}

// The host's code registers kernels and variables by name. nvcc names those that are private to a
// source after its folder, which differs from build to build.
bool names_private_device_code(const fs::path& object) {
  const std::string bytes = support::read_file(object);
  const binary::Elf elf(bytes);
  return std::ranges::any_of(elf.sections(), [&](const binary::Elf::Section& section) {
    const std::string_view text = section.name.starts_with(".rodata") ? elf.contents(section) : "";
    return support::contains(text, "_INTERNAL_") || support::contains(text, "_GLOBAL__N__");
  });
}

fs::path with_device_code(const fs::path& object, const fs::path& fatbin, const Answer& answer,
                          const BuildOptions& options) {
  const Words argv{toolchain::toolkit_program("objcopy"), "--update-section",
                   ".nv_fatbin=" + fatbin.string(), object, object.filename()};
  const auto build = [&](const fs::path& folder) {
    if (const auto complaints = run_build_tool(build_tool(argv, folder, options), answer)) {
      throw std::runtime_error("objcopy failed:\n" + *complaints);
    }
    return true;
  };
  return answer_cache().entry({argv}, build) / object.filename();
}

fs::path object_of(const std::string& source, const Words& flags, const Exercise& exercise,
                   const Answer& answer, const BuildOptions& options) {
  if (const Answer* other = options.same_host_code; other != nullptr && !exercise.rdc) {
    fs::path object = compile_source(source, flags, exercise, *other, options);
    if (inputs_of(source, answer.files) == inputs_of(source, other->files)) return object;
    if (source.ends_with(".cu") && !names_private_device_code(object)) {
      const fs::path fatbin =
          compile_source(source, flags, exercise, answer, options, Code::device);
      return with_device_code(object, fatbin, answer, options);
    }
  }
  return compile_source(source, flags, exercise, answer, options);
}

fs::path link_device_code(const std::vector<fs::path>& objects, const Words& flags,
                          const Answer& answer, const BuildOptions& options) {
  Words argv{toolchain::toolkit_program("nvcc"), "-dlink", "-o", "device-link.o"};
  append_words(argv, {"-Xcompiler=-fPIC", "-Wno-deprecated-gpu-targets"});
  append_words(argv, flags);
  for (const auto& object : objects) {
    argv.push_back(".." / object.lexically_relative(answer_cache().folder));
  }
  const auto build = [&](const fs::path& folder) {
    if (const auto complaints = run_build_tool(build_tool(argv, folder, options), answer)) {
      throw BuildError(explain_link_error(*complaints));
    }
    return true;
  };
  return answer_cache().entry({argv}, build) / "device-link.o";
}

}  // namespace

toolchain::Cache answer_cache() {
  return {build_folder() / "answers", toolchain::compiler_versions()};
}

std::vector<fs::path> compile_objects(const Exercise& exercise, const Answer& answer,
                                      const BuildOptions& options) {
  if (!answer.problem.empty()) throw BuildError(answer.problem);
  const Words flags = nvcc_flags(exercise, answer, options);
  std::vector<fs::path> objects(exercise.sources.size());
  std::vector<std::string> errors(objects.size());
  support::in_parallel(objects.size(), options.jobs, [&](std::size_t index) {
    try {
      objects[index] = object_of(exercise.sources[index], flags, exercise, answer, options);
    } catch (const BuildError& error) {
      errors[index] = error.what();  // The first in the exercise's order, not the first to finish.
    }
  });
  for (const auto& error : errors) {
    if (!error.empty()) throw BuildError(error);
  }
  if (exercise.rdc) objects.push_back(link_device_code(objects, flags, answer, options));
  return objects;
}

fs::path build_checks(const Exercise& exercise, const Answer& answer, const BuildOptions& options) {
  const auto objects = compile_objects(exercise, answer, options);
  Words argv{toolchain::host_compiler(), "-o", "checks"};
  argv.insert(argv.end(), objects.begin(), objects.end());
  for (const auto& list : {exercise.checks_objects, std::string("libraries.txt")}) {
    append_words(argv, support::lines_of(support::read_file(build_folder() / "checks" / list)));
  }
  append_words(argv, provide(exercise.needs).link_flags);

  toolchain::Recipe recipe{argv, answer.files};
  for (const auto& word : argv) {
    if (word.starts_with('/') && !fs::is_directory(word)) {
      recipe.other_inputs += support::file_stamp(word);
    }
  }
  const auto build = [&](const fs::path& folder) {
    for (const auto& object : objects) fs::copy_file(object, folder / object.filename());
    if (const auto complaints = run_build_tool(build_tool(argv, folder, options), answer)) {
      throw BuildError(explain_link_error(*complaints));
    }
    std::string printed;
    for (const auto& object : objects) printed += output_beside(object);
    support::write_file(folder / tool_output, printed, false);
    return true;
  };
  return answer_cache().entry(recipe, build) / "checks";
}

std::string output_beside(const fs::path& product) {
  const fs::path file = product.parent_path() / tool_output;
  return fs::exists(file) ? support::read_file(file) : "";
}

}  // namespace course::cli
