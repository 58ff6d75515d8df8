/// @file
/// The words that end a run which needs something that the simulator lacks.
#pragma once

#include <string>
#include <string_view>

namespace course::model {

/// The sentence that ends a run with status 3. `what` is a noun phrase.
inline std::string not_simulated(std::string_view what) {
  return "The simulator does not simulate " + std::string(what) + ".";
}
inline constexpr std::string_view no_mistake_of_yours =
    "That is a limit of the simulator, not a mistake in the program. It needs a real GPU.";

}  // namespace course::model
