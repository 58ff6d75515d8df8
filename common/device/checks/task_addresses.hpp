/// \file
/// The addresses that the program has put in a task.
#pragma once

#include "device/work/task.hpp"

#include <vector>

namespace course::device {

/// For a kernel, each word of its arguments, since any may be a pointer.
std::vector<sim::Address> addresses_in(const Task& task);

}  // namespace course::device
