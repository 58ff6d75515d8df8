#include "sim/observers/restrict_check.hpp"

#include <algorithm>

#include "sim/machine/block.hpp"

namespace course::sim {

RestrictCheck::RestrictCheck(const Launch& launch, std::span<const PointerArgument> pointers) {
  const Program& program = *launch.kernel->program;
  const auto is_among = [](const PointerArgument& pointer, std::uint64_t words) {
    return pointer.word < 64 && (words >> pointer.word & 1) != 0;
  };
  const auto parameter_of = [&](const PointerArgument& pointer) {
    const auto up_to = std::ranges::count_if(launch.kernel->parameters, [&](const Parameter& each) {
      return each.offset <= pointer.word * 8;
    });
    return static_cast<unsigned>(up_to - 1);
  };
  for (const PointerArgument& read : pointers) {
    if (!is_among(read, program.read_only_arguments) ||
        std::ranges::count(buffers_, read.allocation, &SharedBuffer::allocation) != 0)
      continue;
    const auto written = std::ranges::find_if(pointers, [&](const PointerArgument& other) {
      return other.allocation == read.allocation && is_among(other, program.written_arguments) &&
             !is_among(other, program.read_only_arguments);
    });
    if (written == pointers.end()) continue;
    SharedBuffer& buffer = buffers_.emplace_back();
    buffer.allocation = read.allocation;
    buffer.parameters = {parameter_of(read), parameter_of(*written)};
    buffer.read.track(read.allocation->bytes);
    buffer.written.track(read.allocation->bytes);
  }
}

void RestrictCheck::on_access(const Warp& warp, const Instruction& instruction,
                              const Request& request, AccessGroup group) {
  const bool reads = request.operation == Operation::load;
  // Thrust and CUB read this way in algorithms that they allow to work in place.
  if (reads && (!instruction.is_read_only || warp.program.sites[instruction.site].library)) return;
  const Region& region = group.region();
  const auto buffer =
      std::ranges::find(buffers_, region.place.allocation, &SharedBuffer::allocation);
  if (buffer == buffers_.end() || buffer->reported) return;
  group.for_each_run([&](unsigned first, std::uint32_t offset, std::uint32_t bytes) {
    (reads ? buffer->read : buffer->written).mark(region.first + offset, bytes);
    const WrittenBytes& others = reads ? buffer->written : buffer->read;
    if (others.count(region.first + offset, bytes) == 0 || buffer->reported.exchange(true)) return;
    const std::size_t into_run = others.next(region.first + offset, true) - region.first - offset;
    const unsigned lane = request.maker(first + into_run / group.bytes());
    warp.core.checks.mistakes.add({warp.actor(instruction, lane), buffer->parameters});
  });
}

}  // namespace course::sim
