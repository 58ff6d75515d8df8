/// \file
/// Reads the device code that a program hands over at run time, which may be anything at all. Each
/// function throws the Failure that the driver would give.
#pragma once

#include "binary/fatbin.hpp"

#include <cstddef>
#include <string>
#include <string_view>

namespace course::device {

/// The bytes of a fatbin, cubin or PTX text, given only where they start.
std::string image_in_memory(const void* start);
std::string image_in_memory(const void* start, std::size_t bytes);
std::string image_in_file(const char* path);
binary::Binary parse_image(std::string bytes);

/// Whether ptxas may fuse a multiply with an add, under these options.
bool allows_fusing(std::string_view ptxas_options);

}  // namespace course::device
