#include "grading/drill/targets.hpp"

#include <map>
#include <utility>

#include "binary/compatibility.hpp"
#include "binary/gpus.hpp"
#include "grading/architectures.hpp"
#include "grading/check.hpp"
#include "grading/sampled.hpp"
#include "grading/sass_lines.hpp"
#include "support/text.hpp"

namespace course::grading::drill {
namespace {

constexpr double sector_bytes = 32;

double bytes_moved(const Counters& c) {
  return sector_bytes *
         (c.global_loads.sectors + c.global_stores.sectors + c.global_atomics.sectors);
}

// Disassembling a kernel starts a tool, so each is done once.
std::vector<binary::Instruction> in_sass(const Cost& cost, const std::string& pattern) {
  static std::map<std::string, binary::Listing> listings;
  std::vector<binary::Instruction> found;
  for (const Call& call : kernels_run(cost.run)) {
    const std::string& symbol = call.launch->symbol;
    if (!listings.contains(symbol)) listings[symbol] = listing_of(symbol, "sm_86");
    std::ranges::copy(listings[symbol].find(pattern), std::back_inserter(found));
  }
  return found;
}

}  // namespace

double bytes_loaded(const Counters& c) { return sector_bytes * c.global_loads.sectors; }
double load_requests(const Counters& c) { return c.global_loads.requests; }
double store_requests(const Counters& c) { return c.global_stores.requests; }
double global_atomics(const Counters& c) { return c.global_atomics.threads; }
double all_atomics(const Counters& c) { return global_atomics(c) + c.shared_atomics.threads; }
double instructions(const Counters& c) { return c.instructions; }
double barriers(const Counters& c) { return c.barriers; }

void require_traffic(const Cost& cost, const Problem& problem, double at_most,
                     const std::string& advice) {
  require_mark(cost, {.what = "times the least traffic",
                      .count = bytes_moved,
                      .per = problem.data_bytes(),
                      .at_most = at_most,
                      .draw = Draw::sectors,
                      .advice = advice});
}

void require_few_launches(const Cost& cost, int at_most, const std::string& advice) {
  const std::size_t launches = kernels_run(cost.run).size();
  REQUIRE_OR_SAY(std::cmp_less_equal(launches, at_most),
                 "{} kernels run; the target is {} or fewer.\n\n{}", launches, at_most, advice);
}

void require_in_sass(const Cost& cost, const std::string& pattern, const std::string& advice) {
  REQUIRE_OR_SAY(!in_sass(cost, pattern).empty(), "The sm_86 SASS has no {}.\n\n{}", pattern,
                 advice);
  note(fmt::format("The sm_86 SASS has {}.", pattern));
}

void require_not_in_sass(const Cost& cost, const std::vector<std::string>& patterns,
                         const std::string& advice) {
  for (const std::string& pattern : patterns) {
    const auto found = in_sass(cost, pattern);
    REQUIRE_OR_SAY(found.empty(), "The sm_86 SASS must have no {}.\n{}\n\n{}", pattern,
                   at_instruction(found.front(), "comes from here"), advice);
  }
  note(fmt::format("The sm_86 SASS is free of {}.", support::listed(patterns)));
}

void require_cubins_for(const std::vector<std::string>& gpus) {
  for (const std::string& name : gpus) {
    const binary::Gpu& gpu = *binary::find_gpu(name);
    for (const auto& module : binary::modules_of(exercise_binary())) {
      const binary::Selection choice = binary::select_image(module, gpu.architecture);
      REQUIRE_OR_SAY(choice.image && !choice.needs_jit(), "The {} ({}) finds no cubin: {}.",
                     gpu.name, name, choice.reason);
    }
  }
  note(fmt::format("There is a cubin for {}.", support::listed(gpus)));
}

void require_few_images(int at_most, const std::string& advice) {
  std::vector<std::string> names = exercise_binary().names(binary::ImageKind::cubin);
  std::ranges::copy(exercise_binary().names(binary::ImageKind::ptx), std::back_inserter(names));
  const std::string result =
      fmt::format("The program holds {}: {}. The target is {} or fewer.",
                  support::counted(names.size(), "image"), support::listed(names), at_most);
  REQUIRE_OR_SAY(std::ssize(names) <= at_most, "{}\n\n{}", result, advice);
  note(result);
}

}  // namespace course::grading::drill
