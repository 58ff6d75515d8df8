/// @file
/// Tells a fault of the machine, such as a full disk, from a failure of the work that ran on it.
///
/// What a program prints proves nothing, since an answer can print any words. So words only raise a
/// suspicion. The proof is a probe of the machine, or a second run that is killed like the first.
#pragma once

#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "support/process.hpp"

namespace course::support {

/// The work could not be judged on this machine as it is now.
struct MachineFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Why the machine may be to blame, weakest reason first.
enum class Suspicion {
  none,
  hinted,  ///< The work spoke of a shortage, or was asked to stop by someone other than us
  killed,  ///< SIGKILL ended it, and none of our limits sent that
};

/// Whether text has the words with which programs report a shortage or a killed child.
bool hints_at_machine_fault(std::string_view text);

/// From the signal that ended a program, if one did.
Suspicion suspicion_from_signal(const Outcome& outcome);

/// From that, and from what a tool's status and merged output say of it and its own children.
Suspicion suspicion_from_tool(const Outcome& outcome);

/// Whether the disk has room in this folder for the files of one build.
bool has_room(const std::filesystem::path& folder);

/// How one run of some work went.
struct Trial {
  bool failed = false;
  Suspicion suspicion = Suspicion::none;
};

/// Runs `work`, which writes in `folders`, and throws MachineFault unless its result can be
/// trusted. After a suspicion it runs once more, while no other thread is in this function, since
/// the shortage may have come from work beside it. `subject` names the work: "the compiler".
void rule_out_machine_fault(std::string_view subject,
                            const std::vector<std::filesystem::path>& folders,
                            const std::function<Trial()>& work);

}  // namespace course::support
