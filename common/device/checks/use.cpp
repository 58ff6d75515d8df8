#include "device/checks/use.hpp"

#include "sim/host_sharing.hpp"

#include <utility>

namespace course::device {
namespace {

Sharing sharing_of(const sim::Kernel& kernel, const Access& access) {
  using Atomics = sim::HostSharing::Atomics;
  if (!access.atomic) return Sharing::nobody;
  const Atomics atomics =
      access.write ? sim::host_sharing_of(kernel).atomics_at(access.location) : Atomics::none;
  if (atomics == Atomics::none) return Sharing::flag;
  return atomics == Atomics::system ? Sharing::system_atomic : Sharing::device_atomic;
}

Use use_of(const Operation& operation, const Access& access) {
  Use use{.site = operation.site,
          .work = describe(operation.task),
          .verb = access.write ? "writes" : "reads",
          .line = operation.footprint.location(access),
          .stream_kind = operation.stream_kind,
          .write = access.write};
  if (const auto* pool = std::get_if<PoolTask>(&operation.task)) {
    use.verb = pool->frees ? "frees" : "allocates";
    use.frees = pool->frees;
  } else if (const auto* copy = std::get_if<CopyTask>(&operation.task)) {
    use.arrival = copy->arrival;
  } else if (const auto* launch = std::get_if<KernelTask>(&operation.task)) {
    use.sharing = sharing_of(*launch->kernel.code, access);
    use.is_kernel = true;
    use.communicates = sim::communicates(*launch->kernel.code);
  }
  return use;
}

}  // namespace

const Use& Uses::of(const Operation& operation, const Access& access) {
  if (std::exchange(recent_id_, operation.id) != operation.id) recent_.clear();
  const Use*& use = recent_[{access.location, access.write, access.atomic}];
  if (use == nullptr) use = &*all_.insert(use_of(operation, access)).first;
  return *use;
}

}  // namespace course::device
