#include "grading/library_code.hpp"

#include <algorithm>
#include <set>

#include "binary/executable_ptx.hpp"
#include "binary/names.hpp"
#include "grading/architectures.hpp"
#include "grading/sass_lines.hpp"
#include "support/text.hpp"

namespace course::grading {
namespace {

constexpr auto write_it_yourself =
    "In your own programs a library is the right choice. This lesson is about how it works, so "
    "write the kernel yourself.";

/// Empty for a file that is part of neither.
std::string library_of(const std::string& file) {
  const bool is_answer =
      std::filesystem::exists(answer_folder() / std::filesystem::path(file).filename());
  if (is_answer) return "";
  if (support::contains(file, "/cub/")) return "CUB";
  return support::contains(file, "/thrust/") ? "Thrust" : "";
}

bool moves_data(const binary::Instruction& instruction) {
  for (const char* opcode : {"ld", "st", "atom", "red", "shfl", "redux"}) {
    if (instruction.opcode == opcode) return !instruction.is(instruction.opcode + ".param");
  }
  return false;
}

void reject_library_instructions(const binary::Listing& function) {
  for (const binary::Instruction& instruction : function.instructions) {
    if (!moves_data(instruction)) continue;
    for (const binary::SourceLine& source : instruction.source) {
      const std::string library = library_of(source.file);
      if (library.empty()) continue;
      const auto line = answer_line(instruction).value_or(binary::SourceLine{});
      fail(at_line(line.file, line.line, library + " does the work here.") + "\n" +
           write_it_yourself);
    }
  }
}

}  // namespace

void reject_library_code(const Observation& run) {
  std::set<std::string> symbols;
  std::set<std::string> images;
  for (const Call& call : run.launches()) {
    const Launch& launch = *call.launch;
    const std::string name = binary::demangle(launch.symbol);
    const std::string own_name = name.substr(0, name.find_first_of("<("));
    if (support::contains(own_name, "cub::") || support::contains(own_name, "thrust::")) {
      fail(fmt::format("A library does the work: {} is one of its kernels.\n{}", launch.kernel,
                       write_it_yourself));
    }
    symbols.insert(launch.symbol);
    images.insert(launch.image);
  }
  for (const std::string& image : images) {
    for (const binary::Listing& function : binary::list_executable_ptx(exercise_binary(), image)) {
      if (symbols.contains(function.symbol)) reject_library_instructions(function);
    }
  }
}

}  // namespace course::grading
