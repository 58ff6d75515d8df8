// All that the tools do with a file that may be damaged. The fuzzers and the seeded mutation tests
// both call these. Each returns true if the file is read, and false if it is refused with its
// part's own error. Any other exception is a bug.
#pragma once

#include <string_view>

namespace course::fuzz {

/// A program, object, archive, fatbin, cubin or PTX file, as inspect and the simulator load it.
bool read_device_code(std::string_view bytes);
/// The DWARF line table of a host program, as a finding's line is looked up in it.
bool read_host_lines(std::string_view bytes);
/// PTX or nvdisasm's output, as explain lists it. No text is refused.
bool read_listing(std::string_view text);
/// PTX, as the simulator parses it.
bool read_ptx(std::string_view text);

}  // namespace course::fuzz
