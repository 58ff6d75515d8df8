/// \file
/// What the simulated GPU says about itself.
#pragma once

#include "device/base/settings.hpp"

#include <optional>

struct cudaDeviceProp;

namespace course::device {

// A GPU has these from sm_80 on.
inline constexpr int max_access_policy_window_bytes = 128 << 20;
inline int max_persisting_l2_bytes(const binary::Gpu& gpu) { return gpu.l2_cache_bytes / 8 * 5; }

void describe_device(const Settings& settings, cudaDeviceProp& properties);
/// The runtime and the driver give an attribute the same number. For a wrong one, the first gives
/// nothing and the second throws Failure.
std::optional<int> find_device_attribute(const Settings& settings, int attribute);
int device_attribute(const Settings& settings, int attribute);

/// Stores the GPU's place on the bus. Throws Failure if the buffer is too short for it.
void write_pci_bus_id(char* text, int length);
/// Throws Failure unless the text names that place.
void require_pci_bus_id(const char* text);

}  // namespace course::device
