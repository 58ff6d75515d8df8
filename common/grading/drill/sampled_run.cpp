#include "grading/drill/sampled_run.hpp"

#include <algorithm>
#include <utility>

#include "grading/check.hpp"
#include "grading/drill/comparison.hpp"

namespace course::grading::drill {
namespace {

constexpr sim::Sampling usual_sampling{
    .blocks = 12, .steps_in_block = 100'000, .steps_in_launch = 500'000};
/// A few blocks can miss all the busy ones of a grid that is too large. Idle blocks cost little.
constexpr std::uint32_t blocks_of_sparse_grid = 512;
constexpr int most_runs = 6;
/// An array of up to this many elements is filled at the start.
constexpr Index few_elements = 1 << 16;
constexpr double most_values_judged = 10'000;

void fill(const Array& array, const LargeBytes& memory, std::size_t index) {
  format_of(array.element).store(memory.on_host(index), array.values(static_cast<Index>(index)));
}

// The last two blocks are often idle, where a grid's size is rounded up.
bool has_sparse_grid(const Call& call) {
  const auto is_idle = [](const sim::SampledBlock& block) {
    return block.ending == sim::SampledBlock::Ending::finished &&
           std::ranges::all_of(block.buffers, [](const auto& b) { return b.second.written == 0; });
  };
  return std::ranges::count_if(call.launch->profile.sample.blocks, is_idle) > 2;
}

// require_reached() is content once both ends are touched, which a grid that works from both ends
// does at once. No uneven grid makes the estimate fall short by half.
void require_most_reached(const Observation& run, const LargeBytes& array, Access access) {
  const auto bytes = most_bytes(run, access, array.allocation());
  if (!bytes || *bytes >= array.bytes() / 2 || std::ranges::any_of(run.calls, is_transfer)) return;
  fail(
      fmt::format("At most {:.0f} of the {} elements of {} are {}.\nIf you limit the number of "
                  "blocks, let each thread loop until the end of the data.",
                  *bytes / static_cast<double>(array.element_bytes()), array.size(), array.name(),
                  access == Access::read ? "read" : "written"));
}

// One pass over an input may reach its end while another stops early. That is a kernel which is
// launched once, reads a long stretch, and cannot get half way.
void require_whole_passes(const Observation& run, const LargeBytes& input) {
  constexpr double long_stretch = 1 << 20;
  const std::vector<Call> launches = kernels_run(run);
  for (const Call& call : launches) {
    const auto is_same = [&](const Call& c) { return c.launch->symbol == call.launch->symbol; };
    const sim::ByteRanges& read = input.ranges(*call.launch, Access::read);
    if (read.empty() || std::ranges::count_if(launches, is_same) > 1) continue;
    const auto bytes = most_bytes({.calls = {call}}, Access::read, input.allocation());
    const auto furthest = static_cast<double>(read.rbegin()->second);
    if (!bytes || *bytes < long_stretch || std::max(*bytes, furthest) >= input.bytes() / 2)
      continue;
    fail(at_line(call.file, call.line,
                 fmt::format("{} stops after {:.0f} of the {} elements of {}.", call.launch->kernel,
                             furthest / static_cast<double>(input.element_bytes()), input.size(),
                             input.name())) +
         "\nIf you limit the number of blocks, let each thread loop until the end of the data.");
  }
}

}  // namespace

SampledRun::SampledRun(Problem& problem) {
  for (Array& array : problem.arrays) {
    const auto memory = std::make_shared<LargeBytes>(
        array.name, array.count, format_of(array.element).bytes, array.layout.offset);
    array.device = memory->on_device();
    arrays_.push_back({&array, memory});
    if (!array.is_given() || array.count > few_elements) continue;
    for (Index i = 0; i < array.count; ++i) fill(array, *memory, i);
  }

  sim::Sampling sampling = usual_sampling;
  std::vector<sim::ByteRanges> read_before;
  for (int runs = 1; runs <= most_runs; ++runs) {
    simulator().set_sampling(sampling);
    run_ = observe(problem.solve);
    simulator().set_sampling(std::nullopt);
    if (kernels_run(run_).size() < run_.launches().size()) require_no_findings();
    if (kernels_run(run_).empty()) fail("No kernel was launched. Do the work on the GPU.");

    const std::vector<sim::ByteRanges> read = ranges_read();
    if (runs == 1 && std::ranges::any_of(kernels_run(run_), has_sparse_grid)) {
      sampling.blocks = blocks_of_sparse_grid;
    }
    has_settled_ = std::exchange(read_before, read) == read;
    if (has_settled_) break;
    simulator().reset();  // Zeros may be no valid input, so a finding proves nothing yet.
    fill_what_was_touched();
  }
  require_no_findings();
}

// An array that is updated in place gets back what the run overwrote.
void SampledRun::fill_what_was_touched() const {
  for (const Placed& placed : arrays_) {
    if (!placed.array->is_given()) continue;
    for (const Call& call : kernels_run(run_)) {
      for (const Access access : {Access::read, Access::written}) {
        placed.memory->for_each_touched(*call.launch, access, [&](std::size_t index) {
          fill(*placed.array, *placed.memory, index);
        });
      }
    }
  }
}

std::vector<sim::ByteRanges> SampledRun::ranges_read() const {
  std::vector<sim::ByteRanges> ranges;
  for (const Call& call : kernels_run(run_)) {
    for (const auto& [array, memory] : arrays_) {
      if (array->is_given()) ranges.push_back(memory->ranges(*call.launch, Access::read));
    }
  }
  return ranges;
}

void SampledRun::require_right() const {
  require_all_reached();
  require_partial_results_used(run_);
  if (!values_can_be_judged()) return;
  for (const Placed& placed : arrays_) {
    if (placed.array->reference && !placed.array->layout.any_order) require_values(placed);
  }
}

// A small output may be written by one block, which need not be in the sample.
// One that is written only in part cannot show that the kernels went through all of the input.
void SampledRun::require_all_reached() const {
  const bool is_written_in_part = std::ranges::any_of(arrays_, [](const Placed& placed) {
    return placed.array->is_result() && placed.array->layout.in_part;
  });
  for (const auto& [array, memory] : arrays_) {
    if (array->layout.in_part || array->count <= few_elements) continue;
    const Access access = array->is_result() ? Access::written : Access::read;
    require_reached(run_, *memory, access);
    require_most_reached(run_, *memory, access);
    if (is_written_in_part && access == Access::read) require_whole_passes(run_, *memory);
  }
}

bool SampledRun::values_can_be_judged() const {
  LargeProblem large;
  for (const auto& [array, memory] : arrays_) {
    // After an earlier launch, such an array holds results in the sample and none outside it.
    const bool is_half_done = array->role == Array::Role::updated && kernels_run(run_).size() > 1;
    if (array->is_given() && !is_half_done) large.inputs.push_back(memory);
  }
  return has_settled_ && last_launch_stands_alone(run_, large);
}

void SampledRun::require_values(const Placed& placed) const {
  const Array& array = *placed.array;
  const Format& format = format_of(array.element);
  const Call last = kernels_run(run_).back();
  const double written = placed.memory->count_touched({.calls = {last}}, Access::written);
  // Odd, so that every lane has its turn.
  const std::size_t stride = static_cast<std::size_t>(written / most_values_judged) | 1;
  std::size_t seen = 0;
  placed.memory->for_each_touched(*last.launch, Access::written, [&](std::size_t index) {
    if (seen++ % stride != 0) return;
    const Expected expected = array.reference(static_cast<Index>(index));
    const std::byte* const element = placed.memory->on_host(index);
    if (meets(format, element, expected)) return;
    REQUIRE_OR_SAY(expected.kind == Expected::Kind::number,
                   "{}[{}] was written, and must be left alone.", array.name, index);
    fail(fmt::format("{}[{}] is {:.9g}, and should be {:.9g}.\n{}", array.name, index,
                     format.load(element), expected.value, advice_on_large_sizes));
  });
}

}  // namespace course::grading::drill
