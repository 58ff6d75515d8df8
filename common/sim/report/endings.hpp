/// @file
/// What a launch tells its user when it meets a limit.
#pragma once

#include <map>
#include <string>

#include "sim/launch.hpp"
#include "sim/shadow/mistakes.hpp"

namespace course::sim {

/// For each site, one of the threads that are there and how many are.
using ThreadsBySite = std::map<std::uint32_t, std::pair<Actor, std::uint64_t>>;

std::string describe_unfinished(const Launch& launch, const ThreadsBySite& threads);
std::string describe_enormous(const Launch& launch);
std::string describe_flood(const Launch& launch);

}  // namespace course::sim
