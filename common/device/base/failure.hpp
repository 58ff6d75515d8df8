/// \file
/// How a call fails: with the error that a GPU gives, and with the reason that a GPU does not give.
#pragma once

#include "device/base/error.hpp"
#include "sim/finding.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace course::device {

/// One mistake of these sorts tends to make several calls and kernels fail in a row. Only the first
/// of them gets a finding.
enum class Cause {
  other,
  size,      ///< A buffer is smaller than the program thinks
  lifetime,  ///< A buffer has been freed
  pointer,   ///< A pointer is null, or is to the wrong kind of memory
};

/// Thrown inside an API call. It becomes the call's result and an api-error finding or note.
struct Failure {
  Error code = Error::unknown;
  std::string why;
  std::string cure;
  std::vector<sim::Location> related;
  /// An earlier failed call would explain this one, as it would a null handle. If there has been
  /// such a call, this one gets no finding.
  bool may_be_after_effect = false;
  Cause cause = Cause::other;
  /// No correct program fails like this, even in a call that may well fail.
  bool is_never_expected = false;
};

[[noreturn]] void fail(Error code, std::string why, std::string cure = {});
/// Fails with Error::invalid_value.
[[noreturn]] void fail(Cause cause, std::string why, std::string cure, sim::Location related = {});
[[noreturn]] void fail_as_after_effect(Error code, std::string why, std::string cure = {});
[[noreturn]] void fail_for_null_argument();
void require(bool condition, const char* why, Error code = Error::invalid_value);

/// Ends the run with exit code 3. `what` is a noun phrase: "conditional graph nodes".
[[noreturn]] void unsupported(const std::string& what);

/// What a pointer argument points to. The call fails if it is null.
template <class T>
T& pointee(T* pointer) {
  if (pointer == nullptr) fail_for_null_argument();
  return *pointer;
}

/// Stores a result that the caller may not want.
template <class T, class Value>
void store_if_wanted(T* pointer, const Value& value) {
  if (pointer != nullptr) *pointer = value;
}

}  // namespace course::device
