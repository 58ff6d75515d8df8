#include "debugger/agent/breakpoints.hpp"

#include "debugger/error.hpp"
#include "debugger/kernel/thread.hpp"
#include "debugger/values/operators.hpp"

namespace course::debugger {
namespace {

Hit failed_condition(int number, const ThreadId& thread, std::string_view why) {
  return {Stop::Reason::breakpoint, thread,
          fmt::format("Error in testing condition for breakpoint {}:\n{}", number, why), number};
}

}  // namespace

void Breakpoints::update() {
  if (std::exchange(version_, agent_.breakpoints_version) == agent_.breakpoints_version) return;
  const KernelCode& code = timeline_.code;
  is_set_.assign(code.steps.size(), 0);
  placed_.clear();
  for (const Trap& trap : agent_.breakpoints) {
    for (const std::uint32_t pc : code.find(trap.where)) {
      is_set_[pc] = 1;
      Placed& placed = placed_.emplace(pc, Placed{trap.number})->second;
      if (trap.condition.empty()) continue;
      try {
        placed.condition =
            parse_expression(trap.condition, Context(code.modules, code.steps[pc].spot->scope));
      } catch (const Error& error) {
        placed.error = error.what();
      }
    }
  }
}

std::optional<Hit> Breakpoints::check(const ThreadId& preferred, bool once) const {
  const Timeline::Now& now = timeline_.now();
  for (auto [entry, end] = placed_.equal_range(now.pc); entry != end; ++entry) {
    const Placed& placed = entry->second;
    if (!placed.error.empty())
      return failed_condition(placed.number, timeline_.active_thread(), placed.error);
    if (placed.condition) {
      if (auto hit = check_condition(placed)) return hit;
      continue;
    }
    const auto shown = shown_.find(now.pc);
    if (once && shown != shown_.end() && shown->second.size() >= now.past->passes[now.pc]) continue;
    return Hit{.reason = Stop::Reason::breakpoint,
               .thread = timeline_.is_active(preferred) ? preferred : timeline_.active_thread(),
               .number = placed.number,
               .is_for_all = true};
  }
  return std::nullopt;
}

std::optional<Hit> Breakpoints::check_condition(const Placed& placed) const {
  for (sim::LaneMask lanes = timeline_.now().active; lanes != 0; lanes &= lanes - 1) {
    const Thread thread(timeline_, timeline_.active_thread(lanes));
    FrameContext context(thread, 0);
    try {
      if (is_true(referent(evaluate(*placed.condition, context, agent_.history), context), context))
        return Hit{
            .reason = Stop::Reason::breakpoint, .thread = thread.id, .number = placed.number};
    } catch (const Error& error) {
      return failed_condition(placed.number, thread.id, error.what());
    }
    if (!context.depends_on_thread()) break;
  }
  return std::nullopt;
}

void Breakpoints::note_pass_shown() {
  const Timeline::Now& now = timeline_.now();
  std::vector<Time>& times = shown_[now.pc];
  times.resize(std::max<std::size_t>(times.size(), now.past->passes[now.pc]), now.time);
}

void Breakpoints::forget_passes_after(Time time) {
  for (auto& [pc, times] : shown_) std::erase_if(times, [&](Time shown) { return shown > time; });
}

}  // namespace course::debugger
