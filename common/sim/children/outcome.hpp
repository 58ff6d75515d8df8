/// @file
/// Gathers what all the grids of a family did into one LaunchResult.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "sim/children/work.hpp"
#include "sim/observers/footprint.hpp"

namespace course::sim {

class Outcome {
 public:
  explicit Outcome(const Launch& root) : root_(root) {}

  /// The observer that records the footprint of all this kernel's grids.
  Observer& footprint_recorder(const Kernel& kernel);
  /// Adds the bytes of a copy or a memset to the footprint.
  void add_transfer(const Location& line, Allocation& allocation, std::size_t offset,
                    std::size_t bytes, bool write);

  void add_grid(const Work& work, LaunchResult grid);
  /// Keeps the first diagnostic of each kind and lines. A finding in a child also gets the line
  /// that launched it.
  void add(model::Diagnostic diagnostic, const Work* in_work = nullptr);
  /// Puts the races between grids first, and drops what follows from them.
  void add_races(std::vector<model::Diagnostic> races);
  void fail(Fault fault, const std::string& last_words = "");

  [[nodiscard]] bool has_failed() const { return result_.fault != Fault::none; }
  /// How long the grids so far have taken, one after another.
  [[nodiscard]] std::uint64_t cycles() const { return result_.longest_block_cycles; }
  LaunchResult finish();

 private:
  void add_footprint(const LaunchResult& part);

  const Launch& root_;
  LaunchResult result_;
  std::set<std::tuple<FindingKind, bool, std::vector<Location>>> seen_;
  std::vector<const Kernel*> kernels_;  ///< Those that have recorders, in the order of first use.
  std::map<const Kernel*, FootprintRecorder> recorders_;
  LaunchResult transfers_;  ///< Only its footprint is used.
};

}  // namespace course::sim
