/// @file
/// Times, sizes and shares, to the three digits that an estimate deserves.
#pragma once

#include <string>

namespace course::views {

/// "0.250", "12.5", "4096": at least three digits, and never an exponent.
std::string three_digits(double value);

/// "2.45 us", "12.0 ms"
std::string duration_text(double seconds);

/// "16.8 MB", in powers of 1000 as bandwidths are.
std::string bytes_text(double bytes);

/// "35.6 TFLOP/s" for the unit "FLOP/s".
std::string rate_text(double per_second, const std::string& unit);

/// "92%" for 0.92, and "0.4%" for 0.004.
std::string percent_text(double share);

}  // namespace course::views
