#include "device/checks/task_addresses.hpp"

#include <cstring>

namespace course::device {

std::vector<sim::Address> addresses_in(const Task& task) {
  if (const auto* launch = std::get_if<KernelTask>(&task)) {
    std::vector<sim::Address> words(launch->arguments.size() / sizeof(sim::Address));
    if (words.empty()) return words;
    std::memcpy(words.data(), launch->arguments.data(), words.size() * sizeof(sim::Address));
    return words;
  }
  if (const auto* copy = std::get_if<CopyTask>(&task))
    return {copy->to.address, copy->from.address};
  if (const auto* fill = std::get_if<FillTask>(&task)) return {fill->to.address};
  if (const auto* host = std::get_if<HostTask>(&task)) return {address_of(host->programs_data)};
  if (const auto* routine = std::get_if<RoutineTask>(&task)) return routine->addresses;
  return {};
}

}  // namespace course::device
