#include "debugger/kernel/timeline.hpp"

#include <algorithm>

#include "debugger/error.hpp"

namespace course::debugger {
namespace {

constexpr Time instructions_between_polls = 1 << 14;

}  // namespace

Timeline::Timeline(const sim::Launch& original, int launch_number, sim::Memory& device_memory,
                   Journal& all_stores)
    : launch(original),
      number(launch_number),
      code(KernelCode::of(*original.kernel->program)),
      memory(device_memory),
      journal(all_stores),
      heap_at_start_(heap_blocks()) {
  launch.observers.push_back(this);
  launch.on_progress = nullptr;  // It would count the time spent at the prompt.
  if (!original.on_polling) return;
  launch.on_polling = [this, &original](bool stuck) {
    const bool has_waited = !exploring_ && original.on_polling(stuck);
    host_has_run_ = host_has_run_ || has_waited;
    return has_waited;
  };
}

sim::LaunchResult Timeline::run(device::Tool::Simulate simulate,
                                const std::function<void()>& director) {
  std::exception_ptr failure;
  director_.emplace(director).resume();
  do {
    if (std::exchange(rewinding_, false)) restore_start();
    try {
      result_ = simulate(launch, memory);
    } catch (...) {
      failure = std::current_exception();
    }
    if (rewinding_) continue;
    at_end_ = true;
    now_.warp = nullptr;
    resident_.clear();
    if (goal_ != nullptr) director_->resume();
  } while (rewinding_);
  journal.end_launch(number);
  if (failure) std::rethrow_exception(failure);
  return std::move(*result_);
}

bool Timeline::advance(const std::function<bool()>& goal) {
  if (at_end_) return false;
  goal_ = &goal;
  director_->yield();
  goal_ = nullptr;
  exploring_ = false;
  if (std::exchange(interrupted_, false)) throw Interrupted{};
  return !at_end_;
}

bool Timeline::explore(const std::function<bool()>& goal) {
  exploring_ = !at_end_;
  return advance(goal);
}

void Timeline::rewind() {
  if (const std::string why = why_irreversible(); !why.empty())
    throw Error("The debugger cannot go back in this launch, because the kernel {}.", why);
  rewinding_ = true;
  at_end_ = false;
  now_ = {};
}

void Timeline::go_to(Time time) {
  if (now_.warp != nullptr && now_.time == time) return;
  if (at_end_ || time < now_.time) rewind();
  if (!advance([&] { return now_.time == time; }))
    throw Error("The launch went another way when it ran again.");
}

std::string Timeline::why_irreversible() const {
  if (host_has_run_) return "has waited for the host";
  if (code.calls_free && !heap_at_start_.empty())
    return "may free memory that an earlier kernel has allocated";
  return code.irreversible;
}

std::vector<sim::Allocation*> Timeline::heap_blocks() const {
  std::vector<sim::Allocation*> blocks = memory.live();
  std::erase_if(blocks, [](const auto* block) { return block->kind != sim::MemoryKind::heap; });
  std::ranges::sort(blocks);
  return blocks;
}

void Timeline::restore_start() {
  journal.undo(number);
  for (sim::Allocation* block : heap_blocks()) {
    if (!std::ranges::binary_search(heap_at_start_, block)) memory.free(*block);
  }
  resident_.clear();
  shared_writers_.clear();
  ended_.clear();
  result_.reset();
}

void Timeline::on_block_start(const sim::Block& block) {
  const WarpPast start{std::vector<std::uint32_t>(code.steps.size()),
                       std::vector<sim::Lanes<std::uint16_t>>(code.moving_variables())};
  resident_[block.index] = {&block, std::vector(block.warps().size(), start)};
  shared_writers_[&block] = {};
  current_ = nullptr;
}

void Timeline::on_block_end(const sim::Block& block, sim::BlockEnding /*ending*/) {
  resident_.erase(block.index);
  ended_.insert(block.index);
  current_ = nullptr;
}

void Timeline::on_instruction(const sim::Warp& warp, const sim::Instruction& instruction,
                              sim::LaneMask active, sim::LaneMask /*executing*/) {
  if (current_ == nullptr || current_->block != &warp.block)
    current_ = &resident_.at(warp.block.index);
  WarpPast& past = current_->warps[warp.index];
  const auto pc = static_cast<std::uint32_t>(&instruction - warp.program.code.data());
  now_ = {&warp, &past, pc, active, now_.time + 1};
  ++past.passes[pc];
  for (const auto& relocation : code.steps[pc].relocations) {
    sim::for_each_lane(active, [&](unsigned lane) {
      past.homes[relocation.variable][lane] = relocation.home + 1;
    });
  }
  if (goal_ == nullptr) return;
  if (!(*goal_)()) {
    interrupted_ = now_.time % instructions_between_polls == 0 && is_interrupted();
    if (!interrupted_) return;
  }
  director_->resume();
  if (rewinding_) throw sim::Abort{sim::Fault::stopped};
}

void Timeline::on_access(const sim::Warp& warp, const sim::Instruction& instruction,
                         const sim::Request& request, sim::AccessGroup group) {
  const sim::Region& region = group.region();
  if (region.place.space == sim::Space::local) return;
  if (on_memory_access) on_memory_access(request, group);
  if (request.operation == sim::Operation::load) return;
  const Writer lane_zero{number,
                         warp.site(instruction, sim::first_lane(group.lanes())),
                         warp.block.index,
                         static_cast<std::uint16_t>(warp.thread(request.maker(0))),
                         request.operation == sim::Operation::atomic,
                         request.is_bulk()};
  if (region.place.space == sim::Space::global) return journal.note_store(region, group, lane_zero);
  WriterLog& writers = shared_writers_.at(&warp.block.owner_of(region));
  group.for_each_run([&](unsigned lane, std::uint32_t offset, std::uint32_t bytes) {
    Writer first = lane_zero;
    if (!first.is_bulk) first.thread += lane;
    const auto begin = static_cast<std::uint32_t>(region.first + offset);
    writers.add({first, static_cast<std::int32_t>(begin), group.bytes(), begin, begin + bytes});
  });
}

std::vector<const sim::Block*> Timeline::blocks() const {
  std::vector<const sim::Block*> all;
  for (const auto& [index, resident] : resident_) all.push_back(resident.block);
  return all;
}

const sim::Warp* Timeline::warp_of(const ThreadId& id) const {
  const auto found = resident_.find(id.block);
  if (found == resident_.end()) return nullptr;
  const sim::Warp& warp = found->second.block->warp(id.warp());
  return (warp.alive & sim::lane_bit(id.lane())) != 0 ? &warp : nullptr;
}

bool Timeline::has_ended(const ThreadId& id) const {
  if (resident_.contains(id.block)) return warp_of(id) == nullptr;
  return at_end_ || ended_.contains(id.block);
}

const WarpPast& Timeline::past_of(const sim::Warp& warp) const {
  return resident_.at(warp.block.index).warps[warp.index];
}

const WriterLog& Timeline::shared_writers(const sim::Block& block) const {
  return shared_writers_.at(&block);
}

}  // namespace course::debugger
