#include "debugger/session/session.hpp"

#include <algorithm>
#include <chrono>

#include "debugger/error.hpp"
#include "debugger/protocol/inspection.hpp"
#include "model/environment.hpp"
#include "views/report.hpp"

namespace course::debugger {
namespace {

using Clock = std::chrono::steady_clock;

/// A kernel answers an interrupt within milliseconds. If none has by then, the host is running.
constexpr std::chrono::seconds patience{1};

std::filesystem::path report_file(const Target& target) {
  return *target.process.environment.at(model::env::report);
}

}  // namespace

volatile std::sig_atomic_t interrupt_requested = 0;

const Breakpoint& Session::add_breakpoint(Where where, const std::string& condition,
                                          bool is_temporary) {
  // The kernels of a program that has none of its own are compiled or loaded as it runs.
  const bool may_pend = allows_pending || sources.modules().empty();
  if (where.function.empty() && !(may_pend && sources.find(where).empty()))
    where.file = sources.file_named(where.file);
  Breakpoint added{{last_number_ + 1, where}};
  added.is_temporary = is_temporary;
  added.spots = sources.find(where);
  if (added.spots.empty() && !may_pend) {
    throw Error("{}\nThe debugger stops only in kernels and in the device functions that they use.",
                where.function.empty()
                    ? fmt::format("No device code at line {} in file \"{}\".", where.line,
                                  file_name(where.file))
                    : fmt::format("Function \"{}\" not defined in device code.", where.function));
  }
  set_condition(added, condition);
  const Breakpoint& kept = breakpoints[++last_number_] = std::move(added);
  send_traps();
  return kept;
}

void Session::set_condition(Breakpoint& breakpoint, const std::string& condition) {
  if (breakpoint.kind != Breakpoint::Kind::code && !condition.empty())
    parse_expression(condition, Context(sources.modules()));
  for (const Spot* spot : breakpoint.spots) {
    Context context(sources.modules(), spot->scope);
    if (!condition.empty() && spot->scope != nullptr)
      require_names(parse_expression(condition, context), context);
  }
  breakpoint.condition = condition;
}

const Breakpoint& Session::add_watchpoint(const std::string& expression, Breakpoint::Kind kind) {
  using enum Breakpoint::Kind;
  if (!stop_) throw Error("A watchpoint needs a stopped kernel. Set a breakpoint first, and run.");
  ask({.kind = Query::Kind::watch,
       .expression = expression,
       .format = kind == write  ? 'w'
                 : kind == read ? 'r'
                                : 'a',
       .number = last_number_ + 1});
  ++last_number_;
  return breakpoints[last_number_] = {{last_number_}, kind, expression};
}

Breakpoint& Session::breakpoint(int number) {
  const auto found = breakpoints.find(number);
  if (found == breakpoints.end()) throw Error("No breakpoint number {}.", number);
  return found->second;
}

Traps Session::traps() const {
  Traps all;
  for (const auto& [number, each] : breakpoints) {
    if (!each.is_enabled) continue;
    if (each.kind == Breakpoint::Kind::code) {
      all.breakpoints.push_back({number, each.where, each.condition});
    } else {
      all.watchpoints.push_back(number);
    }
  }
  return all;
}

void Session::send_traps() const {
  if (inferior_) inferior_->send(traps());
}

Event Session::run() {
  kill();
  has_failed_ = false;
  for (auto& [number, each] : breakpoints) each.hits = 0;
  inferior_.emplace(target.process, traps());
  return finish_move();
}

void Session::kill() {
  inferior_.reset();
  stop_.reset();
  is_paused_in_host_ = false;
  std::erase_if(breakpoints,
                [](const auto& entry) { return entry.second.kind != Breakpoint::Kind::code; });
}

void Session::require_can_move(const Move& wanted) const {
  if (!inferior_) throw Error("The program is not being run.");
  if (is_running_) throw Error("The program is running.");
  if (is_paused_in_host_ && (wanted.kind != Move::Kind::resume || wanted.backwards))
    throw Error("No kernel is running. `continue` goes on to the next breakpoint.");
}

Event Session::move(Move wanted) {
  require_can_move(wanted);
  if (is_paused_in_host_) {
    is_paused_in_host_ = false;
    inferior_->send(Interrupt{false});
    inferior_->signal(SIGCONT);
  } else {
    wanted.frame = frame;
    wanted.history = values_printed + 1;
    inferior_->send(wanted);
  }
  return finish_move();
}

Event Session::finish_move() {
  Event event = wait();
  while (std::holds_alternative<Stop>(event) && !take_stop(std::get<Stop>(event))) {
    inferior_->send(Move{});
    event = wait();
  }
  if (const auto* exit = std::get_if<Exit>(&event)) {
    has_failed_ = has_failed_ || !exit->outcome.ok();
    kill();
  }
  if (on_event) on_event(event);
  return event;
}

Event Session::wait() {
  stop_.reset();
  is_running_ = true;
  const auto start = Clock::now();
  std::optional<Clock::time_point> interrupted_at;
  std::optional<Event> event;
  while (!event) {
    if (auto reply = inferior_->poll_reply(wakeup_descriptor, on_output)) {
      event = std::get<Stop>(std::move(*reply));
    } else if (const auto& outcome = inferior_->outcome()) {
      event = Exit{*outcome};
    } else if (interrupted_at && Clock::now() - *interrupted_at > patience) {
      inferior_->signal(SIGSTOP);
      is_paused_in_host_ = true;
      event = HostPause{};
    } else if (while_running) {
      while_running();
    }
    const std::chrono::duration<double> elapsed = Clock::now() - start;
    const bool is_late = target.time_limit > 0 && elapsed.count() > target.time_limit;
    if (event || interrupted_at || (interrupt_requested == 0 && !is_late)) continue;
    if (is_late)
      on_output(fmt::format("[The time limit of {:g} s has passed. See --timeout.]\n",
                            target.time_limit));
    has_failed_ = has_failed_ || is_late;
    interrupted_at = Clock::now();
    inferior_->send(Interrupt{});
  }
  is_running_ = false;
  return *event;
}

bool Session::take_stop(Stop& next) {
  next.message = sources.with_real_paths(next.message);
  stop_ = next;
  if (next.reason != Stop::Reason::refusal) frame = next.level;
  if (!next.returned.empty()) ++values_printed;
  has_failed_ = has_failed_ || next.reason == Stop::Reason::finding;
  for (const int number : next.expired) {
    if (breakpoints.erase(number) > 0)
      on_output(fmt::format("Watchpoint {} deleted because its launch has ended.\n", number));
  }
  const auto found = breakpoints.find(next.number);
  if (found == breakpoints.end()) return true;
  Breakpoint& hit = found->second;
  if (hit.kind != Breakpoint::Kind::code && !hit.condition.empty()) {
    try {
      if (ask({Query::Kind::evaluate, "!(" + hit.condition + ")"}).text == "true") return false;
    } catch (const Error& error) {
      next.message += fmt::format("\nError in testing its condition: {}", error.what());
    }
  }
  ++hit.hits;
  if (hit.to_ignore > 0) {
    --hit.to_ignore;
    return false;
  }
  last_hit = hit;
  if (hit.is_temporary) {
    breakpoints.erase(found);
    send_traps();
  }
  return true;
}

Answer Session::ask(Query query, std::optional<int> in_frame) {
  query.frame = in_frame.value_or(frame);
  query.history = values_printed;
  if (!stop_) {
    if (query.kind == Query::Kind::frames) throw Error("No stack.");
    if (query.kind > Query::Kind::examine) throw Error("No frame selected.");
    Context context(sources.modules());
    return inspect(query, context, history_);
  }
  inferior_->send(query);
  while (!inferior_->outcome()) {
    auto reply = inferior_->poll_reply(-1, on_output);
    if (!reply) continue;
    Answer& answer = std::get<Answer>(*reply);
    if (!answer.error.empty()) throw Error("{}", answer.error);
    return std::move(answer);
  }
  const std::string ending = support::describe_ending(target.process, *inferior_->outcome());
  kill();
  throw Error("The program {}.", ending);
}

std::string Session::print(const std::string& expression, char format) {
  std::string text = ask({Query::Kind::print, expression, format, values_printed + 1}).text;
  ++values_printed;
  return text;
}

model::ExitCode Session::verdict(bool strict) const {
  const views::Report report = views::read_report(report_file(target));
  if (report.ending == model::Ending::unsupported) return model::ExitCode::not_simulated;
  const bool has_notes =
      std::ranges::count(report.notes, model::Severity::note, &model::Diagnostic::severity) > 0;
  const bool is_wrong =
      has_failed_ || (!target.is_lesson() && !report.findings.empty()) || (strict && has_notes);
  return is_wrong ? model::ExitCode::wrong : model::ExitCode::pass;
}

}  // namespace course::debugger
