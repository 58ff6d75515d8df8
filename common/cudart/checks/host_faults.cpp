#include "cudart/checks/host_faults.hpp"

#include "cudart/checks/host_access.hpp"
#include "cudart/core/runtime.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace course::cudart {
namespace {

std::optional<sim::Finding> finding_for_fault(sim::Address address, const sim::Location& line) {
  using enum sim::FindingKind;
  Runtime& state = runtime();
  const bool on_device = state.memory.is_device_address(address);
  const sim::Allocation* buffer =
      on_device ? state.memory.nearest(address) : state.buffers.mapped_near(address);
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

void explain_host_fault(sim::Address address, const CallSite& site, bool in_runtime) {
  Runtime& state = runtime();
  if (!in_runtime) {  // the cause may be in work that has not run yet
    collect_host_touches();
    state.queue.run_ahead(false);
  }
  const sim::Location line = (this_thread.copying_for ? *this_thread.copying_for : site).location();
  auto finding = finding_for_fault(address, line);
  if (!finding && this_thread.copying_for != nullptr) {
    finding = {sim::FindingKind::invalid_pointer,
               "the copy touches host memory that the program does not have",
               {line},
               fmt::format("Nothing is allocated at address {:#x}, or it is read-only.", address),
               "Check that the host pointer has been set, and that its buffer is as large as the "
               "copy."};
  }
  if (!finding && in_runtime && this_thread.call != nullptr && this_call().stores_pointer) {
    finding = {sim::FindingKind::invalid_pointer,
               fmt::format("{} cannot store the new pointer where it is told to", this_call().name),
               {line},
               "Its first argument is not the address of a variable.",
               "Pass the address of your pointer: &p, not p."};
  }
  if (finding) state.report.end_at(*finding);
  if (line.line == 0) return;
  state.report.note(
      {model::DiagnosticKind::host_crash, fmt::format("Host code crashed{}.", at(line)), {line}});
}

}  // namespace course::cudart
