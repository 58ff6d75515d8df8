#include "device/calls/copy_validation.hpp"

#include "binary/names.hpp"
#include "device/host/pageable.hpp"

#include <fmt/format.h>

namespace course::device {
namespace {

/// The number of bytes from a box's first byte to its last, or SIZE_MAX if that overflows.
std::size_t span_of(const Region& region, const Extent& extent) {
  std::size_t rows = 0, slices = 0, span = 0;
  const bool overflows = __builtin_mul_overflow(extent.height - 1, region.pitch, &rows) ||
                         __builtin_mul_overflow(extent.depth - 1, region.slice_pitch, &slices) ||
                         __builtin_add_overflow(rows, slices, &span) ||
                         __builtin_add_overflow(span, extent.width, &span);
  return overflows ? SIZE_MAX : span;
}

[[noreturn]] void fail_outside(const sim::Allocation& buffer, sim::Address start, std::size_t bytes,
                               const char* role) {
  const auto offset = static_cast<std::ptrdiff_t>(start - buffer.address);
  fail(Cause::size,
       fmt::format("The {} is {} bytes{} of {}, which do not fit. Nothing was done.", role, bytes,
                   offset == 0 ? "" : fmt::format(" from byte {}", offset), describe(buffer)),
       "Check the size and the offset against this buffer. Sizes count bytes; pointer arithmetic "
       "counts elements.");
}

Region checked_region(ApiCall& call, const PitchedPointer& box, const Extent& extent,
                      const char* role) {
  Device& device = call.device;
  Region region{address_of(box.start), box.pitch, box.pitch * box.rows_per_slice,
                device.buffers.holding(box.start)};
  if (box.start == nullptr) {
    fail(Cause::pointer, fmt::format("The {} is a null pointer.", role),
         "Allocate it first. A function that allocates must be given the address "
         "of the pointer, or its caller's copy stays null.");
  }
  require(extent.depth == 1 || extent.height <= box.rows_per_slice,
          "The box has more rows than a slice has.");
  const std::size_t span = span_of(region, extent);
  const sim::Allocation* buffer = region.allocation;
  if (buffer == nullptr && device.memory.is_device_address(region.address)) {
    buffer = device.memory.nearest(region.address);
  }
  if (buffer == nullptr) return region;
  if (buffer->freed) {
    const sim::Location freed = buffer->freed_at ? buffer->freed_at() : sim::Location{};
    fail(Cause::lifetime,
         fmt::format("The {} is {}, which was freed{}.", role, describe(*buffer), at(freed)),
         "Free a buffer only after its last use.", freed);
  }
  if (!buffer->contains(region.address, span)) fail_outside(*buffer, region.address, span, role);
  return region;
}

[[noreturn]] void fail_as_host_memory(ApiCall& call, const Region& region, const char* role,
                                      std::string cure) {
  if (const Variable* variable = call.device.libraries.shadowed_at(region.address)) {
    fail(Cause::pointer,
         fmt::format("The {} is the address that {} has in host code, not its address on the GPU.",
                     role, binary::demangle(variable->symbol)),
         "Use cudaMemcpyToSymbol or cudaMemcpyFromSymbol, or get the address with "
         "cudaGetSymbolAddress.");
  }
  fail(Cause::pointer,
       fmt::format("The {} should be device memory, but it is not memory from CUDA.", role),
       cure_for_host_pointer(call, region.address, std::move(cure)));
}

void check_direction(ApiCall& call, const CopyTask& copy, CopyKind kind) {
  if (kind == CopyKind::inferred) return;
  constexpr const char* cure =
      "The destination comes first, then the source. Check their order against the direction.";
  const bool to_device = kind == CopyKind::host_to_device || kind == CopyKind::device_to_device;
  const bool from_device = kind == CopyKind::device_to_host || kind == CopyKind::device_to_device;
  if (to_device && copy.to.allocation == nullptr)
    fail_as_host_memory(call, copy.to, "destination", cure);
  if (from_device && copy.from.allocation == nullptr)
    fail_as_host_memory(call, copy.from, "source", cure);

  const auto is_only_on_device = [](const Region& region) {
    return region.allocation != nullptr && !is_host_visible(*region.allocation);
  };
  const bool wrong_target = !to_device && is_only_on_device(copy.to);
  if (!wrong_target && (from_device || !is_only_on_device(copy.from))) return;
  call.report_mistake(
      {sim::FindingKind::invalid_pointer,
       fmt::format("the copy's direction says that its {} is host memory, but it is device memory",
                   wrong_target ? "destination" : "source"),
       {},
       fmt::format("It is {}. A GPU may let this pass, but CUDA leaves the result undefined.",
                   describe(*(wrong_target ? copy.to : copy.from).allocation)),
       "Give the direction that the pointers have, or cudaMemcpyDefault."},
      false);
}

void check_overlap(ApiCall& call, const CopyTask& copy) {
  const auto [low, high] = std::minmax(copy.to.address, copy.from.address);
  const bool is_one_row = copy.extent.bytes() == copy.extent.width;
  if (copy.to.allocation == nullptr || !is_one_row || low == high ||
      high - low >= copy.extent.width)
    return;
  call.report_mistake(
      {sim::FindingKind::race,
       "the copy's source and destination overlap",
       {},
       fmt::format("It both reads and writes byte {} of {}, and a GPU copies in no fixed order.",
                   high - copy.to.allocation->address, describe(*copy.to.allocation)),
       "Copy to a second buffer."},
      false);
}

/// CUDA does not know the size of pageable memory, so on a GPU a copy overruns it with no error.
void check_pageable_size(ApiCall& call, const Region& region, const Extent& extent,
                         const char* role) {
  if (region.allocation != nullptr) return;
  const std::size_t span = span_of(region, extent);
  const auto overrun = find_overrun(region.address, span, span == extent.bytes(), call.site);
  if (!overrun) return;
  const std::string detail =
      fmt::format("It needs {} bytes. From where it starts, {} has {}{}.", span, overrun->what,
                  overrun->is_exact ? "" : "at most ", overrun->room);
  const char* const cure = span == sizeof(void*)
                               ? "The sizeof of a pointer is 8, whatever it points to. Use the "
                                 "size of the data, such as "
                                 "sizeof *p, and the same type on the host as on the GPU."
                               : "Check the size of the host buffer: malloc and cudaMemcpy count "
                                 "bytes, and arrays count "
                                 "elements. Pass a pointer with no &, and a std::vector's data().";
  if (overrun->may_be_meant) {
    call.device.report.note(
        {model::DiagnosticKind::api_misuse,
         fmt::format("the copy's {} runs on from one member of a struct into the next", role),
         {call.site.location()},
         detail,
         "If it is meant to, copy the whole struct or each member by itself. If not, give the "
         "sizeof of the member."});
    return;
  }
  call.report_mistake({sim::FindingKind::out_of_bounds,
                       fmt::format("the copy runs past the end of its {} on the host", role),
                       {},
                       detail,
                       cure},
                      true);
}

void* place_in_symbol(ApiCall& call, const void* symbol, std::size_t bytes, std::size_t offset,
                      const char* role) {
  call.writes_data = true;
  const sim::Allocation& variable = call.device.libraries.variable(symbol);
  const sim::Address start = variable.address + offset;
  if (!variable.contains(start, bytes)) fail_outside(variable, start, bytes, role);
  return pointer_to(start);
}

}  // namespace

std::string cure_for_host_pointer(ApiCall& call, sim::Address address, std::string usual_cure) {
  const void* held = nullptr;
  if (read_if_readable(address, &held, sizeof held) &&
      call.device.buffers.starting_at(held) != nullptr) {
    return "It is the address of a pointer to CUDA's memory. Pass the pointer itself, with no &.";
  }
  return usual_cure;
}

CopyTask copy_task(ApiCall& call, const PitchedPointer& to, const PitchedPointer& from,
                   const Extent& extent, CopyKind kind) {
  call.writes_data = true;
  call.entry().bytes = extent.bytes();
  call.entry().pointer = to.start;
  call.entry().source = from.start;
  require(unsigned(kind) <= unsigned(CopyKind::inferred), "That is not a cudaMemcpyKind.",
          Error::invalid_memcpy_direction);
  if (extent.bytes() == 0) return {.extent = {0}};
  if (extent.height * extent.depth > 1 && extent.width > std::min(to.pitch, from.pitch)) {
    fail(Error::invalid_pitch_value,
         fmt::format("A row of {} bytes is wider than a pitch of {}.", extent.width,
                     std::min(to.pitch, from.pitch)),
         "Width and pitch both count bytes, and each pitch follows its own pointer.");
  }
  const CopyTask copy{checked_region(call, to, extent, "destination"),
                      checked_region(call, from, extent, "source"), extent};
  check_direction(call, copy, kind);
  check_overlap(call, copy);
  check_pageable_size(call, copy.to, extent, "destination");
  check_pageable_size(call, copy.from, extent, "source");
  return copy;
}

CopyTask copy_task(ApiCall& call, void* to, const void* from, std::size_t bytes, CopyKind kind) {
  return copy_task(call, PitchedPointer{to, bytes, 1}, PitchedPointer{from, bytes, 1},
                   Extent{bytes}, kind);
}

CopyTask copy_to_symbol_task(ApiCall& call, const void* symbol, const void* from, std::size_t bytes,
                             std::size_t offset, CopyKind kind) {
  void* const to = place_in_symbol(call, symbol, bytes, offset, "destination");
  require(kind != CopyKind::device_to_host && kind != CopyKind::host_to_host,
          "A copy to a symbol goes to the device.", Error::invalid_memcpy_direction);
  return copy_task(call, to, from, bytes, kind);
}

CopyTask copy_from_symbol_task(ApiCall& call, void* to, const void* symbol, std::size_t bytes,
                               std::size_t offset, CopyKind kind) {
  const void* const from = place_in_symbol(call, symbol, bytes, offset, "source");
  require(kind != CopyKind::host_to_device && kind != CopyKind::host_to_host,
          "A copy from a symbol comes from the device.", Error::invalid_memcpy_direction);
  return copy_task(call, to, from, bytes, kind);
}

FillTask fill_task(ApiCall& call, const PitchedPointer& to, unsigned value, const Extent& extent,
                   std::size_t element_bytes) {
  call.writes_data = true;
  if (extent.bytes() == 0) return {.extent = {0}};
  require(extent.height * extent.depth == 1 || extent.width <= to.pitch,
          "A row is wider than the pitch.");
  const Region region = checked_region(call, to, extent, "destination");
  if (region.allocation == nullptr) {
    fail_as_host_memory(call, region, "destination", "Use memset for host memory.");
  }
  return {region, extent, value, element_bytes};
}

}  // namespace course::device
