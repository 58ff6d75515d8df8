// Resources, instructions and source lines, against cuobjdump and the source itself.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "binary/cubin.hpp"
#include "binary/executable_ptx.hpp"
#include "binary/glossary.hpp"
#include "binary/host_lines.hpp"
#include "binary/listing.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"
#include "toolkit.hpp"

namespace course::tests {
namespace {

std::filesystem::path varied_file() {
  return built_with("-fatbin -lineinfo -arch=compute_75 -code=sm_75,sm_86,sm_120,compute_75",
                    "varied.cu");
}

binary::Image varied_image(const std::string& name) {
  const auto images = binary::read_binary(varied_file()).fatbins.at(0).images;
  return *std::ranges::find(images, name, &binary::Image::name);
}

/// The source lines of the multiplication in `weighted`, innermost first.
std::vector<int> lines_of_inlined_multiply(const std::vector<binary::Listing>& listings,
                                           const std::string& opcode) {
  std::vector<int> lines;
  for (const auto& listing : listings) {
    if (!support::contains(listing.symbol, "reverse")) continue;
    const auto multiply = listing.find(opcode).at(0);
    for (const auto& place : multiply.source) lines.push_back(place.line);
  }
  return lines;
}

}  // namespace

TEST_CASE("registers and stack are those that cuobjdump reports") {
  const std::string target = GENERATE("sm_75", "sm_86", "sm_120");
  const auto usage = output_of({"cuobjdump", "-res-usage", "-arch", target, varied_file()});
  const auto cubin = binary::parse_cubin(varied_image(target).contents());
  CHECK(cubin.virtual_architecture == 75);
  REQUIRE(cubin.kernels.size() == 3);
  for (const auto& kernel : cubin.kernels) {
    CAPTURE(target, kernel.symbol, usage);
    CHECK(support::trim_view(support::after(usage, kernel.symbol + ':'))
              .starts_with(fmt::format("REG:{} STACK:{} ", kernel.registers, kernel.local_bytes)));
  }
}

TEST_CASE("shared memory, constants and launch bounds are those of the source") {
  const auto cubin = binary::parse_cubin(varied_image(GENERATE("sm_75", "sm_120")).contents());
  const auto* reverse = cubin.find("reverse");
  REQUIRE(reverse != nullptr);
  CHECK(reverse->shared_bytes == 64 * sizeof(float));
  CHECK(reverse->constant_bytes == 16 * sizeof(float));
  CHECK(reverse->max_threads_per_block == 128);
}

TEST_CASE("a SASS listing has the instructions that cuobjdump shows, and each has a gloss") {
  const std::string target = GENERATE("sm_75", "sm_86", "sm_120");
  for (const auto& listing : binary::list_image(varied_image(target))) {
    CAPTURE(target, listing.symbol);
    Names theirs;
    for (const auto& line : support::lines_of(output_of(
             {"cuobjdump", "-sass", "-arch", target, "-fun", listing.symbol, varied_file()}))) {
      auto words = support::split_words(support::before_any(support::after(line, "*/"), ";"));
      if (!words.empty()) theirs.push_back(words.at(words[0].starts_with('@') ? 1 : 0));
    }
    while (theirs.back() == "NOP") theirs.pop_back();
    theirs.pop_back();  // The closing branch to itself
    Names ours;
    Names without_gloss;
    for (const auto& instruction : listing.instructions) {
      ours.push_back(instruction.mnemonic());
      if (binary::find_gloss(instruction) == nullptr) without_gloss.push_back(ours.back());
    }
    CHECK(ours == theirs);
    CAPTURE(without_gloss);
    CHECK(without_gloss.empty());
  }
}

TEST_CASE("inlined code names its own line and then its caller's") {
  const std::vector expected{line_with("varied.cu", "// inlined"),
                             line_with("varied.cu", "// caller")};
  SECTION("in PTX") {
    CHECK(lines_of_inlined_multiply(binary::list_image(varied_image("compute_75")), "mul.f32") ==
          expected);
  }
  SECTION("in SASS") {
    CHECK(lines_of_inlined_multiply(binary::list_image(varied_image("sm_86")), "FMUL") == expected);
  }
  SECTION("in the PTX that is recovered from a cubin alone") {
    const auto cubin = varied_image("sm_86");
    const auto ptx = binary::executable_ptx({{{cubin}}, {}}, cubin);
    CHECK(lines_of_inlined_multiply(binary::parse_ptx_listing(ptx.at(0).text), "mul.f32") ==
          expected);
  }
}

TEST_CASE("a host address gives the line that addr2line gives") {
  saved_as("host.cpp", "int twice(int x) {\n  return 2 * x;\n}\n\nint main() {\n  twice(1);\n}\n");
  const std::string version = GENERATE("-gdwarf-4", "-gdwarf-5");
  output_of({support::environment_variable("NVCC_CCBIN").value_or("g++"), version, "host.cpp", "-o",
             "host"});
  const std::string symbols = output_of({"nm", "host"});
  const std::string start = symbols.substr(symbols.find(" T _Z5twicei") - 16, 16);
  const auto lines = binary::read_host_lines(work_folder() / "host");
  for (std::uint64_t offset = 0; offset < 24; ++offset) {
    const std::uint64_t address = std::stoull(start, nullptr, 16) + offset;
    const auto theirs = output_of({"addr2line", "-e", "host", fmt::format("{:x}", address)});
    auto number = support::after(theirs, "host.cpp:");
    CHECK(lines.find(address).value_or(binary::SourceLine{}).line ==
          support::take_number(number).value_or(0));
  }
}

}  // namespace course::tests
