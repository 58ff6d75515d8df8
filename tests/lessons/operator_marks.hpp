/// @file
/// What the lessons on softmax, layer norm and attention share.
#pragma once

#include <cuda_runtime_api.h>

#include <array>

#include "calls.hpp"
#include "grading/cost.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"

namespace course::grading {

/// Local memory lies in global memory, so an array that is kept there saves nothing.
inline double bytes_loaded(const Counters& c) {
  return static_cast<double>(c.global_loads.bytes + c.local_loads.bytes);
}

inline double bytes_stored(const Counters& c) {
  return static_cast<double>(c.global_stores.bytes + c.local_stores.bytes);
}

/// A reference that was worked out in double, with few enough digits to be shown beside an output.
inline std::vector<float> as_floats(const std::vector<double>& values) {
  return {values.begin(), values.end()};
}

/// Adds a sentence to whatever fails next in this case.
inline void advise(const std::string& advice) {
  show_on_failure([=] { return advice; });
}

/// Requires what a framework expects of an operator: all its work goes into the stream that it is
/// given, the host does not wait, and no memory stays allocated.
inline void require_in_stream(const std::function<void(cudaStream_t)>& solve) {
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  const Observation run = observe([&] { solve(stream); });
  REQUIRE_OR_SAY(!run.launches().empty(), "No kernel was launched. Do the work on the GPU.");
  for (const Call& call : run.calls) {
    REQUIRE_OR_SAY(!call.blocked_host && call.name != "cudaMalloc",
                   "{}\nThe caller wants to queue more work meanwhile. Use only calls that take "
                   "the stream and return at once, such as cudaMallocAsync and cudaFreeAsync.",
                   at_call(call, call.name + " can make the host wait for the GPU."));
    REQUIRE_OR_SAY(call.work == cudart::Work::none || call.stream == stream,
                   "{}\nIt may then run before its input is ready. Pass `stream` to each call, and "
                   "as the fourth value of each launch: <<<blocks, threads, 0, stream>>>.",
                   at_call(call, "this work does not go into the caller's stream."));
  }
  require_no_leaks(run);
  REQUIRE(cudaStreamDestroy(stream) == cudaSuccess);
}

/// Solves two problems at once, each in a stream of its own. Scratch memory that all calls share
/// then shows as a missing wait.
template <typename Problem>
void require_independent_calls(const Problem& first, const Problem& second) {
  advise(
      "Two calls ran at once here, in two streams. Give each call scratch memory of its own, from "
      "cudaMallocAsync.");
  std::array<cudaStream_t, 2> streams{};
  for (cudaStream_t& stream : streams) {
    REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  }
  observe([&] {
    first.solve(streams[0]);
    second.solve(streams[1]);
  });
  require_no_findings();
  for (cudaStream_t stream : streams) REQUIRE(cudaStreamDestroy(stream) == cudaSuccess);
}

}  // namespace course::grading
