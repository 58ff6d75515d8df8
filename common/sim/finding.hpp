/// @file
/// A mistake that the simulator found, and the signal that it met something it does not simulate.
#pragma once

#include <stdexcept>

#include "model/diagnostic.hpp"

namespace course::sim {

using model::Culprit;
using model::Dim3;
using model::Location;
using model::name;
using model::to_string;

/// A diagnostic whose severity is `finding`.
using Finding = model::Diagnostic;
using FindingKind = model::DiagnosticKind;

/// Stops the run with exit code 3. The text names the thing, as in "the PTX instruction tex.2d".
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace course::sim
