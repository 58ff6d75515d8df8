// The five checks that every drill has.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <deque>

#include "grading/check.hpp"
#include "grading/drill/check_ids.hpp"
#include "grading/drill/drill.hpp"
#include "grading/drill/sampled_run.hpp"
#include "grading/drill/whole_run.hpp"
#include "grading/spread.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::grading::drill {
namespace {

/// A problem up to this size is solved twice.
constexpr double few_bytes = 64 << 10;

Drill& the_drill() {
  static Drill drill;
  return drill;
}

// Catch2 calls a check once for each of its cases.
void in_each(const Cases& cases, void (*check)(Problem&)) {
  const Check fixture;
  Problem problem(the_drill().parameters,
                  cases.at(GENERATE_REF(range<std::size_t>(0, cases.size()))));
  CASE("{}", problem.name());
  the_drill().pose(problem);
  check(problem);
}

// What an answer keeps between calls, such as a counter, must be fit for the next one.
void require_right_again(const Problem& problem, const WholeRun& run) {
  run.start_again();
  show_on_failure(
      [] { return "The first call was right. This is a second call, with the same arguments."; });
  if (on_gpu()) {
    problem.solve();
  } else {
    require_no_leaks(observe(problem.solve));
  }
  run.require_right();
}

void check_outputs(Problem& problem) {
  const WholeRun run(problem);
  problem.solve();
  run.require_right();
  if (problem.data_bytes() <= few_bytes) require_right_again(problem, run);
}

// Blocks that advance in step can get away with not waiting for each other. The data is new, so
// that flags which the last call left behind are wrong.
void require_right_with_stragglers() {
  Problem problem(the_drill().parameters, the_drill().cases.back());
  the_drill().pose(problem);
  const WholeRun run(problem);
  show_on_failure([] {
    return "In this call a few blocks stand still while the others go on. A GPU may do that.";
  });
  for (const unsigned signals : {1, 2}) {
    run.start_again();
    simulator().set_stragglers({{.blocks = 0b1'1000'0000'0100, .after_signals = signals}});
    problem.solve();
    simulator().set_stragglers(std::nullopt);
    run.require_right();
  }
}

void check_typical(Problem& problem) {
  if (on_gpu()) return check_outputs(problem);
  const WholeRun run(problem);
  const Observation seen = observe(problem.solve);
  run.require_right();
  require_work_on_gpu(seen);
  require_right_with_stragglers();
}

void outputs() {
  in_each(the_drill().cases, [](Problem& problem) {
    const bool is_typical =
        problem.name() == Problem(the_drill().parameters, the_drill().cases.back()).name();
    is_typical ? check_typical(problem) : check_outputs(problem);
  });
}

void largest() {
  in_each(the_drill().largest, [](Problem& problem) { SampledRun(problem).require_right(); });
}

// Each of the drill's GPUs starts this check anew, and loads the image that its driver would.
void architectures() { in_each({the_drill().cases.back()}, check_outputs); }

void spread() {
  in_each({the_drill().largest.at(0)}, [](Problem& problem) {
    const SampledRun run(problem);
    double least_bytes = 0;
    for (const Array& array : problem.arrays)
      least_bytes += array.layout.in_part ? 0 : array.bytes();
    require_spread(run.observation(), least_bytes, over_whole_gpu);
  });
}

void cost() {
  in_each(the_drill().measured, [](Problem& problem) {
    const WholeRun run(problem);
    const Cost counted = cost_of(problem.solve);
    run.require_right();
    the_drill().targets(counted, problem);
  });
}

void declare(void (*check)(), std::string name, std::string_view id, const std::string& tags) {
  static std::deque<std::string> kept;  // A Declaration only refers to its text.
  const std::string& kept_name = kept.emplace_back(std::move(name));
  const std::string& kept_tags = kept.emplace_back(fmt::format("[{}]{}", id, tags));
  declared_checks().push_back({kept_name, kept_tags});
  REGISTER_TEST_CASE(check, kept_name, kept_tags);
}

}  // namespace

Checks::Checks(Drill drill) {
  std::string machines;
  std::vector<std::string> gpus;
  for (const std::string& machine : drill.gpus) {
    machines += fmt::format("[on:{}]", machine);
    const std::string gpu(support::before_any(machine, ","));
    if (std::ranges::count(gpus, gpu) == 0) gpus.push_back(gpu);
  }
  const auto [outputs_id, largest_id, architectures_id] = checks_of_correctness;
  const auto [spread_id, cost_id] = checks_of_speed;
  declare(outputs, "the outputs are right at awkward sizes", outputs_id, "[gpu][step:1]");
  declare(largest, "and at the largest sizes", largest_id, "[step:1]");
  declare(architectures, "and on " + support::listed(gpus), architectures_id,
          "[step:1]" + machines);
  declare(spread, "the work is spread over the GPU", spread_id, "[step:2]");
  declare(cost, drill.fast, cost_id, "[step:2]");
  the_drill() = std::move(drill);
}

}  // namespace course::grading::drill
