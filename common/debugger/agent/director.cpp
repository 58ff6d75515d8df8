#include "debugger/agent/director.hpp"

#include <cstdio>

#include "debugger/agent/focus.hpp"
#include "debugger/agent/queries.hpp"
#include "debugger/error.hpp"
#include "debugger/values/format.hpp"

namespace course::debugger {

namespace {

using Reason = Stop::Reason;

// The host may have started the kernel from inside stdio, by touching managed memory.
void flush_host_output() {
  if (ftrylockfile(stdout) != 0) return;
  std::fflush(stdout);
  funlockfile(stdout);
}

}  // namespace

Director::Director(Agent& agent, Timeline& timeline)
    : agent_(agent),
      timeline_(timeline),
      breakpoints_(agent, timeline),
      findings_(agent, timeline) {
  timeline_.is_interrupted = [this] {
    agent_.receive(false);
    breakpoints_.update();
    return std::exchange(agent_.interrupt_wanted, false);
  };
  timeline_.on_memory_access = [this](const sim::Request& request, sim::AccessGroup group) {
    if (agent_.watchpoints.any()) agent_.watchpoints.note_access(timeline_, request, group);
  };
}

void Director::run() {
  agent_.receive(false);
  Origin from;
  for (Move move; const auto hit = make(move); move = serve()) {
    focus_ = hit->thread;
    if (hit->reason != Reason::focus && hit->reason != Reason::refusal)
      stays_in_place_ = hit->reason != Reason::step && hit->reason != Reason::breakpoint;
    if (timeline_.is_active(*focus_)) breakpoints_.note_pass_shown();
    flush_host_output();
    agent_.channel.send(encode(Reply{describe(*hit, move, from)}));
    from = origin();
  }
}

Move Director::serve() {
  while (true) {
    const Request request = *agent_.receive(true);
    if (const auto* move = std::get_if<Move>(&request)) {
      agent_.interrupt_wanted = false;
      return *move;
    }
    Answer answer;
    try {
      answer = answer_query(std::get<Query>(request), Thread(timeline_, *focus_), agent_);
    } catch (const Error& error) {
      answer.error = error.what();
    }
    agent_.channel.send(encode(Reply{std::move(answer)}));
  }
}

std::optional<Hit> Director::make(const Move& move) {
  breakpoints_.update();
  returned_.reset();
  focus_time_ = 0;
  try {
    if (move.backwards) return go_back(move);
    if (move.kind == Move::Kind::resume) return resume();
    if (move.kind != Move::Kind::focus) return step(move);
    unseen_from_ = std::min(unseen_from_.value_or(UINT64_MAX), timeline_.now().time);
    return change_focus(timeline_, *focus_, wanted_thread(move, *focus_, timeline_.launch),
                        stays_in_place_);
  } catch (const Interrupted&) {
    return Hit{Reason::interrupt, timeline_.active_thread()};
  } catch (const Error& error) {
    return stay(Reason::refusal, error.what());
  }
}

std::optional<Hit> Director::stay(Reason reason, std::string message) const {
  if (timeline_.now().warp == nullptr) return std::nullopt;
  const bool is_there = focus_ && timeline_.warp_of(*focus_) != nullptr;
  return Hit{reason, is_there ? *focus_ : timeline_.active_thread(), std::move(message)};
}

std::optional<Hit> Director::resume() {
  if (std::exchange(agent_.interrupt_wanted, false) && timeline_.advance([] { return true; }))
    throw Interrupted{};
  const Time left_at = timeline_.now().time;
  if (const auto unseen = std::exchange(unseen_from_, {});
      unseen && *unseen < left_at && timeline_.can_rewind()) {
    timeline_.go_to(*unseen);
    focus_time_ = left_at;
  }
  auto hit = run_until(nullptr);
  if (!hit || !hit->is_for_all || !focus_ || timeline_.is_in_warp(*focus_)) return hit;

  // As on a GPU, the focus stays with its thread if that comes to the breakpoint too.
  breakpoints_.note_pass_shown();
  const Time hit_at = timeline_.now().time;
  if (meet(timeline_, hit->thread, *focus_, left_at)) {
    hit->thread = *focus_;
    unseen_from_ = hit_at;
  }
  return hit;
}

std::optional<Hit> Director::step(const Move& move) {
  const ThreadId id = *focus_;
  const Thread start(timeline_, id);
  Stepper stepper(move, start);
  // A thread that was waiting for its turn is first seen at the instruction that it was shown at.
  bool has_begun = !start.is_on_its_way;
  auto hit = run_until([&] {
    if (!timeline_.is_active(id)) return timeline_.has_ended(id);
    return std::exchange(has_begun, true) && stepper.arrives(Thread(timeline_, id));
  });
  if (!hit || hit->reason != Reason::step) return hit;
  returned_ = stepper.returned();
  if (timeline_.is_active(id)) return Hit{Reason::step, id};
  return Hit{Reason::notice, hit->thread,
             fmt::format("[CUDA {} has ended.]",
                         name_of(id, timeline_.launch.grid, timeline_.launch.block))};
}

std::optional<Hit> Director::run_until(const std::function<bool()>& goal) {
  findings_.catch_up();
  agent_.watchpoints.forget_values();
  if (timeline_.now().warp != nullptr) agent_.watchpoints.check(timeline_, agent_.history, false);
  std::optional<Hit> hit;
  const auto is_there = [&] {
    if (agent_.watchpoints.any() || breakpoints_.any_here()) hit = check_traps();
    if (!hit && goal && goal()) hit = Hit{Reason::step, timeline_.active_thread()};
    return hit.has_value();
  };
  while (!hit) {
    if (!timeline_.advance([&] { return findings_.has_news() || is_there(); }))
      return findings_.check_result();
    if (!hit) hit = findings_.check_news();
    if (!hit) is_there();
  }
  return hit;
}

std::optional<Hit> Director::check_traps() {
  const Time time = timeline_.now().time;
  auto hit = agent_.watchpoints.check(timeline_, agent_.history, false);
  if (time <= focus_time_ && timeline_.is_in_warp(*focus_)) return std::nullopt;
  if (!hit && breakpoints_.any_here()) hit = breakpoints_.check(focus_.value_or(ThreadId{}), true);
  if (hit && !stops_shown_.insert(time).second) return std::nullopt;
  return hit;
}

Hit Director::go_back(const Move& move) {
  const ThreadId id = *focus_;
  const Time end = timeline_.now().time;
  Stepper stepper(move, Thread(timeline_, id));
  std::optional<Hit> last;
  Time last_time = 0, first_time = 0;
  const auto keep = [&](std::optional<Hit> hit, Time time) {
    if (!hit || time >= end) return;
    last = std::move(hit);
    last_time = time;
  };
  timeline_.rewind();
  agent_.watchpoints.forget_values();
  timeline_.advance([&] {
    const Time time = timeline_.now().time;
    const bool is_own = timeline_.is_active(id);
    if (is_own && first_time == 0 && timeline_.code.steps[timeline_.now().pc].starts_line)
      first_time = time;
    if (move.kind != Move::Kind::resume) {
      if (is_own && stepper.could_return_to(Thread(timeline_, id)))
        keep(Hit{Reason::step, id}, time);
      return time == end;
    }
    // A watchpoint shows one instruction after the one that it is about.
    keep(agent_.watchpoints.check(timeline_, agent_.history, true), time - 1);
    auto hit = breakpoints_.any_here() ? breakpoints_.check(id, false) : std::nullopt;
    if (hit && (is_own || !hit->is_for_all)) keep(std::move(hit), time);
    return time == end;
  });
  if (!last) {
    last = {Reason::notice, id, "No more reverse-execution history."};
    last_time = first_time != 0 ? first_time : end;
  }
  timeline_.go_to(last_time);
  if (timeline_.warp_of(last->thread) == nullptr) last->thread = timeline_.active_thread();
  breakpoints_.forget_passes_after(last_time);
  stops_shown_.erase(stops_shown_.upper_bound(last_time), stops_shown_.end());
  agent_.watchpoints.set_no_later_than(timeline_.number, last_time);
  return *last;
}

Director::Origin Director::origin() const {
  const Thread thread(timeline_, *focus_);
  const int level = thread.own_level();
  const Scope* const scope = thread.activation(level).scope;
  return {thread.pc, thread.depth() - level, scope != nullptr ? &scope->function() : nullptr};
}

Stop Director::describe(const Hit& hit, const Move& move, const Origin& from) {
  const Thread thread(timeline_, hit.thread);
  const bool by_instruction =
      hit.reason == Reason::step &&
      (move.kind == Move::Kind::next_instruction || move.kind == Move::Kind::step_instruction);
  const int level = by_instruction ? 0 : thread.own_level();
  const Origin here = origin();
  Stop stop{
      .reason = hit.reason,
      .number = hit.number,
      .message = hit.message,
      .expired = agent_.watchpoints.take_expired(),
      .focus = {timeline_.number, thread.warp.block.position,
                timeline_.launch.block.position(hit.thread.thread), thread.warp.index, thread.lane},
      .frame = describe_frame(thread, thread.activation(level)),
      .level = level,
      .in_new_frame = here.depth != from.depth || here.function != from.function};
  if (by_instruction) {
    if (!move.backwards) stop.message = describe_operands(thread, from.pc, true);
    stop.instruction = describe_instruction(thread);
  }
  if (returned_) {
    FrameContext context(thread, 0);
    agent_.history.values[move.history] = *returned_;
    stop.returned = format_or_error(*returned_, 0, context);
  }
  return stop;
}

}  // namespace course::debugger
