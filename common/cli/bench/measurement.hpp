/// @file
/// What a benchmark program measured for one answer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace course::cli::bench {

struct Timing {
  double median_ms = 0;
  double spread = 0;  ///< Between the quartiles, as a share of the median
  std::size_t calls = 0;
};

/// Nothing if there are no times.
std::optional<Timing> summarize(std::vector<double> times_ms);

/// One answer on one workload. A GPU gives the timings, and the simulator the counts.
struct Measurement {
  std::string title;
  double bytes = 0;
  double flops = 0;
  std::string library_name;
  std::vector<std::string> pytorch;  ///< The library's job as lines of Python, if it is PyTorch
  std::string library_skipped;       ///< Why PyTorch was not timed
  double goal = 0;
  std::optional<Timing> answer, library;
  std::vector<std::pair<std::string, std::uint64_t>> counts;
  std::string wrong;  ///< Why its figures mean nothing

  /// The answer's speed as a share of the library's in the same process.
  [[nodiscard]] std::optional<double> share_of_library() const;
};

/// Reads what common/bench/runner.cpp writes. Nothing if the program did not reach its end.
std::optional<std::vector<Measurement>> parse_measurements(std::string_view text);

struct Contestant {
  std::string name;    ///< "yours", "starter", "solution", or a name from answers.toml
  std::string misses;  ///< The check that it is known to fail
  std::string error;   ///< Why it did not build or run
  bool not_simulated = false;
  bool is_starter = false;  ///< Whatever its name
  std::vector<Measurement> cases;
  /// Without a GPU: the workloads that one would get, with estimates for timings.
  std::vector<Measurement> estimates;
};

struct LessonBench {
  std::string id;
  std::string title;
  std::string device;
  bool on_gpu = false;
  std::vector<Contestant> contestants;
};

/// `{"lessons": [...]}`, as docs/speed.md describes it.
std::string to_json(const std::vector<LessonBench>& lessons);

}  // namespace course::cli::bench
