#include "device/execution/transfer.hpp"

#include "device/host/lock.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <cstring>

namespace course::device {
namespace {

/// Fewer unwritten bytes than this at the end of a copy may be a struct's padding.
constexpr std::size_t unwritten_tail_worth_a_note = 16;

/// Tells the fault handler which copy is touching the program's pageable memory.
class CopyInProgress {
 public:
  explicit CopyInProgress(const CallSite& site) { this_thread.copying_for = &site; }
  ~CopyInProgress() { this_thread.copying_for = nullptr; }
};

/// A buffer can be freed while work on it is queued: by cudaFreeAsync, or before a graph is
/// launched.
bool is_still_allocated(const Region& region, const Operation& operation, Report& report) {
  const sim::Allocation* buffer = region.allocation;
  if (buffer == nullptr || !buffer->freed) return true;
  const sim::Location freed = buffer->freed_at ? buffer->freed_at() : sim::Location{};
  report.add({sim::FindingKind::use_after_free,
              describe(operation.task) + " uses a buffer that has been freed",
              {operation.site.location(), freed},
              fmt::format("{} was freed{}.", support::capitalized(describe(*buffer)), at(freed)),
              "Free a buffer only after the last work that uses it."});
  return false;
}

void note_unwritten_tail(const CopyTask& copy, std::size_t unwritten, const Operation& operation,
                         Report& report) {
  if (unwritten == 0 || !copy.to.on_host() || is_host_visible(*copy.from.allocation) ||
      copy.extent.width < unwritten_tail_worth_a_note || report.damage.data ||
      !report.findings().empty()) {
    return;
  }
  const sim::Allocation& source = *copy.from.allocation;
  const std::size_t end = copy.from.row(copy.extent, copy.extent.height * copy.extent.depth - 1) +
                          copy.extent.width - source.address;
  if (source.written.count(end - unwritten_tail_worth_a_note, unwritten_tail_worth_a_note) != 0) {
    return;
  }
  report.note(
      {model::DiagnosticKind::unwritten_copy,
       fmt::format(
           "The copy{} brings back bytes that nothing has written. Here they read as -1 or NaN.",
           at(operation.site.location())),
       {operation.site.location()}});
}

void run_copy(const CopyTask& copy, Operation& operation, Report& report) {
  if (!is_still_allocated(copy.to, operation, report) ||
      !is_still_allocated(copy.from, operation, report))
    return;
  sim::Allocation* const target = copy.to.allocation;
  const sim::Allocation* const source = copy.from.allocation;
  const std::size_t width = copy.extent.width;
  std::size_t unwritten = 0;
  for (std::size_t row = 0; row < copy.extent.height * copy.extent.depth; ++row) {
    const sim::Address to = copy.to.row(copy.extent, row), from = copy.from.row(copy.extent, row);
    const void* bytes = pointer_to(from);
    if (source != nullptr) {
      const std::size_t offset = from - source->address;
      bytes = source->data + offset;
      if (!source->written.all(offset, width)) {
        unwritten += width - source->written.count(offset, width);
      }
    }
    const CopyInProgress in_progress(operation.site);
    if (target == nullptr) {
      std::memmove(pointer_to(to), bytes, width);
    } else if (source == nullptr || is_host_visible(*target)) {
      sim::write(*target, to - target->address, bytes, width);
    } else {
      sim::copy(*target, to - target->address, *source, from - source->address, width);
    }
  }
  if (operation.traced) operation.traced->unwritten_bytes = unwritten;
  note_unwritten_tail(copy, unwritten, operation, report);
}

void run_fill(const FillTask& fill, const Operation& operation, Report& report) {
  if (!is_still_allocated(fill.to, operation, report)) return;
  sim::Allocation& target = *fill.to.allocation;
  for (std::size_t row = 0; row < fill.extent.height * fill.extent.depth; ++row) {
    const std::size_t offset = fill.to.row(fill.extent, row) - target.address;
    sim::fill(target, offset, static_cast<std::byte>(fill.value), fill.extent.width);
    for (std::size_t i = 0; fill.element_bytes > 1 && i < fill.extent.width;
         i += fill.element_bytes) {
      std::memcpy(target.data + offset + i, &fill.value, fill.element_bytes);
    }
  }
}

}  // namespace

void transfer(Operation& operation, Report& report) {
  if (auto* copy = std::get_if<CopyTask>(&operation.task)) {
    run_copy(*copy, operation, report);
    copy->staged.reset();
  } else if (const auto* fill = std::get_if<FillTask>(&operation.task)) {
    run_fill(*fill, operation, report);
  }
}

void stage_source(CopyTask& copy, const CallSite& site) {
  const auto& [width, height, depth] = copy.extent;
  copy.staged = std::make_shared<std::vector<std::byte>>(copy.extent.bytes());
  const CopyInProgress in_progress(site);
  for (std::size_t row = 0; row < height * depth; ++row) {
    std::memcpy(copy.staged->data() + row * width, pointer_to(copy.from.row(copy.extent, row)),
                width);
  }
  copy.from = {address_of(copy.staged->data()), width, width * height};
}

}  // namespace course::device
