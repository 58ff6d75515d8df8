#include "debugger/agent/findings.hpp"

#include <algorithm>

#include "sim/report/findings.hpp"
#include "support/text.hpp"
#include "views/finding.hpp"

namespace course::debugger {
namespace {

/// How far to look for the cause of a mistake that has shown first. A read of shared memory that
/// nothing has written, say, turns out to be a race once the other warp writes there.
constexpr Time look_ahead = 1 << 21;

FindingKey key_of(const sim::Finding& finding) {
  return {finding.kind,
          finding.locations.empty() ? model::Location{} : std::ranges::min(finding.locations)};
}

}  // namespace

void FindingWatch::catch_up() {
  const sim::Warp* const warp = timeline_.now().warp;
  mistakes_ = warp != nullptr ? warp->core.checks.mistakes.entries().size() : 0;
  words_ = warp != nullptr ? warp->core.error_output.size() : 0;
}

std::vector<sim::Finding> FindingWatch::findings_so_far() const {
  if (const sim::Warp* warp = timeline_.now().warp)
    return findings_of(warp->core.checks.mistakes, timeline_.launch, warp->core.grid.fault());
  return timeline_.result() ? timeline_.result()->findings : std::vector<sim::Finding>{};
}

std::optional<Hit> FindingWatch::check_news() {
  catch_up();
  // Only the end of a sampled launch tells whether the blocks that did not run are to blame.
  if (timeline_.launch.sampling) return std::nullopt;
  const Time now = timeline_.now().time;
  std::vector<sim::Finding> fresh = findings_so_far();
  std::erase_if(fresh, [&](const sim::Finding& finding) {
    return agent_.shown_findings.contains(key_of(finding)) ||
           after_effects_.contains(key_of(finding));
  });
  if (fresh.empty()) return show_last_words(timeline_.now().warp->core.error_output, now - 1);
  if (!timeline_.can_rewind()) return show(fresh.front(), now);

  timeline_.explore([&] { return timeline_.now().time == now + look_ahead; });
  const std::vector<sim::Finding> later = findings_so_far();
  for (const sim::Finding& finding : fresh) {
    const auto lasting = std::ranges::find(later, key_of(finding), key_of);
    if (lasting != later.end()) return show(*lasting, now - 1);
    after_effects_.insert(key_of(finding));
  }
  timeline_.go_to(now);
  return std::nullopt;
}

std::optional<Hit> FindingWatch::check_result() {
  const std::optional<sim::LaunchResult>& result = timeline_.result();
  if (!result || result->fault == sim::Fault::stopped || !timeline_.can_rewind()) return {};
  for (const sim::Finding& finding : findings_so_far()) {
    if (!agent_.shown_findings.contains(key_of(finding))) return show(finding, time_of(finding));
  }
  if (result->fault == sim::Fault::none) return std::nullopt;
  return show_last_words(result->error_output, timeline_.now().time);
}

std::optional<ThreadId> FindingWatch::culprit_of(const sim::Finding& finding) const {
  if (!finding.culprit) return std::nullopt;
  return ThreadId{index_in(timeline_.launch.grid, finding.culprit->block),
                  static_cast<unsigned>(index_in(timeline_.launch.block, finding.culprit->thread))};
}

/// When its thread was last at its line, or else the end of the launch.
Time FindingWatch::time_of(const sim::Finding& finding) {
  const Time end = timeline_.now().time;
  const auto culprit = culprit_of(finding);
  Time found = end;
  if (!culprit || finding.locations.empty()) return found;
  timeline_.rewind();
  timeline_.advance([&] {
    const Timeline::Now& now = timeline_.now();
    if (timeline_.is_active(*culprit)) {
      const std::uint32_t site = now.warp->site(now.warp->program.code[now.pc], culprit->lane());
      if (timeline_.code.sites[site] == finding.locations.front()) found = now.time;
    }
    return now.time == end;
  });
  return found;
}

Hit FindingWatch::show(const sim::Finding& finding, Time time) {
  agent_.shown_findings.insert(key_of(finding));
  return show(views::describe(finding), culprit_of(finding), time);
}

Hit FindingWatch::show(std::string message, std::optional<ThreadId> culprit, Time time) {
  if (timeline_.can_rewind()) timeline_.go_to(time);
  const bool is_there = culprit && timeline_.warp_of(*culprit) != nullptr;
  return {Stop::Reason::finding, is_there ? *culprit : timeline_.active_thread(),
          std::move(message)};
}

std::optional<Hit> FindingWatch::show_last_words(const std::string& words, Time time) {
  if (words.empty() || std::exchange(has_shown_words_, true)) return std::nullopt;
  return show(support::lines_of(support::trim(words)).front(), std::nullopt, time);
}

}  // namespace course::debugger
