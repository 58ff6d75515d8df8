// docs/simulated.md is written from the library's own symbols and the simulator's tables.
#include "binary/elf.hpp"
#include "cudart/scope.hpp"
#include "driver/scope.hpp"
#include "sim/module.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <map>
#include <set>

namespace {

using namespace course;

/// Each function of CUDA that a library exports, and whether it is more than a weak stand-in.
std::map<std::string, bool> exported_functions(const char* library) {
  const std::string bytes = support::read_file(library);
  const binary::Elf elf(bytes);
  const std::string_view table = elf.contents(".dynsym"), names = elf.contents(".dynstr");
  std::map<std::string, bool> functions;
  for (std::size_t offset = 0; offset < table.size(); offset += sizeof(Elf64_Sym)) {
    Elf64_Sym symbol;
    table.copy(reinterpret_cast<char*>(&symbol), sizeof symbol, offset);
    const std::string name = names.data() + symbol.st_name;
    if (symbol.st_shndx != SHN_UNDEF && !name.starts_with("cudbg") &&
        (name.starts_with("cu") || name.starts_with("__cuda"))) {
      functions[name] = ELF64_ST_BIND(symbol.st_info) != STB_WEAK;
    }
  }
  return functions;
}

std::string code_list(const std::vector<std::string>& names) {
  return support::wrap("`" + support::join(names, "`, `") + "`", 0, 100);
}

std::string sections(const std::map<std::string, std::vector<std::string>>& lists) {
  std::string text;
  for (const auto& [title, names] : lists) {
    text += "\n### " + support::capitalized(title) + "\n\n" + code_list(names);
  }
  return text;
}

const char* section_of(const std::string& function) {
  static constexpr std::pair<const char*, const char*> marks[] = {
      {"Graph", "graphs and capture"},
      {"Capture", "graphs and capture"},
      {"Capturing", "graphs and capture"},
      {"Array", "textures, surfaces and CUDA arrays"},
      {"Texture", "textures, surfaces and CUDA arrays"},
      {"Surface", "textures, surfaces and CUDA arrays"},
      {"ChannelDesc", "textures, surfaces and CUDA arrays"},
      {"Launch", "kernels"},
      {"Func", "kernels"},
      {"Kernel", "kernels"},
      {"Occupancy", "kernels"},
      {"Library", "kernels"},
      {"Module", "kernels"},
      {"cuLink", "kernels"},
      {"cuCtx", "contexts"},
      {"PrimaryCtx", "contexts"},
      {"Stream", "streams and events"},
      {"Event", "streams and events"},
      {"cudaMem", "memory"},
      {"cuMem", "memory"},
      {"Malloc", "memory"},
      {"Free", "memory"},
      {"Host", "memory"},
      {"Pool", "memory"},
      {"Symbol", "memory"},
      {"Pointer", "memory"}};
  for (const auto& [mark, section] : marks) {
    if (support::contains(function, mark)) return section;
  }
  return "devices, versions and errors";
}

/// A function is listed under its name in cuda.h, as simulated if its newest form is.
std::string driver_sections() {
  std::map<std::string, bool> functions;
  for (const auto& [symbol, is_simulated] : exported_functions(COURSE_DRIVER)) {
    if (!support::contains(symbol, "_pt"))
      functions[symbol.substr(0, symbol.find("_v"))] = is_simulated;
  }
  functions.at("cuGetExportTable") = false;  // It is defined only to refuse in its own words.
  std::map<std::string, std::vector<std::string>> simulated, missing;
  for (const auto& [name, is_simulated] : functions) {
    if (is_simulated) {
      simulated[section_of(name)].push_back(name);
    } else {
      missing[std::string(driver::feature_of(name).value_or("various"))].push_back(name);
    }
  }
  return "\n## Driver functions that are simulated\n\n"
         "[The driver API](driver.md) says how they behave, and which older forms work too.\n" +
         sections(simulated) + "\n## Driver functions that are not\n" + sections(missing);
}

std::string coverage_page() {
  std::map<std::string, std::vector<std::string>> simulated, missing;
  for (const auto& [name, is_simulated] : exported_functions(COURSE_SIMULATOR)) {
    if (name.starts_with("__") || support::contains(name, "_pt")) continue;
    if (is_simulated) {
      simulated[section_of(name)].push_back(name);
    } else {
      missing[std::string(cudart::feature_of(name).value_or("various"))].push_back(name);
    }
  }
  std::vector<std::string> libraries;
  for (const auto& library : cudart::closed_libraries) {
    if (library.has_stand_in) continue;
    if (libraries.empty() || libraries.back() != library.name) libraries.emplace_back(library.name);
  }
  return R"(# What is simulated

<!-- Written by tests/cudart/coverage_test.cpp: run it with COURSE_UPDATE_DOCS=1 to renew this. -->

A program that reaches anything not listed as simulated stops with exit code 3 and a sentence that
names it. The lists are those of CUDA 13.0. [The runtime](runtime.md) says how the calls behave.

## PTX instructions that are simulated

The simulator executes PTX, never SASS. [Textures](textures.md) says which forms of the texture and
surface instructions are simulated. [Clusters](clusters.md), [the tensor memory accelerator](hopper.md)
and [`wgmma`](wgmma.md) have pages of their own. [Dynamic parallelism](dynamic-parallelism.md#the-device-runtime) lists
the calls that a kernel can make.

)" + code_list(sim::simulated_opcodes()) +
         "\n## Runtime functions that are simulated\n\n"
         "Each also works with `--default-stream per-thread`.\n" +
         sections(simulated) + "\n## Runtime functions that are not\n" + sections(missing) +
         driver_sections() + "\n## Libraries\n\n" +
         support::wrap(
             "Header libraries such as Thrust, CUB, libcu++, NVTX and cuRAND's device API compile "
             "into the program and run. NVRTC runs too. These talk to the driver themselves, and "
             "do not: " +
                 support::listed(libraries) + ".",
             0, 100);
}

}  // namespace

TEST_CASE(
    "every function of the real runtime and driver is there, so no program meets a loader error") {
  const auto [stand_in, library] = GENERATE(table<const char*, const char*>(
      {{COURSE_SIMULATOR, COURSE_REAL_RUNTIME}, {COURSE_DRIVER, COURSE_REAL_DRIVER}}));
  const auto ours = exported_functions(stand_in);
  const auto real = exported_functions(library);
  REQUIRE(real.size() > 300);
  for (const auto& [name, is_strong] : real) {
    INFO(name);
    REQUIRE(ours.contains(name));
    const std::string plain = name.substr(0, name.find("_pt"));
    CHECK(ours.at(name) == ours.at(plain));  // a per-thread variant is simulated if its twin is
  }
}

TEST_CASE("the page of what is simulated agrees with the code") {
  if (COURSE_TOOLKIT_MAJOR != 13) SKIP("the page lists the functions of CUDA 13");
  const char* const page = "../../docs/simulated.md";
  if (support::environment_variable("COURSE_UPDATE_DOCS"))
    support::write_file(page, coverage_page());
  INFO("Run this test with COURSE_UPDATE_DOCS=1 to renew the page.");
  const bool is_current = support::read_file(page) == coverage_page();
  CHECK(is_current);
}
