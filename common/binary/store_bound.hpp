/// @file
/// A limit on what a kernel can write, read from its PTX, for blocks too long to run to their end.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "binary/listing.hpp"

namespace course::binary {

/// The most bytes that one thread can store to global memory. Nothing if there is no such limit,
/// because a store lies in a loop, or the kernel writes in some other way than `st`.
std::optional<std::uint64_t> most_bytes_a_thread_stores(const Listing& ptx);

/// The same for a kernel in the image called `image_name`. Nothing if that image's PTX is lost.
std::optional<std::uint64_t> most_bytes_a_thread_stores(const Binary& binary,
                                                        const std::string& symbol,
                                                        const std::string& image_name);

}  // namespace course::binary
