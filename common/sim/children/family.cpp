// Runs the grids of a family, one after another. queueing.cpp has the calls that add to them.

#include "sim/children/family.hpp"

#include <fmt/format.h>

#include "sim/children/private_pointers.hpp"
#include "sim/children/transfer.hpp"
#include "sim/report/draft.hpp"

namespace course::sim {
namespace {

/// A chain of tail launches takes no slots, so only this ends one whose end cannot be foreseen.
constexpr std::uint32_t most_generations = 250'000;
/// A recursion that branches goes on for ever, though each branch fails once the slots are full.
constexpr std::size_t most_overflowing_warps = 3000;

/// Says what a child's fault on a pointer to local or shared memory really is.
void explain_private_pointer(Space space, LaunchResult& result) {
  for (Finding& finding : result.findings) {
    if (finding.kind != FindingKind::invalid_pointer) continue;
    finding.message = fmt::format("a child uses a pointer to the {} memory of another grid",
                                  space == Space::shared ? "shared" : "local");
    finding.cure = cure_for_private_pointer;
  }
}

void explain_wait_for_child(LaunchResult& result) {
  for (Finding& finding : result.findings) {
    if (!finding.is_endless_wait) continue;
    finding.detail +=
        " Work that kernels have launched has not run yet: the simulator runs one "
        "grid at a time, and a parent before its children.";
    finding.cure =
        "If the loop waits for that work, move what follows the loop into a kernel that is "
        "launched "
        "into cudaStreamTailLaunch. A GPU may start a child while its parent runs, but CUDA does "
        "not promise to. " +
        finding.cure;
  }
}

}  // namespace

LaunchResult run_with_children(const Launch& launch, Memory& memory, RuntimeServices& services) {
  return std::make_unique<Family>(launch, memory, services)->run();
}

Family::Family(const Launch& root, Memory& memory, RuntimeServices& runtime_services)
    : services(runtime_services),
      parameter_buffers(memory),
      root_(root),
      memory_(memory),
      child_(root),
      conflicts_(work_),
      outcome_(root) {
  // These are about the host's launch alone.
  child_.cooperative = false;
  child_.max_touches = 0;
  child_.on_progress = nullptr;
}

LaunchResult Family::run() {
  Work& root = work_.emplace_back();
  root.kernel = root_.kernel;
  root.grid = root_.grid;
  root.block = root_.block;
  Launch launch = root_;
  run_grid(root, launch, false);
  schedule_.note_ran(root);
  while (!outcome_.has_failed()) {
    Work* next = schedule_.take_next();
    if (next == nullptr) break;
    run_child(*next);
    schedule_.note_ran(*next);
  }

  std::vector<model::Diagnostic> races;
  for (const Conflict& conflict : conflicts_.conflicts()) races.push_back(put_into_words(conflict));
  outcome_.add_races(std::move(races));
  if (conflicts_.was_cut_short()) {
    outcome_.add({FindingKind::check_cut_short,
                  fmt::format("The check for races between {} and its children was cut short. They "
                              "make so many accesses that the oldest were forgotten.",
                              root_.kernel->name)});
  }
  return outcome_.finish();
}

void Family::run_child(Work& work) {
  if (work.depth > most_generations) {
    return outcome_.fail(
        Fault::stopped,
        fmt::format(
            "{} That makes a chain of more than {} launches, each by the one before, so the "
            "simulator stopped. Does the recursion reach its base case?\n",
            describe_origin(work), most_generations));
  }
  // A tail launch with only tail launches above it follows all that has run.
  if (work.nesting == 0) conflicts_.forget();
  const auto task = std::move(work.task);
  if (const auto* transfer = std::get_if<TransferTask>(task.get())) {
    conflicts_.begin(work);
    return run_transfer(work, *transfer, memory_, conflicts_, outcome_);
  }
  GridTask& grid = std::get<GridTask>(*task);
  child_.kernel = work.kernel;
  child_.grid = work.grid;
  child_.block = work.block;
  child_.dynamic_shared_bytes = grid.dynamic_shared_bytes;
  child_.arguments = grid.arguments;
  child_.unset_argument_words = std::move(grid.unset_argument_words);
  child_.resident_blocks = grid.resident_blocks;
  child_.stack = grid.stack;
  child_.launched_at = [&work] { return work.queued_at(); };
  child_.start_cycle = root_.start_cycle + outcome_.cycles();
  child_.start_nanoseconds =
      root_.start_nanoseconds + outcome_.cycles() * 1'000'000 / root_.clock_khz;
  run_grid(work, child_, grid.has_private_pointer);
}

void Family::run_grid(Work& work, Launch& launch, bool has_private_pointer) {
  PrivatePointerWatch private_pointers;
  launch.family = this;
  launch.observers = root_.observers;
  launch.want_footprint = false;
  if (root_.want_footprint) launch.observers.push_back(&outcome_.footprint_recorder(*work.kernel));
  if (work.nesting != 0 || work.kernel->program->queues_work) {
    conflicts_.begin(work);
    launch.observers.insert(launch.observers.end(), {&conflicts_, &private_pointers});
  }
  grid_.emplace(work, launch, GridStreams(stream_clocks_));
  LaunchResult result = services.run_grid(launch, memory_);
  conflicts_.settle();

  const bool follows_private_pointer =
      has_private_pointer || (work.parent != nullptr && private_pointers.space != Space::global);
  if (follows_private_pointer) {
    if (result.fault == Fault::illegal_address) result.fault = Fault::invalid_address_space;
    explain_private_pointer(private_pointers.space, result);
  }
  if (has_private_pointer) result.findings.clear();
  if (schedule_.pending() > work.nesting + (work.place.is_tail ? 1 : 0))
    explain_wait_for_child(result);
  services.note_grid(launch, result);
  for (auto& [key, diagnostic] : grid_->diagnostics) outcome_.add(std::move(diagnostic), &work);
  for (auto& diagnostic : grid_->failed_calls.diagnostics(launch, services))
    outcome_.add(std::move(diagnostic), &work);
  outcome_.add_grid(work, std::move(result));
  stop_if_running_away();
}

void Family::stop_if_running_away() {
  const Work& work = grid_->work;
  // A program that checks its launches may have another way, but not so deep time and again.
  const std::size_t threads =
      grid_->failed_calls.threads_with(RuntimeError::pending_count_exceeded, !is_deep(work));
  if (threads == 0 || work.parent == nullptr) return;
  overflowing_warps_ += (threads + warp_size - 1) / warp_size;
  if (overflowing_warps_ < most_overflowing_warps) return;
  outcome_.add(
      {FindingKind::sync,
       fmt::format("{} keeps launching, though its launches keep failing", work.name()),
       {work.queued_at()},
       "Thousands of them have found too many launches pending, and there is still more to "
       "run, so the simulator stopped.",
       "Check that the recursion reaches its base case."});
  outcome_.fail(Fault::deadlock);
}

bool Family::is_deep(const Work& work) const {
  return work.nesting >= std::min<std::size_t>(64, services.pending_launch_limit() / 2);
}

void Family::report(const LibraryCall& call, FindingKind kind, const std::string& message,
                    const std::string& why, const std::string& cure) {
  const Actor caller = call.warp.actor(call.instruction, call.lane);
  const auto [entry, added] = grid_->diagnostics.try_emplace({caller.site, kind});
  if (!added) return;
  Draft draft(caller, 1, grid_->launch);
  if (model::description_of(kind).severity != model::Severity::finding) {
    entry->second = draft.finish(kind, message + ". " + why, cure);
    return;
  }
  draft.say(draft.who() + ' ' + why);
  entry->second = draft.finish(kind, message, cure);
}

Address Family::text_in_memory(const char* text) {
  Address& address = texts_[text];
  if (address != 0) return address;
  const std::size_t bytes = std::strlen(text) + 1;
  Allocation* allocation = memory_.allocate(bytes, MemoryKind::constant);
  if (allocation == nullptr) throw std::bad_alloc();
  allocation->name = "for the text of an error";
  write(*allocation, 0, text, bytes);
  return address = allocation->address;
}

}  // namespace course::sim
