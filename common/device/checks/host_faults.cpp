#include "device/checks/host_faults.hpp"

#include "device/base/report.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace course::device {
namespace {

std::optional<sim::Finding> finding_for_fault(sim::Address address, const sim::Location& line,
                                              const sim::Memory& memory, const Buffers& buffers) {
  using enum sim::FindingKind;

  const bool on_device = memory.is_device_address(address);
  const sim::Allocation* buffer =
      on_device ? memory.nearest(address) : buffers.mapped_near(address);
  if (buffer == nullptr) {
    if (!on_device) return std::nullopt;
    return {{invalid_pointer, "host code uses a pointer to device memory", {line}}};
  }
  const std::string name = describe(*buffer);
  const auto offset = static_cast<std::ptrdiff_t>(address - buffer->address);
  if (offset == -8) {  // where malloc keeps the size of a block
    return {
        {invalid_pointer,
         "host code gives free or delete a pointer that came from CUDA, or reads just before it",
         {line},
         fmt::format("The pointer is to {}.", name),
         is_page_locked(*buffer) ? "Free it with cudaFreeHost." : "Free it with cudaFree."}};
  }
  if (on_device) {
    return {{invalid_pointer,
             "host code uses a pointer to device memory",
             {line},
             fmt::format("It touches byte {} of {}, which only kernels can reach.", offset, name),
             "Move data between it and a host variable with cudaMemcpy, or allocate it with "
             "cudaMallocManaged."}};
  }
  if (buffer->freed) {
    return {{use_after_free,
             "host code uses a buffer that has been freed",
             {line, buffer->freed_at()},
             fmt::format("{} was freed{}.", support::capitalized(name), at(buffer->freed_at())),
             "Free a buffer only after its last use."}};
  }
  return {{out_of_bounds,
           "host code goes outside a buffer",
           {line},
           fmt::format("It touches byte {} of {}.", offset, name),
           "Check the index, and that the size was given in bytes and not in elements."}};
}

}  // namespace

std::optional<sim::Finding> explain(const HostFault& fault, const sim::Memory& memory,
                                    const Buffers& buffers) {
  auto finding = finding_for_fault(fault.address, fault.line, memory, buffers);
  if (!finding && fault.in_copy) {
    finding = {
        sim::FindingKind::invalid_pointer,
        "the copy touches host memory that the program does not have",
        {fault.line},
        fmt::format("Nothing is allocated at address {:#x}, or it is read-only.", fault.address),
        "Check that the host pointer has been set, and that its buffer is as large as the "
        "copy."};
  }
  if (!finding && !fault.storing_call.empty()) {
    finding = {
        sim::FindingKind::invalid_pointer,
        fmt::format("{} cannot store the new pointer where it is told to", fault.storing_call),
        {fault.line},
        "Its first argument is not the address of a variable.",
        "Pass the address of your pointer: &p, not p."};
  }
  return finding;
}

}  // namespace course::device
