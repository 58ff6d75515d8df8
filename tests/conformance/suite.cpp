#include "suite.hpp"

#include <map>
#include <stdexcept>

#include "suites/suites.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "toolchain/tools.hpp"

namespace course::conformance {
namespace {

const std::map<std::string, Suite (*)()> makers{
    {"approximate", approximate_suite},
    {"atomic", atomic_suite},
    {"bit", bit_suite},
    {"compare", compare_suite},
    {"control", control_suite},
    {"convert", convert_suite},
    {"float", float_suite},
    {"formula", [] { return formula_suite(0, 40, "-O3"); }},
    {"formula-debug", [] { return formula_suite(1, 12, "-G"); }},
    {"formula-unfused", [] { return formula_suite(2, 12, "--fmad=false"); }},
    {"fusion", fusion_suite},
    {"integer", integer_suite},
    {"library", library_suite},
    {"matrix", matrix_suite},
    {"memory", memory_suite},
    {"random", [] { return random_suite(0, 40, false); }},
    {"random-debug", [] { return random_suite(1, 10, true); }},
    {"video", video_suite},
    {"warp", warp_suite},
    {"wgmma", wgmma_suite},
};

}  // namespace

std::vector<std::string> suite_names() {
  std::vector<std::string> names;
  for (const auto& entry : makers) names.push_back(entry.first);
  return names;
}

Suite make_suite(const std::string& name) {
  if (const auto found = makers.find(name); found != makers.end()) return found->second();
  const bool random = name.starts_with("random-");
  if (!random && !name.starts_with("formula-"))
    throw std::runtime_error("there is no suite named " + name);
  const unsigned long sample = std::stoul(name.substr(name.find('-') + 1));
  const bool debug = sample % 5 == 0;
  return random ? random_suite(sample + 2, 200, debug)
                : formula_suite(sample + 2, 200, debug ? "-G" : "-O3");
}

std::string compile(const Suite& suite, const std::string& stage) {
  if (suite.extension == ".ptx" && stage == "-ptx") return suite.source;
  const support::ScratchFolder folder;
  const std::filesystem::path source = folder.path() / ("suite" + suite.extension);
  const std::filesystem::path output = folder.path() / "output";
  support::write_file(source, suite.source, false);
  support::Process nvcc =
      toolchain::nvcc({"-w", "-arch=" + suite.target, stage, source, "-o", output}, folder.path());
  nvcc.argv.insert(nvcc.argv.end(), suite.nvcc_flags.begin(), suite.nvcc_flags.end());
  const support::Outcome outcome = support::run(nvcc);
  if (!outcome.ok()) throw std::runtime_error("nvcc failed:\n" + outcome.out);
  return support::read_file(output);
}

}  // namespace course::conformance
