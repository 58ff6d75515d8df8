/// @file
/// What a kernel's code says about how it can share memory with the host.
#pragma once

#include <cstdint>
#include <map>

namespace course::sim {

struct Kernel;

struct HostSharing {
  /// The widest scope among some atomic read-modify-write instructions.
  enum class Atomics : std::uint8_t { none, device, system };

  /// It reads values that may be addresses, so it can reach buffers that are not its arguments.
  bool loads_pointers = false;
  bool has_system_atomics = false;
  std::map<std::uint32_t, Atomics>
      atomics_by_site;  ///< Sites are numbered as FootprintRange::location is.
  /// Those in library functions, whose accesses count as the line of whoever calls them.
  Atomics atomics_in_libraries = Atomics::none;

  [[nodiscard]] Atomics atomics_at(std::uint32_t site) const {
    const auto found = atomics_by_site.find(site);
    return found == atomics_by_site.end() ? atomics_in_libraries : found->second;
  }
};

const HostSharing& host_sharing_of(const Kernel& kernel);
/// Whether it reads flags or the results of atomics, so that it can wait for a signal.
bool communicates(const Kernel& kernel);

}  // namespace course::sim
