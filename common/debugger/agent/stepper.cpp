#include "debugger/agent/stepper.hpp"

#include <algorithm>

#include "debugger/error.hpp"

namespace course::debugger {

Stepper::Stepper(const Move& move, const Thread& start) : kind_(move.kind) {
  const bool uses_frame = kind_ == Move::Kind::finish || kind_ == Move::Kind::advance;
  const int level = uses_frame                              ? move.frame
                    : kind_ == Move::Kind::next_instruction ? 0
                                                            : start.own_level();
  start_ = start.activation(level);
  depth_ = start.depth() - level;
  line_ = start_.location;
  ptx_line_ = start.timeline.code.steps[start_.pc].spot->ptx_line;
  if (kind_ == Move::Kind::finish && depth_ == 1)
    throw Error("\"finish\" not meaningful in the outermost frame.");
  if (kind_ == Move::Kind::advance) targets_ = start.timeline.code.find(move.where);
}

bool Stepper::arrives(const Thread& thread) {
  if (kind_ == Move::Kind::finish) note_result(thread);
  if (!thread.step().starts_instruction) return false;
  switch (kind_) {
    case Move::Kind::step_instruction:
      return true;
    case Move::Kind::next_instruction:
      return thread.activation(0).calls <= start_.calls;
    case Move::Kind::finish:
    case Move::Kind::advance:
      return thread.depth() < depth_ || std::ranges::count(targets_, thread.pc) > 0;
    default:
      return !thread.step().spot->is_system && arrives_at_line(thread, thread.depth());
  }
}

bool Stepper::arrives_at_line(const Thread& thread, std::size_t depth) {
  const KernelCode::Step& step = thread.step();
  if (depth > depth_) return kind_ == Move::Kind::step && step.starts_line;
  const bool has_returned = std::exchange(depth_, depth) > depth;
  if (has_returned) ptx_line_ = 0;
  const model::Location line = step.spot->location();
  const bool is_new_line = std::exchange(line_, line) != line || has_returned;
  const bool has_looped = kind_ == Move::Kind::until && step.spot->ptx_line <= ptx_line_;
  return step.starts_line && is_new_line && !has_looped;
}

void Stepper::note_result(const Thread& thread) {
  const sim::Program& program = thread.warp.program;
  if (program.code[thread.pc].flow != sim::Flow::ret || start_.scope == nullptr) return;
  const Scope& function = start_.scope->function();
  const auto& results = program.routines[thread.step().routine].results;
  if (function.kind != Scope::Kind::function || thread.activation(0).calls != start_.calls ||
      results.size() != 1 || results[0].bytes < function.result->size())
    return;
  returned_ = {.type = function.result,
               .bytes = thread.read(thread.address_in_frame(results[0]), function.result->size())};
}

bool Stepper::could_return_to(const Thread& thread) {
  const KernelCode::Step& step = thread.step();
  if (!step.starts_instruction) return false;
  if (kind_ == Move::Kind::step_instruction) return true;
  if (kind_ == Move::Kind::next_instruction) return thread.activation(0).calls <= start_.calls;
  const std::size_t depth = thread.depth();
  if (kind_ == Move::Kind::finish) return depth < depth_;
  lines_by_depth_.resize(depth);
  if (!step.starts_line || step.spot->is_system) return false;
  const model::Location line = step.spot->location();
  return std::exchange(lines_by_depth_.back(), line) != line &&
         (kind_ == Move::Kind::step || depth <= depth_);
}

}  // namespace course::debugger
