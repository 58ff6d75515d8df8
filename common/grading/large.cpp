#include "grading/large.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "grading/check.hpp"
#include "grading/session.hpp"
#include "support/text.hpp"

namespace course::grading {
namespace {

// A launch that is repeated with the same arguments reaches no further than it did the first time.
Observation without_repeats(const Observation& run) {
  std::set<std::tuple<std::string, std::array<unsigned, 3>, std::vector<std::uint64_t>>> seen;
  Observation once;
  for (const Call& call : kernels_run(run)) {
    const Launch& launch = *call.launch;
    if (seen.emplace(launch.symbol, launch.grid, launch.arguments).second)
      once.calls.push_back(call);
  }
  return once;
}

// The first run showed where the sampled blocks read. Small whole numbers go there, with which the
// arithmetic is exact, and the same blocks run again.
void require_values(const Observation& first_run, const LargeProblem& problem) {
  const Launch first = *kernels_run(first_run).back().launch;
  for (const auto& input : problem.inputs) {
    input->for_each_touched(first, Access::read, [&](std::size_t index) {
      const std::uint64_t scrambled = (index + 1) * 0x9E3779B97F4A7C15 >> 40;
      input->store(input->on_host(index), static_cast<float>(1 + scrambled % 61));
    });
  }
  const Observation run = sample_of(problem.solve, problem.sampling);
  if (!last_launch_stands_alone(run, problem)) return;
  const LargeBytes& output = *problem.outputs.front();
  output.for_each_touched(*kernels_run(run).back().launch, Access::written, [&](std::size_t index) {
    const double expected = problem.expected(index);
    const double actual = output.load(output.on_host(index));
    if (std::abs(actual - expected) <= 1e-5 * std::abs(expected)) return;
    fail(fmt::format("{}[{}] is {}, and should be {}.\n{}", output.name(), index, actual, expected,
                     advice_on_large_sizes));
  });
}

}  // namespace

LargeBytes::LargeBytes(std::string name, std::size_t count, std::size_t element_bytes,
                       std::size_t offset)
    : name_(std::move(name)),
      count_(count),
      element_bytes_(element_bytes),
      offset_(offset),
      memory_(
          new cudart::SparseMemory(simulator().allocate_sparse((offset + count) * element_bytes)),
          [](const cudart::SparseMemory* memory) {
            simulator().free_sparse(*memory);
            delete memory;
          }) {
  if (memory_->device == nullptr) {
    session::end_with(protocol::Kind::skip, "This machine allows too little address space.");
  }
}

bool LargeBytes::contains(const void* device_address) const {
  const auto first = reinterpret_cast<std::uintptr_t>(on_device());
  return reinterpret_cast<std::uintptr_t>(device_address) - first < count_ * element_bytes_;
}

const sim::ByteRanges& LargeBytes::ranges(const Launch& launch, Access access) const {
  static const sim::ByteRanges none;
  const auto& buffers = launch.profile.sample.buffers;
  const auto found = buffers.find(reinterpret_cast<std::uintptr_t>(allocation()));
  if (found == buffers.end()) return none;
  return access == Access::read ? found->second.read : found->second.written;
}

void LargeBytes::for_each_touched(const Launch& launch, Access access,
                                  const std::function<void(std::size_t)>& visit) const {
  for (const auto& [begin, end] : ranges(launch, access)) {
    for (auto place = std::max(begin / element_bytes_, offset_); place * element_bytes_ < end;
         ++place)
      visit(place - offset_);
  }
}

double LargeBytes::count_touched(const Observation& run, Access access) const {
  std::uint64_t bytes = 0;
  for (const Call& call : kernels_run(run)) {
    for (const auto& [begin, end] : ranges(*call.launch, access)) bytes += end - begin;
  }
  return static_cast<double>(bytes) / static_cast<double>(element_bytes_);
}

bool LargeBytes::was_touched(const Launch& launch, Access access, std::size_t index) const {
  const std::size_t byte = (offset_ + index) * element_bytes_;
  const sim::ByteRanges& touched = ranges(launch, access);
  const auto after = touched.upper_bound(byte);
  return after != touched.begin() && std::prev(after)->second > byte;
}

double LargeProblem::data_bytes() const {
  double bytes = 0;
  for (const auto& array : inputs) bytes += array->bytes();
  for (const auto& array : outputs) bytes += array->bytes();
  return bytes;
}

bool last_launch_stands_alone(const Observation& run, const LargeProblem& problem) {
  const Launch launch = *kernels_run(run).back().launch;
  const auto depends_on_others = [&](const auto& entry) {
    const auto is_it = [&](const auto& input) {
      return reinterpret_cast<std::uintptr_t>(input->allocation()) == entry.first;
    };
    return std::ranges::any_of(problem.inputs, is_it) ? false : !entry.second.read.empty();
  };
  return all_sampled_blocks_finished(launch) && launch.profile.total.global_atomics.requests == 0 &&
         std::ranges::none_of(launch.profile.sample.buffers, depends_on_others) &&
         std::ranges::none_of(run.calls, is_transfer);
}

Call launch_that_reads_most(const Observation& run, const LargeBytes& array) {
  return std::ranges::max(kernels_run(run), {}, [&](const Call& call) {
    return array.count_touched({.calls = {call}}, Access::read);
  });
}

// The estimate alone could be misled by an uneven grid, so an end must be left untouched as well.
void require_reached(const Observation& run, const LargeBytes& array, Access access) {
  std::optional<double> bytes = most_bytes(without_repeats(run), access, array.allocation());
  if (!bytes) return;
  for (const Call& call : run.calls) {
    const void* const start = access == Access::read ? call.source : call.pointer;
    if (is_transfer(call) && array.contains(start)) *bytes += static_cast<double>(call.bytes);
  }
  if (*bytes >= array.bytes()) return;

  const std::vector<Call> launches = kernels_run(run);
  const Call& largest =
      *std::ranges::max_element(launches, {}, [](const Call& c) { return blocks_in(*c.launch); });
  for (const std::size_t end : {array.size() - 1, std::size_t{0}}) {
    const auto touches = [&](const Call& c) { return array.was_touched(*c.launch, access, end); };
    if (std::ranges::any_of(launches, touches)) continue;
    const char* const verb = access == Access::read ? "read" : "written";
    fail(fmt::format(
        "{}[{}] is never {}.\n{}\nAt most {:.0f} of the {} elements are {}. Compute the size of "
        "the grid with integers, since a float rounds large numbers. If you limit the number of "
        "blocks, let each thread loop until the end of the data.",
        array.name(), end, verb,
        at_line(largest.file, largest.line,
                "this launch has " + support::counted(blocks_in(*largest.launch), "block")),
        *bytes / static_cast<double>(array.element_bytes()), array.size(), verb));
  }
}

Observation require_right_in_sample(const LargeProblem& problem) {
  Observation run = sample_of(problem.solve, problem.sampling);
  for (const auto& output : problem.outputs) require_reached(run, *output, Access::written);
  if (problem.outputs.empty()) {
    for (const auto& input : problem.inputs) require_reached(run, *input, Access::read);
  }
  require_partial_results_used(run);
  if (problem.expected && last_launch_stands_alone(run, problem)) require_values(run, problem);
  return run;
}

}  // namespace course::grading
