/// @file
/// How `course trace` and `course why` reach their tool in the simulated program.
#pragma once

namespace course::model {

/// The environment variable that holds the request, as JSON.
inline constexpr const char* replay_request = "COURSE_REPLAY_REQUEST";

}  // namespace course::model
