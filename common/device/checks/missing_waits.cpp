#include "device/checks/missing_waits.hpp"

namespace course::device {

bool MissingWaits::is_new(const sim::Location& first, const sim::Location& second) {
  const bool both_new = !lines_.contains(first) && !lines_.contains(second);
  lines_.insert(first);
  if (second.line != 0) lines_.insert(second);
  return both_new;
}

const char* verb_of(const Operation& operation, const Access& access) {
  if (const auto* pool = std::get_if<PoolTask>(&operation.task)) {
    return pool->frees ? "frees" : "allocates";
  }
  return access.write ? "writes" : "reads";
}

}  // namespace course::device
