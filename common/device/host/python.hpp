/// \file
/// What the simulator knows of a Python interpreter in its process.
#pragma once

#include "model/location.hpp"

#include <optional>

namespace course::device::python {

bool is_in_process();

/// The innermost line of the user's own scripts that this thread is running, if there is one.
/// It waits for the interpreter's lock, so the caller must hold none of its own.
std::optional<model::Location> script_line();

}  // namespace course::device::python
