/// @file
/// What a check that watches only one core gives the others.
#pragma once

#include "sim/machine/observer.hpp"

namespace course::sim {

struct IdleObserver : Observer {
  [[nodiscard]] Needs needs() const override { return {false, false, false}; }
};

}  // namespace course::sim
