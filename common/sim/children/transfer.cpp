#include "sim/children/transfer.hpp"

#include <fmt/format.h>

namespace course::sim {
namespace {

/// The buffer that holds all the rows. If there is none, it reports that and returns null.
Allocation* buffer_of(const Work& work, const TransferTask& task, const TransferTask::Rows& rows,
                      const char* verb, const Memory& memory, Outcome& outcome) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(task.height - 1, rows.pitch, &bytes) ||
      __builtin_add_overflow(bytes, task.width, &bytes))
    bytes = SIZE_MAX;
  Allocation* buffer = memory.nearest(rows.address);
  if (buffer != nullptr && !buffer->freed && buffer->contains(rows.address, bytes)) return buffer;

  const char* call = task.is_copy() ? "a copy" : "a memset";
  Finding finding{.locations = {work.queued_at()}};
  if (buffer == nullptr) {
    finding.kind = FindingKind::invalid_pointer;
    finding.message = fmt::format("{} in a kernel {} memory that the GPU cannot reach", call, verb);
    finding.detail = fmt::format("No buffer has the address {:#x}.", rows.address);
    finding.cure = "A kernel can copy only device, managed and pinned memory.";
    outcome.fail(Fault::illegal_address);
  } else if (buffer->freed) {
    finding.kind = FindingKind::use_after_free;
    finding.message = fmt::format("{} in a kernel {} memory that has been freed", call, verb);
    finding.detail = fmt::format("It uses {}.", describe(*buffer));
    finding.cure =
        "The call only queues the work. Free the memory in a kernel that is launched "
        "after it in the same stream, or into cudaStreamTailLaunch.";
  } else {
    finding.kind = FindingKind::out_of_bounds;
    finding.message = fmt::format("{} in a kernel {} outside its buffer", call, verb);
    finding.detail =
        fmt::format("It {} {} bytes from byte {} of {}.", verb, bytes,
                    static_cast<std::int64_t>(rows.address - buffer->address), describe(*buffer));
    finding.cure = "The size is in bytes, and counts from the pointer that is passed.";
  }
  outcome.add(std::move(finding), &work);
  return nullptr;
}

}  // namespace

void run_transfer(const Work& work, const TransferTask& task, Memory& memory,
                  ConflictCheck& conflicts, Outcome& outcome) {
  Allocation* to = buffer_of(work, task, task.to, "writes", memory, outcome);
  Allocation* from =
      task.is_copy() ? buffer_of(work, task, task.from, "reads", memory, outcome) : nullptr;
  if (to == nullptr || (task.is_copy() && from == nullptr)) return;
  const auto use_row = [&](Allocation& buffer, const TransferTask::Rows& rows, std::size_t row,
                           AccessKind kind) {
    const std::size_t offset = rows.address - buffer.address + row * rows.pitch;
    conflicts.on_transfer(buffer, offset, task.width, kind);
    outcome.add_transfer(work.queued_at(), buffer, offset, task.width, !is_read(kind));
    return offset;
  };
  for (std::size_t row = 0; row < task.height; ++row) {
    if (from == nullptr) {
      fill(*to, use_row(*to, task.to, row, AccessKind::write), task.value, task.width);
    } else {
      const std::size_t source = use_row(*from, task.from, row, AccessKind::read);
      const std::size_t target = use_row(*to, task.to, row, AccessKind::write);
      if (to == from && source != target &&
          std::max(source, target) - std::min(source, target) < task.width) {
        outcome.add({FindingKind::race,
                     "the source and the destination of a copy overlap",
                     {work.queued_at()},
                     "A GPU copies the bytes in no particular order.",
                     "Copy through another buffer."},
                    &work);
      }
      copy(*to, target, *from, source, task.width);
    }
    conflicts.settle();
  }
}

}  // namespace course::sim
