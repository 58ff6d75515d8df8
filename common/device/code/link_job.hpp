/// \file
/// Links device code at run time, with the toolkit's ptxas and nvlink.
#pragma once

#include "device/base/settings.hpp"

#include <string>
#include <vector>

namespace course::device {

/// Numbered as CUjitInputType.
enum class LinkInput { cubin, ptx, fatbin, object, static_library };

/// The result is a real cubin that keeps the PTX of each input, and so runs on the simulator.
class LinkJob {
 public:
  explicit LinkJob(const Settings& settings) : settings_(settings) {}

  /// These throw Failure with the driver's error, or sim::Unsupported.
  void add(LinkInput kind, std::string bytes);
  /// The cubin lasts as long as the job.
  std::string& complete();

 private:
  void compile(const std::string& ptx, const std::string& target, bool fuses_multiply_add);

  const Settings& settings_;
  std::vector<std::string> objects_;  ///< Relocatable cubins, and the device runtime's library
  std::string cubin_;
};

}  // namespace course::device
