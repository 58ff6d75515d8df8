#include "debugger/agent/queries.hpp"

#include <algorithm>

#include "debugger/error.hpp"
#include "debugger/protocol/inspection.hpp"
#include "debugger/values/format.hpp"
#include "support/text.hpp"

namespace course::debugger {
namespace {

std::optional<Writer> last_writer(const Thread& thread, Address address) {
  const Timeline& timeline = thread.timeline;
  if (sim::space_of(address) == sim::Space::shared) {
    const sim::Region& variable = *thread.warp.block.shared(address);
    return timeline.shared_writers(thread.warp.block.owner_of(variable))
        .writer_of(variable.first + (address - sim::shared_window - variable.address));
  }
  sim::Allocation& allocation = *timeline.memory.find(address);
  return timeline.journal.writer_of(allocation, address - allocation.address);
}

std::string describe_writer(const Writer& writer, const Thread& thread, const Agent& agent) {
  const PastLaunch& launch = agent.launches[writer.launch];
  return fmt::format("{} by {}, at {}, in {}", writer.is_atomic ? "an atomic operation" : "a store",
                     name_of({writer.block, writer.thread}, launch.grid, launch.block),
                     to_string(launch.code->sites[writer.site]),
                     writer.launch == thread.timeline.number
                         ? "this launch"
                         : fmt::format("{} (kernel {})", launch.kernel, writer.launch));
}

std::string who_wrote(const Query& query, const Thread& thread, const Agent& agent) {
  FrameContext context(thread, query.frame);
  Value value = referent(value_of_text(query.expression, context, agent.history), context);
  std::string name = query.expression;
  const auto is_shared_or_global = [](const Value& place) {
    return place.address && sim::space_of(*place.address) != sim::Space::local &&
           *place.address >> 60 != argument_window >> 60;
  };
  if (value.type->is(Type::Kind::pointer) && !is_shared_or_global(value)) {
    value = {value.type->plain().target, bits_of(value, context)};
    name = "*(" + name + ")";
  }
  if (!is_shared_or_global(value)) {
    throw Error(
        "{} is not in global or shared memory, so no other thread can write it. To find "
        "the line that did, use `watch {}` and then `reverse-continue`.",
        name, name);
  }
  value = loaded(value, context);
  const std::string start = fmt::format("{} = {}\n", name, format_value(value, 0, context));
  if (value.bytes->data.empty() || value.bytes->unset.starts_with('\1'))
    return start + "Nothing has written it.";

  const auto writer = last_writer(thread, *value.address);
  if (!writer) return start + "No kernel has written it. Its value is from the host.";
  // The host may have written a value of which only some bytes differ.
  bool is_changed = false, has_others = false;
  for (std::size_t offset = 0; offset < value.type->size(); ++offset) {
    const auto other = last_writer(thread, *value.address + offset);
    is_changed = is_changed || (other && other->launch == Writer::host);
    has_others = has_others || !other || other->block != writer->block ||
                 other->thread != writer->thread || other->launch != writer->launch;
  }
  if (writer->launch == Writer::host || (is_changed && value.type->is_number()))
    return start + "The host has changed it since a kernel last ran.";
  return start + fmt::format("The last write {}was {}.", has_others ? "to its first byte " : "",
                             describe_writer(*writer, thread, agent));
}

}  // namespace

Frame describe_frame(const Thread& thread, const Activation& activation) {
  const ptx::Function& function = *thread.timeline.code.steps[activation.pc].spot->function;
  const Scope* const scope = activation.scope != nullptr ? &activation.scope->function() : nullptr;
  Frame frame{.function = qualified_name(scope != nullptr ? scope->symbol : function.name),
              .location = activation.location,
              .is_system = activation.is_system};
  if (function.is_kernel && (scope == nullptr || scope->kind == Scope::Kind::function)) {
    const sim::Launch& launch = thread.timeline.launch;
    frame.shape = fmt::format("<<<{},{}>>>", coordinates(launch.grid), coordinates(launch.block));
  }
  FrameContext context(thread, activation);
  std::vector<std::string> arguments;
  for (const Variable* parameter : context.variables(true)) {
    const Type& own = parameter->type->plain();
    const Type& type = own.kind == Type::Kind::reference ? *own.target : own;
    const bool is_long = type.is(Type::Kind::record) || type.is(Type::Kind::array);
    arguments.push_back(
        parameter->name + "=" +
        (is_long ? "..." : format_or_error(context.value_of(*parameter), 0, context)));
  }
  frame.arguments = support::join(arguments, ", ");
  return frame;
}

Answer answer_query(const Query& query, const Thread& thread, Agent& agent) {
  using enum Query::Kind;
  agent.history.last = query.history;
  switch (query.kind) {
    case frames: {
      Answer answer;
      for (const Activation& activation : thread.activations())
        answer.frames.push_back(describe_frame(thread, activation));
      return answer;
    }
    case watch:
      agent.watchpoints.add(query, thread, agent.history);
      return {};
    case who:
      return {.text = who_wrote(query, thread, agent)};
    case lanes:
      return {.text = list_lanes(query, thread, agent.history)};
    case registers:
      return {.text = list_registers(query, thread)};
    case disassemble:
      return {.text = list_instructions(query, thread)};
    case kernels:
      return {.text = list_kernels(thread)};
    case blocks:
      return {.text = list_blocks(thread)};
    case threads:
      return {.text = list_threads(thread)};
    default:
      FrameContext context(thread, query.frame);
      return inspect(query, context, agent.history);
  }
}

}  // namespace course::debugger
