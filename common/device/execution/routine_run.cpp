#include "device/execution/routine_run.hpp"

#include "support/text.hpp"

namespace course::device {

void RoutineRun::run(VirtualClock& clock) {
  try {
    std::get<RoutineTask>(operation_.task).body(*this);
  } catch (const Fault& fault) {
    const sim::Location call = operation_.site.location();
    kernels_.fault = {
        .failure = {fault.is_misaligned ? Error::misaligned_address : Error::illegal_address,
                    support::capitalized(describe(operation_.task)) + at(call) + " failed.",
                    "",
                    {call}},
        .explained = true};
  }
  clock.run_ideal_kernel(operation_, static_cast<double>(multiply_adds_) / 32,
                         static_cast<double>(bytes_));
  operation_.footprint = Footprint(std::move(accesses_));
  note_progress();
}

std::optional<sim::Address> RoutineRun::note_read(sim::Allocation& buffer, AddressRange range) {
  bytes_ += range.end - range.begin;
  if (want_footprint_) accesses_.push_back({range.begin, range.end, &buffer, false});
  const std::size_t offset = range.begin - buffer.address;
  if (buffer.written.all(offset, range.end - range.begin)) return std::nullopt;
  return buffer.address + buffer.written.next(offset, false);
}

void RoutineRun::note_written(sim::Allocation& buffer, AddressRange range) {
  bytes_ += range.end - range.begin;
  if (want_footprint_) accesses_.push_back({range.begin, range.end, &buffer, true});
  buffer.written.mark(range.begin - buffer.address, range.end - range.begin);
}

void RoutineRun::report(sim::Finding finding) {
  finding.locations.insert(finding.locations.begin(), operation_.site.location());
  kernels_.hold_finding(std::move(finding));
}

void RoutineRun::fault(sim::Finding finding) {
  const bool is_misaligned = finding.kind == sim::FindingKind::misaligned;
  report(std::move(finding));
  throw Fault{is_misaligned};
}

}  // namespace course::device
