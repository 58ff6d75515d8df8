#include "device/base/handles.hpp"

namespace course::device {
namespace {

constexpr std::uintptr_t handle_step = 16;

/// Each table numbers its handles in a range of its own, above every address that a program can
/// have. So a handle of the wrong kind, or a pointer, is never mistaken for a valid handle.
std::uintptr_t next_handle_range() {
  static std::uintptr_t tables = 0;
  return (std::uintptr_t{0xc0da} << 48) + (++tables << 40);
}

}  // namespace

HandleTable::HandleTable(const char* noun, Error invalid)
    : noun_(noun), invalid_(invalid), first_(next_handle_range()), next_(first_) {}

void* HandleTable::add_object(std::shared_ptr<void> object) {
  auto* const handle = reinterpret_cast<void*>(next_);
  next_ += handle_step;
  objects_.emplace(handle, std::move(object));
  return handle;
}

const std::shared_ptr<void>& HandleTable::object(const void* handle) const {
  const auto found = objects_.find(handle);
  if (found != objects_.end()) return found->second;
  const auto value = reinterpret_cast<std::uintptr_t>(handle);
  const std::string subject = std::string("The ") + noun_;
  if (value >= first_ && value < next_) {
    fail(invalid_, subject + " has been destroyed. NVIDIA's library may crash here.",
         "Destroy it only after its last use.");
  }
  fail_as_after_effect(invalid_, subject + (value == 0 ? " is null." : " was never created."),
                       "Create it first, and check that the call succeeds.");
}

}  // namespace course::device
