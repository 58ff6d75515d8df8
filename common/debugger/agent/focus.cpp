#include "debugger/agent/focus.hpp"

#include "debugger/error.hpp"
#include "debugger/kernel/thread.hpp"

namespace course::debugger {
namespace {

[[noreturn]] void refuse_coordinates(std::string_view what, const model::Dim3& shape) {
  throw Error("Invalid coordinates requested. CUDA focus unchanged.\nThe size of the {} is {}.",
              what, coordinates(shape));
}

std::uint64_t changed_index(std::uint64_t index, const std::vector<std::uint32_t>& given,
                            const model::Dim3& shape, std::string_view what) {
  model::Dim3 at = shape.position(index);
  if (!given.empty()) at.x = given[0];
  if (given.size() > 1) at.y = given[1];
  if (given.size() > 2) at.z = given[2];
  if (at.x >= shape.x || at.y >= shape.y || at.z >= shape.z) refuse_coordinates(what, shape);
  return index_in(shape, at);
}

}  // namespace

ThreadId wanted_thread(const Move& move, const ThreadId& focus, const sim::Launch& launch) {
  ThreadId wanted{
      changed_index(focus.block, move.block, launch.grid, "grid"),
      static_cast<unsigned>(changed_index(focus.thread, move.thread, launch.block, "block"))};
  const std::uint64_t warp = move.warp >= 0 ? move.warp : wanted.warp();
  const std::uint64_t lane = move.lane >= 0 ? move.lane : wanted.lane();
  if (lane >= sim::warp_size || warp * sim::warp_size + lane >= launch.block.count())
    refuse_coordinates("block", launch.block);
  wanted.thread = warp * sim::warp_size + lane;
  return wanted;
}

bool meet(Timeline& timeline, const ThreadId& focus, const ThreadId& wanted, Time earliest) {
  if (!timeline.can_rewind()) return false;
  const Thread model(timeline, focus);
  const std::uint32_t pc = model.pc;
  const std::uint32_t pass =
      timeline.past_of(model.warp).passes[pc] + (model.is_on_its_way ? 1 : 0);
  const Time origin = timeline.now().time;

  const sim::Warp* const warp = timeline.warp_of(wanted);
  if (timeline.has_ended(wanted) || (warp != nullptr && timeline.past_of(*warp).passes[pc] >= pass))
    timeline.rewind();
  // A thread that leaves a loop sooner than the other is shown at its last pass.
  Time found = 0;
  timeline.explore([&] {
    const Timeline::Now& now = timeline.now();
    if (now.pc == pc && timeline.is_active(wanted)) {
      found = now.time;
      return now.past->passes[pc] >= pass;
    }
    return timeline.has_ended(wanted);
  });
  timeline.go_to(found > earliest ? found : origin);
  return found > earliest;
}

Hit change_focus(Timeline& timeline, const ThreadId& focus, const ThreadId& wanted, bool in_place) {
  const bool is_neighbour = wanted.block == focus.block && wanted.warp() == focus.warp();
  if (timeline.warp_of(wanted) != nullptr && (in_place || is_neighbour))
    return {Stop::Reason::focus, wanted};

  const std::string name = name_of(wanted, timeline.launch.grid, timeline.launch.block);
  const Thread model(timeline, focus);
  const std::string line = to_string(model.activation(model.own_level()).location);
  const bool had_ended = timeline.has_ended(wanted), could_look = timeline.can_rewind();
  if (meet(timeline, focus, wanted)) {
    return {Stop::Reason::focus, wanted,
            had_ended
                ? fmt::format("[CUDA {} has ended. Going back to when it was at {}.]", name, line)
                : ""};
  }
  if (timeline.warp_of(wanted) != nullptr) {
    return {Stop::Reason::focus, wanted,
            could_look
                ? fmt::format("[CUDA {} does not come to {}. This is where it is now.]", name, line)
                : ""};
  }
  throw Error("CUDA {} has {}, and {}. CUDA focus unchanged.", name,
              had_ended ? "ended" : "not begun",
              !could_look ? "this launch cannot be run again to find it"
              : had_ended ? "never came to " + line
                          : "never comes to " + line);
}

}  // namespace course::debugger
