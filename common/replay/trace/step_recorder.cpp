#include "replay/trace/step_recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sim/machine/block.hpp"
#include "sim/observers/profiler.hpp"

namespace course::replay {
namespace {

constexpr std::size_t steps_before_suspect = 16, most_arrays = 256;

std::string_view kind_of(sim::Operation operation) {
  constexpr std::array<std::string_view, 3> kinds{"load", "store", "atomic"};
  return kinds.at(static_cast<std::size_t>(operation));
}

/// The optimizer moves such instructions far from their lines, and they do nothing to see.
bool is_bookkeeping(const Opcode& opcode, const sim::Instruction& instruction) {
  return opcode.is({"mov", "cvta"}) || opcode.has("param") ||
         (instruction.flow == sim::Flow::branch && !instruction.guarded);
}

}  // namespace

std::size_t StepRecorder::Step::size() const {
  constexpr std::size_t fields = 130, per_offset = 11;
  return fields + per_offset * offsets.size() + 2 * bytes * offsets.size();
}

Json StepRecorder::Step::json() const {
  Json step{{"kind", kind}, {"block", block}, {"warp", warp}, {"site", site}, {"lanes", lanes}};
  if (bad) step["bad"] = true;
  if (bulk_issuer >= 0) step["issuer"] = bulk_issuer;
  if (multiplies) step["multiplies"] = true;
  if (!array) return step;
  std::string hexadecimal;
  for (const std::byte byte : values) hexadecimal += fmt::format("{:02x}", static_cast<int>(byte));
  step.update({{"array", *array},
               {"bytes", bytes},
               {"cost", cost},
               {"offsets", offsets},
               {"values", hexadecimal}});
  return step;
}

StepRecorder::StepRecorder(const sim::Launch& launch, const sim::Memory& memory,
                           Selection selection)
    : code_(KernelCode::of(*launch.kernel)),
      arrays_(launch, memory),
      selection_(std::move(selection)) {}

sim::Observer::Needs StepRecorder::needs() const {
  const bool records = !selection_.blocks.empty();
  return {.instructions = records, .accesses = records};
}

void StepRecorder::on_block_start(const sim::Block& block) {
  if (!selection_.blocks.contains(block.index)) return;
  std::ranges::copy_if(selection_.suspects, std::back_inserter(blocks_[block.index].suspects),
                       [&](const Suspect& suspect) { return suspect.block == block.index; });
}

void StepRecorder::on_block_end(const sim::Block& block, sim::BlockEnding /*ending*/) {
  read_stored_values();
  note_mistakes(block);
}

// The log of mistakes ends with the launch, and no event tells of that.
void StepRecorder::note_mistakes(const sim::Block& block) {
  mistakes_.clear();
  for (const auto& [key, entry] : block.core.checks.mistakes.entries())
    mistakes_.push_back(entry.example);
}

StepRecorder::BlockLog* StepRecorder::log_of(const sim::Block& block) {
  const auto found = blocks_.find(block.index);
  if (found == blocks_.end()) return nullptr;
  BlockLog& log = found->second;
  const bool has_room = !log.suspects.empty() && log.bytes < selection_.bytes_per_block;
  return has_room || !log.has_gap ? &log : nullptr;
}

void StepRecorder::on_instruction(const sim::Warp& warp, const sim::Instruction& instruction,
                                  sim::LaneMask active, sim::LaneMask executing) {
  read_stored_values();
  instruction_ = &instruction;
  if (log_of(warp.block) == nullptr || is_bookkeeping(code_.opcode(instruction), instruction))
    return;
  Step step{"line", warp.block.index, warp.index, warp.site(instruction, sim::first_lane(active)),
            active};
  if (executing != 0 && instruction.flow == sim::Flow::barrier) step.kind = "wait";
  if (executing != 0 && instruction.counter == sim::CounterKind::shuffle) step.kind = "shuffle";
  if (instruction.flow == sim::Flow::exit) {
    if (executing != warp.alive) return;
    step.kind = "end";
  }
  const bool goes_on = step.kind == "line" && current_ && current_->kind != "open" &&
                       current_->block == step.block && current_->warp == step.warp &&
                       current_->lanes == active &&
                       code_.location(current_->site) == code_.location(step.site);
  if (!goes_on) begin(std::move(step));
}

void StepRecorder::on_access(const sim::Warp& warp, const sim::Instruction& instruction,
                             const sim::Request& request, sim::AccessGroup group) {
  const sim::Region& region = group.region();
  const sim::Allocation* const buffer = region.place.allocation;
  if (log_of(warp.block) == nullptr || region.place.space == sim::Space::local ||
      (buffer != nullptr && sim::holds_arguments(*buffer)))
    return;
  if (arrays_.all().size() > most_arrays) {
    cut_a_block_ = true;
    return;
  }
  // One instruction may store to several arrays, and each store is made before the next is told.
  read_stored_values();
  const unsigned first = sim::first_lane(group.lanes());
  const bool writes = request.operation != sim::Operation::load;
  const Opcode& opcode = code_.opcode(instruction);
  const std::uint32_t array = arrays_.find(
      region.place, start_in_place(region) + group.offset(first),
      type_moved(opcode, std::min<std::size_t>(group.bytes(), ptx::size_of(opcode.source))),
      writes);
  const sim::Traffic traffic = sim::count_traffic(group, request.operation);
  const bool is_constant = buffer != nullptr && buffer->kind == sim::MemoryKind::constant;
  Step& step =
      begin({.kind = kind_of(request.operation),
             .block = warp.block.index,
             .warp = warp.index,
             .site = warp.site(instruction, first),
             .lanes = group.lanes(),
             .array = array,
             .bytes = group.bytes(),
             .cost = is_constant || request.is_bulk() ? 0 : traffic.sectors + traffic.wavefronts,
             .bulk_issuer = request.bulk_issuer,
             .multiplies = opcode.name == "wgmma"});
  sim::for_each_lane(group.lanes(), [&](unsigned lane) {
    step.offsets.push_back(start_in_place(region) + group.offset(lane) -
                           arrays_.all()[array].start);
    stored_at_.push_back(region.data + group.offset(lane));
  });
  if (!writes) {
    read_stored_values();
    last_loaded_ = step.values;
  } else if (opcode.name == "cp") {
    // The bytes of an asynchronous copy land later, with no event.
    if (!request.is_fill && request.operation == sim::Operation::store &&
        last_loaded_.size() == stored_at_.size() * step.bytes)
      step.values = last_loaded_;
    stored_at_.clear();
  }
}

void StepRecorder::read_stored_values() {
  for (const std::byte* value : stored_at_)
    current_->values.insert(current_->values.end(), value, value + current_->bytes);
  stored_at_.clear();
}

void StepRecorder::on_bad_access(const sim::Warp& warp, unsigned lane,
                                 const sim::BadAccess& access) {
  read_stored_values();
  note_mistakes(warp.block);
  if (log_of(warp.block) == nullptr) return;
  Step step{.kind = kind_of(access.operation),
            .block = warp.block.index,
            .warp = warp.index,
            .site = warp.site(*instruction_, lane),
            .bytes = access.bytes,
            .bad = true};
  if (access.place.identity() != nullptr) {
    step.array = arrays_.find(access.place, access.offset,
                              type_moved(code_.opcode(*instruction_), std::min(access.bytes, 4U)),
                              access.operation != sim::Operation::load);
  }
  const auto identity = [](const Step& of) {
    return std::tie(of.bad, of.kind, of.block, of.warp, of.site, of.array, of.bytes);
  };
  const bool joins =
      current_ && identity(*current_) == identity(step) && current_->lanes < sim::lane_bit(lane);
  Step& joined = joins ? *current_ : begin(std::move(step));
  joined.lanes |= sim::lane_bit(lane);
  if (joined.array) joined.offsets.push_back(access.offset - arrays_.all()[*joined.array].start);
}

void StepRecorder::on_barrier(const sim::Block& block, unsigned /*barrier*/, std::uint32_t warps) {
  read_stored_values();
  if (log_of(block) == nullptr || warps == 0) return;
  const sim::Warp& warp = block.warp(sim::first_lane(warps));
  begin({"open", block.index, warp.index, warp.actor(warp.paths().front()).site, warps});
}

StepRecorder::Step& StepRecorder::begin(Step step) {
  const bool replaces = current_ && current_->kind == "line" && step.kind != "line" &&
                        step.kind != "open" && current_->block == step.block &&
                        current_->warp == step.warp &&
                        code_.location(current_->site) == code_.location(step.site) &&
                        (step.bad || step.lanes == current_->lanes) && step.kind != "end";
  if (!replaces) end_step();
  step.order = order_++;
  return *(current_ = std::move(step));
}

bool StepRecorder::involves_suspect(const Step& step, const BlockLog& log) const {
  return std::ranges::any_of(log.suspects, [&](const Suspect& suspect) {
    const sim::LaneMask lane = sim::lane_bit(suspect.thread % sim::warp_size);
    if (suspect.thread / sim::warp_size != step.warp || (step.lanes & lane) == 0 ||
        suspect.line != code_.location(step.site).line)
      return false;
    if (!suspect.offset) return true;
    const std::size_t nth = std::popcount(step.lanes & (lane - 1));
    return nth < step.offsets.size() && step.offsets[nth] <= *suspect.offset &&
           *suspect.offset < step.offsets[nth] + step.bytes;
  });
}

void StepRecorder::keep(Step step, BlockLog& log) {
  log.bytes += step.size();
  bytes_ += step.size();
  steps_.push_back(std::move(step));
}

// A block's first steps take half of its share if it has suspects, and all of it otherwise.
void StepRecorder::end_step() {
  if (!current_) return;
  BlockLog& log = blocks_.at(current_->block);
  Step step = *std::exchange(current_, std::nullopt);
  if (log.bytes < selection_.bytes_per_block / (log.suspects.empty() ? 1 : 2))
    return keep(std::move(step), log);
  const bool is_wanted = log.bytes < selection_.bytes_per_block && involves_suspect(step, log);
  log.held.push_back(std::move(step));
  if (is_wanted) {
    for (Step& held : std::exchange(log.held, {})) keep(std::move(held), log);
    log.has_gap = false;
  } else if (log.held.size() > steps_before_suspect) {
    const Step& lost = log.held.front();
    if (!std::exchange(log.has_gap, true))
      keep({"gap", lost.block, lost.warp, lost.site, 0, lost.order}, log);
    log.held.pop_front();
    cut_a_block_ = true;
  }
}

Json StepRecorder::take_steps() {
  stored_at_.clear();  // The launch was aborted, and its memory may be gone.
  end_step();
  for (auto& [index, log] : blocks_) {
    if (log.has_gap && log.suspects.empty()) continue;
    for (Step& held : log.held) keep(std::move(held), log);
  }
  std::ranges::sort(steps_, {}, &Step::order);
  Json steps = Json::array();
  for (const Step& step : std::exchange(steps_, {})) steps.push_back(step.json());
  return steps;
}

}  // namespace course::replay
