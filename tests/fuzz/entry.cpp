// What libFuzzer calls. Each fuzzer is this file, with one of the readers as COURSE_FUZZ_READER.
#include <cstddef>
#include <cstdint>

#include "fuzz/readers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  course::fuzz::COURSE_FUZZ_READER({reinterpret_cast<const char*>(data), size});
  return 0;
}
