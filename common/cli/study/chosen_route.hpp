/// @file
/// The route that the learner follows, whose name is kept in .course/route.
#pragma once

#include "cli/lesson/manifest.hpp"

namespace course::cli {

/// Until one is chosen, this has every lesson, no drill and no name.
Route chosen_route();

void choose_route(const Route& route);

}  // namespace course::cli
