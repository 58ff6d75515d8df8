// A C API of one function, which shares the device with the runtime API.
#pragma once

#include <cstddef>

struct CUstream_st;

/// Queues a memset, and returns the device's number for its error.
extern "C" int toyFill(void* to, unsigned char value, std::size_t bytes, CUstream_st* stream);
