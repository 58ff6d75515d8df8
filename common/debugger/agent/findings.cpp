#include "debugger/agent/findings.hpp"

#include <algorithm>

#include "sim/report/findings.hpp"
#include "support/text.hpp"
#include "views/finding.hpp"

namespace course::debugger {
namespace {

std::uint64_t index_in(const model::Dim3& shape, const model::Dim3& position) {
  return position.x + shape.x * (position.y + std::uint64_t{shape.y} * position.z);
}

}  // namespace

void FindingWatch::catch_up() {
  const sim::Warp* const warp = timeline_.now().warp;
  mistakes_ = warp != nullptr ? warp->core.checks.mistakes.entries().size() : 0;
  words_ = warp != nullptr ? warp->core.error_output.size() : 0;
}

bool FindingWatch::check() {
  catch_up();
  // Only the end of a sampled launch tells whether the blocks that did not run are to blame.
  if (timeline_.launch.sampling) return false;
  const sim::Core& core = timeline_.now().warp->core;
  return take_first_new(findings_of(core.checks.mistakes, timeline_.launch, core.grid.fault())) ||
         take_last_words(core.error_output);
}

bool FindingWatch::check_result() {
  const auto& result = timeline_.result();
  if (!result || result->fault == sim::Fault::stopped || !timeline_.can_rewind()) return false;
  return take_first_new(result->findings) ||
         (result->fault != sim::Fault::none && take_last_words(result->error_output));
}

bool FindingWatch::take_first_new(const std::vector<sim::Finding>& findings) {
  for (const sim::Finding& finding : findings) {
    if (finding.locations.empty() ||
        !agent_.shown_findings.emplace(finding.kind, std::ranges::min(finding.locations)).second)
      continue;
    message_ = views::describe(finding);
    location_ = finding.locations.front();
    culprit_.reset();
    if (const auto& culprit = finding.culprit) {
      culprit_ = {index_in(timeline_.launch.grid, culprit->block),
                  static_cast<unsigned>(index_in(timeline_.launch.block, culprit->thread))};
    }
    return true;
  }
  return false;
}

bool FindingWatch::take_last_words(const std::string& words) {
  if (words.empty() || std::exchange(has_shown_words_, true)) return false;
  message_ = support::lines_of(support::trim(words)).front();
  culprit_.reset();
  return true;
}

Time FindingWatch::find_culprit() {
  const Time end = timeline_.now().time;
  Time found = end;
  if (!culprit_) return found;
  timeline_.rewind();
  timeline_.advance([&] {
    const Timeline::Now& now = timeline_.now();
    if (timeline_.is_active(*culprit_)) {
      const std::uint32_t site = now.warp->site(now.warp->program.code[now.pc], culprit_->lane());
      if (timeline_.code.sites[site] == location_) found = now.time;
    }
    return now.time == end;
  });
  return found;
}

Hit FindingWatch::go_to_cause() {
  if (timeline_.now().warp == nullptr) {
    timeline_.go_to(find_culprit());
  } else if (timeline_.can_rewind()) {
    timeline_.go_to(timeline_.now().time - 1);
  }
  const bool is_there = culprit_ && timeline_.warp_of(*culprit_) != nullptr;
  return {Stop::Reason::finding, is_there ? *culprit_ : timeline_.active_thread(), message_};
}

}  // namespace course::debugger
