/// @file
/// The tool behind `course trace`. It sends each operation, and the steps of chosen blocks.
#pragma once

#include <memory>

#include "device/base/tool.hpp"
#include "replay/base/channel.hpp"

namespace course::replay {

std::unique_ptr<device::Tool> make_tracer(const Json& request);

}  // namespace course::replay
