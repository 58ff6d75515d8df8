#include "debugger/agent/watchpoints.hpp"

#include <algorithm>

#include "debugger/error.hpp"
#include "debugger/protocol/inspection.hpp"
#include "debugger/values/format.hpp"

namespace course::debugger {
namespace {

bool is_same(const Value& a, const Value& b) {
  if (!a.bytes || !b.bytes) return !a.bytes && !b.bytes;
  return a.bytes->data == b.bytes->data && a.bytes->unset == b.bytes->unset;
}

std::string old_and_new(const Value& before, const Value& after, Context& context) {
  return fmt::format("Old value = {}\nNew value = {}", format_or_error(before, 0, context),
                     format_or_error(after, 0, context));
}

const Scope* function_of(const Activation& activation) {
  return activation.scope != nullptr ? &activation.scope->function() : nullptr;
}

}  // namespace

void Watchpoints::add(const Query& query, const Thread& thread, const History& history) {
  FrameContext context(thread, query.frame);
  const Value value =
      loaded(referent(value_of_text(query.expression, context, history), context), context);
  Watchpoint watchpoint{.number = query.number,
                        .of_reads = query.format != 'w',
                        .of_writes = query.format != 'r',
                        .launch = thread.timeline.number,
                        .since = thread.timeline.now().time,
                        .owner = thread.id};
  if (value.address && sim::space_of(*value.address) != sim::Space::local) {
    watchpoint.place = {value.type, value.address};
  } else if (watchpoint.of_reads) {
    throw Error("Only reads of global or shared memory can be watched.");
  } else {
    watchpoint.expression = parse_expression(query.expression, context);
    watchpoint.depth = thread.depth() - query.frame;
    watchpoint.function = function_of(context.activation());
  }
  all_.push_back(std::move(watchpoint));
}

void Watchpoints::enable_only(const std::vector<int>& numbers) {
  for (Watchpoint& each : all_) each.enabled = std::ranges::count(numbers, each.number) > 0;
}

void Watchpoints::end_launch(int launch) {
  std::erase_if(all_, [&](const Watchpoint& each) {
    if (each.launch != launch || each.is_global()) return false;
    expired_.push_back(each.number);
    return true;
  });
}

void Watchpoints::set_no_later_than(int launch, Time time) {
  for (Watchpoint& each : all_) {
    if (each.launch == launch) each.since = std::min(each.since, time);
  }
}

void Watchpoints::forget_values() {
  for (Watchpoint& each : all_) each.before.reset();
}

void Watchpoints::note_access(const Timeline& timeline, const sim::Request& request,
                              sim::AccessGroup group) {
  const sim::Warp& warp = *timeline.now().warp;
  const bool is_shared = group.region().place.space == sim::Space::shared;
  const Address start = group.region().address + (is_shared ? sim::shared_window : 0);
  for (Watchpoint& each : all_) {
    const bool is_wanted = (each.of_reads && request.operation != sim::Operation::store) ||
                           (each.of_writes && request.operation != sim::Operation::load);
    if (!each.enabled || !each.place.address || !is_wanted) continue;
    if (is_shared &&
        (each.launch != timeline.number || !warp.block.is_in_cluster_of(each.owner.block)))
      continue;
    const Address begin = *each.place.address, end = begin + each.place.type->size();
    sim::for_each_lane(group.lanes(), [&](unsigned lane) {
      const Address address = start + group.offset(lane);
      if (address >= end || address + group.bytes() <= begin) return;
      each.accessor = {warp.block.index, warp.thread(request.maker(lane))};
      each.accessed_at = warp.site(warp.program.code[timeline.now().pc], request.maker(lane));
      each.accessed_when = timeline.now().time;
      const Thread thread(timeline, each.accessor);
      each.before = {.type = each.place.type, .bytes = thread.read(begin, end - begin)};
    });
  }
}

std::optional<Hit> Watchpoints::check(const Timeline& timeline, const History& history,
                                      bool in_the_past) {
  std::optional<Hit> first;
  for (Watchpoint& each : all_) {
    if (!each.enabled) continue;
    auto hit = each.place.address ? check_address(each, timeline)
                                  : check_expression(each, timeline, history);
    const bool is_early = each.launch == timeline.number && timeline.now().time <= each.since;
    if (!first && (in_the_past || !is_early)) first = std::move(hit);
  }
  return first;
}

std::optional<Hit> Watchpoints::check_address(Watchpoint& watchpoint, const Timeline& timeline) {
  if (!watchpoint.before) return std::nullopt;
  const Value before = *std::exchange(watchpoint.before, std::nullopt);
  if (watchpoint.accessed_when + 1 != timeline.now().time ||
      timeline.warp_of(watchpoint.accessor) == nullptr)
    return std::nullopt;
  const Thread thread(timeline, watchpoint.accessor);
  FrameContext context(thread, 0);
  const Value after = loaded(watchpoint.place, context);
  const bool has_changed = !is_same(before, after);
  if (!has_changed && !watchpoint.of_reads) return std::nullopt;
  return Hit{Stop::Reason::watchpoint, thread.id,
             fmt::format("{}\n{} by {}, at {}",
                         has_changed ? old_and_new(before, after, context)
                                     : "Value = " + format_or_error(after, 0, context),
                         has_changed ? "Written" : "Accessed",
                         name_of(thread.id, timeline.launch.grid, timeline.launch.block),
                         to_string(timeline.code.sites[watchpoint.accessed_at])),
             watchpoint.number};
}

std::optional<Hit> Watchpoints::check_expression(Watchpoint& watchpoint, const Timeline& timeline,
                                                 const History& history) {
  if (watchpoint.launch != timeline.number || !timeline.is_active(watchpoint.owner)) return {};
  const Thread thread(timeline, watchpoint.owner);
  if (thread.depth() < watchpoint.depth) return std::nullopt;
  FrameContext context(thread, static_cast<int>(thread.depth() - watchpoint.depth));
  if (function_of(context.activation()) != watchpoint.function) return std::nullopt;
  Value after;
  try {
    after = loaded(referent(evaluate(watchpoint.expression, context, history), context), context);
  } catch (const Error&) {
    return std::nullopt;  // It is out of scope here, or a part of it has no value yet.
  }
  const auto before = std::exchange(watchpoint.before, after);
  if (!before || is_same(*before, after)) return std::nullopt;
  return Hit{Stop::Reason::watchpoint, thread.id, old_and_new(*before, after, context),
             watchpoint.number};
}

}  // namespace course::debugger
