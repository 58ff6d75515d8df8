// `course explain`: source, PTX and SASS side by side.
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "binary/gpus.hpp"
#include "binary/names.hpp"
#include "cli/binary/explanation.hpp"
#include "cli/binary/target_gpu.hpp"
#include "cli/command.hpp"
#include "cli/device.hpp"
#include "cli/places.hpp"
#include "cli/run/missing_flags.hpp"
#include "cli/source/build_advice.hpp"
#include "cli/source/user_sources.hpp"
#include "cli/terminal.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/typed.hpp"
#include "toolchain/tools.hpp"

namespace course::cli {
namespace {

std::size_t listing_width() {
  constexpr std::size_t widest = 120;
  return std::clamp(screen_size().columns, page_width, widest);
}

class Explain : public Command {
 public:
  void declare(Options& options) override {
    options.add("file", file_, "The .cu file to compile").required = true;
    options.add("--arch", architecture_, "The GPU to compile for: sm_86 unless you say");
    options.add("--kernel", kernel_, "Show only the kernel with this name");
    options.add("--lines", lines_, "List only these lines of the file, as 12 or 12-20");
    options.add("--all", lists_all_, "List every kernel in full, however long it is");
    options.add("--nvcc", flags_, "Further flags for nvcc, in quotes").joins_repeats = true;
  }

  ExitCode run() override {
    const LineRange range = lines_.empty() ? LineRange{} : LineRange::parse(lines_);
    const binary::Architecture target = find_target_gpu(architecture_).architecture;
    const support::ScratchFolder scratch;
    const auto output = scratch.path() / "explained.fatbin";
    const UserSources sources({plain_path()}, support::flag_words(flags_), scratch.path());
    auto compiler = nvcc_command(sources, target, output);
    const auto outcome = run_with_missing_flags(compiler);
    sources.tell_of_strays(outcome);
    if (!outcome.ok()) {
      fmt::print(stderr, "{}{}course: nvcc {}\n",
                 support::printable(with_readable_names(outcome.out)), advice_on_build(outcome.out),
                 support::describe_ending(compiler, outcome));
      return support::contains(outcome.out, "nvcc fatal") ? ExitCode::usage : ExitCode::wrong;
    }

    const auto program = binary::read_binary(output);
    const auto functions = chosen(compiled_functions(program.fatbins.at(0), outcome.out));
    fmt::print("{}, compiled for {}\n{}", support::printable(file_), target.sm_name(),
               functions.empty()
                   ? "It has no kernel. A template makes one only where it is launched.\n"
               : lines_.empty() ? whole_file(functions)
                                : some_lines(functions, range));
    return ExitCode::pass;
  }

 private:
  /// A summary comes first, unless the listings are so short that they need none.
  [[nodiscard]] std::string whole_file(const std::vector<CompiledFunction>& functions) const {
    constexpr std::ptrdiff_t one_screen = 50, longest_listing = 300;
    const std::size_t width = listing_width();
    std::string summaries, listings;
    std::ptrdiff_t all_rows = 0;
    for (const auto& function : functions) {
      summaries += '\n' + summarize_lines(function, file_, width);
      const std::string listing = line_up(function, file_, width);
      const std::ptrdiff_t rows = std::ranges::count(listing, '\n');
      all_rows += rows;
      if (lists_all_ || rows <= longest_listing) {
        listings += '\n' + describe_function(function, width) + listing;
      } else {
        summaries += fmt::format(
            "\n  Its listing has {} rows. See a part with --lines FIRST-LAST, or all with --all.\n",
            rows);
      }
    }
    if (listings.empty()) return summaries;
    return (all_rows > one_screen ? summaries : "") + listings + '\n' + gloss_opcodes(functions);
  }

  [[nodiscard]] std::string some_lines(const std::vector<CompiledFunction>& functions,
                                       LineRange range) const {
    std::string text;
    std::vector<CompiledFunction> parts;
    for (const auto& function : functions) {
      const CompiledFunction part = part_in(function, file_, range);
      if (part.ptx.instructions.empty() && part.sass.instructions.empty()) continue;
      text += '\n' + describe_function(function, listing_width()) +
              line_up(part, file_, listing_width());
      parts.push_back(part);
    }
    if (!parts.empty()) return text + '\n' + gloss_opcodes(parts);
    throw std::runtime_error(fmt::format(
        "no instruction comes from --lines {}. Without it, you see which lines have some", lines_));
  }

  [[nodiscard]] std::string plain_path() const {
    support::read_file(file_);  // Names the cause if it cannot be read.
    std::string path = std::filesystem::absolute(file_).string();
    if (path.find_first_of("\"\n") != std::string::npos) {
      throw std::runtime_error("nvcc cannot compile a file with a quote or line break in its path");
    }
    return path;
  }

  [[nodiscard]] support::Process nvcc_command(const UserSources& sources,
                                              binary::Architecture target,
                                              const std::filesystem::path& output) const {
    // nvcc passes file names through a shell, so it is given a plain one that includes the user's.
    const auto wrapper = output.parent_path() / "explained.cu";
    support::write_file(wrapper, fmt::format("#include \"{}\"\n", sources.to_compile(plain_path())),
                        false);
    support::Process process = toolchain::nvcc_in_working_directory(
        {"-fatbin", "-lineinfo", "-Xptxas=-v", gencode_flag(target.sm_name()),
         gencode_flag(target.compute_name()), "-I", course_include_folder(), "-o", output, wrapper},
        output.parent_path());
    process.time_limit = 300;
    const bool names_a_standard = support::contains(support::as_ascii(flags_), "-std");
    if (!names_a_standard) process.argv.emplace_back("-std=c++20");
    for (const auto& flag : support::flag_words(flags_)) process.argv.push_back(flag);
    sources.prepare(process);
    return process;
  }

  [[nodiscard]] std::vector<CompiledFunction> chosen(std::vector<CompiledFunction> all) const {
    if (kernel_.empty()) return all;
    std::vector<std::string> names;
    for (const auto& function : all) names.push_back(binary::plain_name(function.ptx.symbol));
    std::erase_if(all, [&](const CompiledFunction& function) {
      return !binary::kernel_matches(function.ptx.symbol, kernel_);
    });
    if (!all.empty()) return all;
    throw std::runtime_error(fmt::format("{} has no kernel called {}. It has {}", file_, kernel_,
                                         names.empty() ? "none" : support::listed(names)));
  }

  std::string file_;
  std::string architecture_ = binary::default_gpu().architecture.sm_name();
  std::string kernel_;
  std::string flags_;
  std::string lines_;
  bool lists_all_ = false;
};

const Registration<Explain> explain_command("explain", "Show source, PTX and SASS side by side");

}  // namespace
}  // namespace course::cli
