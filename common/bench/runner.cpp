// The main() of a benchmark program. `course bench` compiles it with the lesson's bench.cu.
// It writes one fact on each line of the file that it is given: a key, a tab and a value.
#include <chrono>
#include <cstring>
#include <fstream>
#include <iostream>
#include <set>
#include <stdexcept>

#include "bench/bench.hpp"
#include "course/cuda_check.hpp"
#include "cudart/probe.hpp"

namespace course::bench {
namespace {

using Work = std::function<void()>;

constexpr double warm_up_ms = 50;
constexpr double timing_ms = 300;
constexpr int fewest_calls = 3;
constexpr int most_calls = 31;

// A profiler repeats each kernel itself and makes every launch slow, so it gets a single call.
#ifdef COURSE_BENCH_ONCE
constexpr bool is_for_profiler = true;
#else
constexpr bool is_for_profiler = false;
#endif

// Blocks run to their ends, since an estimate cannot tell how much of a block was left.
constexpr sim::Sampling blocks_to_estimate_from{.steps_in_block = 100'000'000,
                                                .steps_in_launch = 3'000'000};
// To spare a laptop's memory, an estimate leaves larger arrays as zeros. Keep those whose values
// steer a kernel, such as keys, within this size.
constexpr std::size_t most_bytes_to_fill = 256U << 20;

bool is_estimating = false;

std::ofstream& results() {
  static std::ofstream file;
  return file;
}

template <typename T>
void report(const std::string& key, const T& value) {
  results() << key << '\t' << value << '\n';
}

double wall_clock_ms(const Work& work) {
  CUDA_CHECK(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  work();
  CUDA_CHECK(cudaDeviceSynchronize());
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

/// Queues all the calls before waiting, so that the GPU never waits for the host between events.
std::vector<double> event_ms(const std::vector<Work>& calls) {
  std::vector<cudaEvent_t> events(calls.size() + 1);
  for (cudaEvent_t& event : events) CUDA_CHECK(cudaEventCreate(&event));
  CUDA_CHECK(cudaEventRecord(events[0]));
  for (std::size_t i = 0; i < calls.size(); ++i) {
    calls[i]();
    CUDA_CHECK(cudaEventRecord(events[i + 1]));
  }
  CUDA_CHECK(cudaDeviceSynchronize());
  std::vector<double> times;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    float ms = 0;
    CUDA_CHECK(cudaEventElapsedTime(&ms, events[i], events[i + 1]));
    times.push_back(ms);
  }
  for (cudaEvent_t event : events) CUDA_CHECK(cudaEventDestroy(event));
  return times;
}

/// Loads the code and lets the clocks rise. Returns how long the last call took.
double warm_up(const Work& work) {
  double last = wall_clock_ms(work);
  for (double spent = 0; spent < warm_up_ms; spent += last) last = wall_clock_ms(work);
  return last;
}

/// The answer and the library take turns, so that a change of clocks or heat affects both.
void time_on_gpu(const Case& workload) {
  std::vector<Work> round{workload.answer};
  if (workload.library) round.push_back(workload.library);
  double round_ms = 0;
  for (const Work& work : round) round_ms += warm_up(work);

  const int rounds = std::clamp(static_cast<int>(timing_ms / round_ms), fewest_calls, most_calls);
  std::vector<Work> calls;
  for (int i = 0; i < rounds; ++i) calls.insert(calls.end(), round.begin(), round.end());
  std::vector<double> times;
  if (workload.wall_clock) {
    for (const Work& work : calls) times.push_back(wall_clock_ms(work));
  } else {
    times = event_ms(calls);
  }
  for (std::size_t i = 0; i < times.size(); ++i) {
    report(i % round.size() == 0 ? "answer" : "library", times[i]);
  }
  if (workload.agrees && !workload.agrees()) report("wrong", "its output is wrong");
}

void report_counters(const std::vector<cudart::Call>& trace) {
  const auto count = [&](const std::string& name, const auto& of) {
    std::uint64_t total = 0;
    for (const cudart::Call& call : trace)
      total += call.launch ? of(call.launch->profile.total) : 0;
    report("count", name + '\t' + std::to_string(total));
  };
  std::set<const void*> streams;
  int queued = 0;
  for (const cudart::Call& call : trace) {
    if (call.captured || call.graph_node) continue;
    if (call.work == cudart::Work::none && call.name != "cudaGraphLaunch") continue;
    ++queued;
    if (call.stream != nullptr) streams.insert(call.stream);
  }
  report("count", "calls that queue work\t" + std::to_string(queued));
  report("count", "non-default streams\t" + std::to_string(streams.size()));

  using Counters = const sim::Counters&;
  count("kernels run", [](Counters c) { return c.instructions > 0 ? 1U : 0U; });
  count("warp instructions", [](Counters c) { return c.instructions; });
  count("global requests",
        [](Counters c) { return c.global_loads.requests + c.global_stores.requests; });
  count("global sectors",
        [](Counters c) { return c.global_loads.sectors + c.global_stores.sectors; });
  count("global atomics", [](Counters c) { return c.global_atomics.threads; });
  count("shared atomics", [](Counters c) { return c.shared_atomics.threads; });
  count("shared passes",
        [](Counters c) { return c.shared_loads.wavefronts + c.shared_stores.wavefronts; });
  count("bank conflicts",
        [](Counters c) { return c.shared_loads.conflicts + c.shared_stores.conflicts; });
  count("local bytes", [](Counters c) { return c.local_loads.bytes + c.local_stores.bytes; });
  count("divergent branches", [](Counters c) { return c.divergent_branches; });
  count("barriers", [](Counters c) { return c.barriers; });
  count("shuffles", [](Counters c) { return c.shuffles; });
  count("multiply-adds", [](Counters c) { return c.multiply_adds; });
  count("matrix instructions", [](Counters c) { return c.matrix_operations; });
}

void count_on_simulator(const Case& workload, cudart::Probe& simulator) {
  simulator.reset();
  simulator.set_profiling(true);
  workload.answer();
  report_counters(simulator.trace());
  simulator.set_profiling(false);
  if (const auto findings = simulator.findings(); !findings.empty()) {
    report("wrong", findings.front().message);
  } else if (workload.agrees) {
    if (workload.library) workload.library();
    if (!workload.agrees()) report("wrong", "its output is wrong");
  }
}

/// From the start of the first piece of work to the end of the last, on the virtual clock.
double estimated_ms(const Work& work, cudart::Probe& simulator) {
  // The first call may load code or build a graph, so it is left out, as it is on a GPU.
  simulator.set_sampling(sim::Sampling{.blocks = 1, .steps_in_block = 1});
  work();
  CUDA_CHECK(cudaDeviceSynchronize());
  simulator.set_sampling(blocks_to_estimate_from);
  const std::size_t earlier_calls = simulator.trace().size();
  work();
  std::vector<cudart::Call> calls = simulator.trace();
  calls.erase(calls.begin(), calls.begin() + static_cast<long>(earlier_calls));
  std::erase_if(calls, [](const cudart::Call& call) { return call.end_us <= call.start_us; });
  if (calls.empty()) return 0;
  return (std::ranges::max(calls, {}, &cudart::Call::end_us).end_us -
          std::ranges::min(calls, {}, &cudart::Call::start_us).start_us) /
         1000;
}

void estimate_on_simulator(const Case& workload, cudart::Probe& simulator) {
  simulator.reset();
  // The simulator works a launch's time out in full only once a program shows that it cares.
  event_ms({});
  const double answer_ms = estimated_ms(workload.answer, simulator);
  if (answer_ms == 0) return report("wrong", "it gives the GPU no work");
  report("answer", answer_ms);
  if (workload.library) report("library", estimated_ms(workload.library, simulator));
}

void start_estimating() {
  is_estimating = true;
  // Whatever prepares a workload runs no block.
  cudart::probe()->set_sampling(sim::Sampling{.blocks = 0});
}

}  // namespace

void measure(const Case& workload) {
  report("case", workload.title);
  report("bytes", workload.bytes);
  report("flops", workload.flops);
  report("library_name", workload.library_name);
  report("goal", workload.goal);
  for (const std::string& line : workload.pytorch) report("pytorch", line);
  if (cudart::Probe* simulator = cudart::probe()) {
    (is_estimating ? estimate_on_simulator : count_on_simulator)(workload, *simulator);
  } else if (is_for_profiler) {
    wall_clock_ms(workload.answer);
  } else {
    time_on_gpu(workload);
  }
}

Bytes::Bytes(std::size_t size) : size_(size) {
  if (is_estimating) {
    const cudart::SparseMemory sparse =
        cudart::probe()->allocate_sparse(std::max<std::size_t>(size, 1));
    if (sparse.device == nullptr) throw std::runtime_error("this machine has too few addresses");
    memory_.reset(sparse.device, [sparse](void*) { cudart::probe()->free_sparse(sparse); });
    sparse_ = sparse.host;
    return;
  }
  void* memory = nullptr;
  if (cudaMalloc(&memory, size) != cudaSuccess) {
    throw std::runtime_error("cannot allocate " + std::to_string(size >> 20) +
                             " MiB on the GPU: " + cudaGetErrorString(cudaGetLastError()));
  }
  memory_.reset(memory, cudaFree);
  if (size > 0) CUDA_CHECK(cudaMemset(memory, 0xff, size));
}

void Bytes::repeat(const void* pattern, std::size_t size) {
  if (is_estimating) {
    for (std::size_t filled = 0; size_ <= most_bytes_to_fill && filled < size_; filled += size) {
      std::memcpy(sparse_ + filled, pattern, std::min(size, size_ - filled));
    }
    return;
  }
  auto* const memory = static_cast<std::byte*>(get());
  CUDA_CHECK(cudaMemcpy(memory, pattern, size, cudaMemcpyHostToDevice));
  for (std::size_t filled = size; filled < size_; filled *= 2) {
    const std::size_t more = std::min(filled, size_ - filled);
    CUDA_CHECK(cudaMemcpy(memory + filled, memory, more, cudaMemcpyDeviceToDevice));
  }
  CUDA_CHECK(cudaDeviceSynchronize());
}

void Bytes::read(std::size_t offset, void* to, std::size_t size) const {
  CUDA_CHECK(cudaMemcpy(to, static_cast<std::byte*>(get()) + offset, size, cudaMemcpyDeviceToHost));
}

}  // namespace course::bench

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::runtime_error("start this program with `scripts/course bench`");
    if (argc > 2 && std::string_view(argv[2]) == "estimate") course::bench::start_estimating();
    std::ofstream& results = course::bench::results();
    results.exceptions(std::ios::failbit | std::ios::badbit);
    results.open(argv[1]);
    results.precision(15);
    course::bench::benchmark();
    results << "end\t\n" << std::flush;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
