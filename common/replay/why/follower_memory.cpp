// How values pass through memory.

#include <algorithm>
#include <cstring>
#include <utility>

#include "replay/why/follower.hpp"
#include "sim/machine/block.hpp"

namespace course::replay {
namespace {

/// An asynchronous copy names no registers, so it is followed word by word.
constexpr std::uint32_t copied_word = 4;

std::uint64_t read_bits(const std::byte* data, std::size_t bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, data, std::min(bytes, sizeof bits));
  return bits;
}

/// Whether it is an asynchronous reduction, or a bulk copy of less than a word.
bool is_hard_to_follow(const Opcode& opcode, const sim::Request& request) {
  if (request.operation == sim::Operation::atomic && !request.is_bulk())
    return opcode.name == "red" && request.space == sim::Space::shared;
  return request.is_bulk() &&
         (request.operation == sim::Operation::atomic || request.bytes < copied_word);
}

}  // namespace

Shadow& Follower::shadow_of(const Access& access, unsigned lane) {
  if (access.place.space == sim::Space::global) return history_.shadows[access.place.allocation];
  if (access.place.space == sim::Space::local) return origins_of(*access.warp)->stack(lane);
  return shared_[&access.warp->block.cluster.block(access.place.rank.value_or(0))]
                [access.place.variable];
}

Origin Follower::origin_at(const Access& access, unsigned lane, std::size_t byte) {
  const std::size_t offset = access.offsets[lane] + byte;
  if (access.place.space == sim::Space::global)
    return history_.origin_at(*access.place.allocation, offset);
  const Origin origin = shadow_of(access, lane).at(offset);
  return origin == Origin{} ? Origin::of(Origin::Kind::unwritten) : origin;
}

Step Follower::new_access(Step::Kind kind, const Access& access, std::size_t parts) {
  Step step = new_step(kind, *access.warp, *access.instruction, access.lanes);
  step.parts = parts;
  step.bulk_issuer = access.bulk_issuer;
  step.part_bytes = access.bytes / parts;
  step.array = launch_.arrays.find(
      access.place, static_cast<std::int64_t>(access.offsets[sim::first_lane(access.lanes)]),
      type_moved(step.opcode(), step.part_bytes), kind >= Step::Kind::store);
  step.columns.add(access.offsets, access.lanes);
  return step;
}

void Follower::on_access(const sim::Warp& warp, const sim::Instruction& instruction,
                         const sim::Request& request, sim::AccessGroup group) {
  finish_atomic();
  const sim::Region& region = group.region();
  const bool is_followed = origins_of(warp) != nullptr;
  const bool reads = request.operation == sim::Operation::load;
  if (!is_followed && (reads || region.place.space != sim::Space::global)) return;

  Access access{&warp, &instruction, region.place, group.lanes(), group.bytes()};
  access.bulk_issuer = request.bulk_issuer;
  const std::uint32_t stride = region.place.space == sim::Space::local ? warp.stacks.stride() : 0;
  bool hits_target = false;
  sim::for_each_lane(group.lanes(), [&](unsigned lane) {
    const std::size_t offset = start_in_place(region) + group.offset(lane) - lane * stride;
    access.offsets[lane] = offset;
    access.data[lane] = region.data + group.offset(lane);
    hits_target = hits_target || (region.place.allocation == target_.buffer &&
                                  offset < target_.offset + target_.bytes &&
                                  target_.offset < offset + group.bytes());
  });
  const Opcode& opcode = launch_.code->opcode(instruction);
  if (request.operation == sim::Operation::atomic && opcode.is({"atom", "red"}) &&
      instruction.results > 0 && (is_followed || hits_target)) {
    begin_atomic(access, request.only_adds);
  } else if (!is_followed || (!reads && is_hard_to_follow(opcode, request))) {
    Shadow& shadow = shadow_of(access, 0);
    group.for_each_run([&](unsigned lane, std::uint32_t /*offset*/, std::uint32_t bytes) {
      shadow.set(access.offsets[lane], bytes, whole_block(warp));
    });
  } else if (reads && !opcode.is({"call", "mbarrier"})) {
    load(access);
  } else if (request.operation == sim::Operation::store && opcode.name != "mbarrier") {
    if (request.is_fill) {
      in_flight_.assign(access.bytes / copied_word, {});
      for (Operand& word : in_flight_) word.origins.fill(Origin::of(Origin::Kind::literal).bits);
    }
    // The last operand of st.async is its mbarrier.
    if (opcode.name == "st" && std::ranges::count(opcode.modifiers, "async") != 0)
      sources_.resize(instruction.sources - 1U);
    store(access);
  }
}

// Passing a function's arguments and results is no access to an observer.
void Follower::pass_parameter(const sim::Warp& warp, const sim::Instruction& instruction,
                              sim::LaneMask lanes) {
  const bool loads = instruction.results > 0;
  const std::size_t size = ptx::size_of(launch_.code->opcode(instruction).source);
  const std::size_t parts = loads ? instruction.results : instruction.sources - 1U;
  Access access{&warp,
                &instruction,
                {.space = sim::Space::local},
                lanes,
                static_cast<std::uint32_t>(std::min<std::size_t>(size, 8) * parts)};
  const std::uint32_t stride = warp.stacks.stride();
  bool is_in_stack = true;
  sim::for_each_lane(lanes, [&](unsigned lane) {
    const sim::Address address = sources_[0].values[lane] + instruction.offset;
    const std::int64_t offset = sim::local_address::offset(address);
    is_in_stack = is_in_stack && sim::space_of(address) == sim::Space::local && offset >= 0 &&
                  offset + access.bytes <= stride;
    access.offsets[lane] = offset;
    if (is_in_stack) access.data[lane] = warp.stacks.region().data + lane * stride + offset;
  });
  if (is_in_stack) loads ? load(access) : store(access);
}

void Follower::load(const Access& access) {
  const sim::Instruction& instruction = *access.instruction;
  const bool copies = instruction.results == 0 || access.bulk_issuer >= 0;
  Step step = new_access(Step::Kind::load, access,
                         copies ? std::max(access.bytes / copied_word, 1U) : instruction.results);
  // The origin of each byte. A part needs them all only if narrower stores have made it.
  std::vector<Column> origins(access.bytes);
  for (std::size_t byte = 0; byte < access.bytes; ++byte) {
    sim::for_each_lane(access.lanes, [&](unsigned lane) {
      origins[byte][lane] = origin_at(access, lane, byte).bits;
    });
    if (origins[byte] != origins[byte - byte % step.part_bytes]) step.pieces = step.part_bytes;
  }
  const std::uint64_t index = history_.steps.next_index();
  if (copies) in_flight_.resize(std::max<std::size_t>(in_flight_.size(), step.parts));
  for (unsigned part = 0; part < step.parts; ++part) {
    const std::size_t first = std::size_t{part} * step.part_bytes;
    Column values{};
    sim::for_each_lane(access.lanes, [&](unsigned lane) {
      values[lane] = read_bits(access.data[lane] + first, step.part_bytes);
      if (!copies || access.bytes < copied_word) return;
      in_flight_[part].origins[lane] = Origin::of(Origin::Kind::step, index, part, lane).bits;
      in_flight_[part].values[lane] = values[lane];
    });
    step.columns.add(values, access.lanes);
    for (unsigned piece = 0; piece < step.pieces; ++piece)
      step.columns.add(origins[first + piece], access.lanes);
    if (!copies) origins_of(*access.warp)->set(instruction.result(part), access.lanes, index, part);
  }
  history_.steps.add(std::move(step));
}

void Follower::store(const Access& access) {
  const bool copies = launch_.code->opcode(*access.instruction).name == "cp";
  if (copies) in_flight_.resize(access.bytes / copied_word);
  const std::span<const Operand> values = copies ? in_flight_ : std::span(sources_).subspan(1);
  if (values.empty()) return;
  Step step = new_access(Step::Kind::store, access, values.size());
  const std::uint64_t index = history_.steps.next_index();
  for (unsigned part = 0; part < step.parts; ++part) {
    step.columns.add(values[part].origins, access.lanes);
    step.columns.add(values[part].values, access.lanes);
    sim::for_each_lane(access.lanes, [&](unsigned lane) {
      shadow_of(access, lane)
          .set(access.offsets[lane] + std::size_t{part} * step.part_bytes, step.part_bytes,
               Origin::of(Origin::Kind::step, index, part, lane));
    });
  }
  history_.steps.add(std::move(step));
}

void Follower::on_bad_access(const sim::Warp& warp, unsigned lane, const sim::BadAccess& access) {
  finish_atomic();
  WarpOrigins* const origins = origins_of(warp);
  if (origins == nullptr || access.operation != sim::Operation::load || instruction_->results == 0)
    return;
  Access bad{&warp, instruction_, access.place, sim::lane_bit(lane), access.bytes};
  if (bad.place.identity() == nullptr) bad.place = {.space = sim::Space::local};
  bad.offsets[lane] = access.offset;
  const std::uint64_t index =
      history_.steps.add(new_access(Step::Kind::bad_load, bad, instruction_->results));
  for (unsigned part = 0; part < instruction_->results; ++part)
    origins->set(instruction_->result(part), bad.lanes, index, part);
}

void Follower::begin_atomic(const Access& access, bool only_adds) {
  const sim::Warp& warp = *access.warp;
  const sim::Instruction& instruction = *access.instruction;
  atomic_ = PendingAtomic{.access = access, .only_adds = only_adds};
  // The last sources are what it adds, or what a compare-and-swap puts in.
  for (unsigned index = instruction.sources - instruction.results; index < instruction.sources;
       ++index) {
    Operand& operand = atomic_->operands.emplace_back();
    operand.origins.fill(whole_block(warp).bits);
    if (origins_of(warp) != nullptr) operand.origins = sources_[index].origins;
    sim::for_each_lane(access.lanes, [&](unsigned lane) {
      operand.values[lane] = warp.get(instruction.source(index), lane);
      atomic_->before[lane] = read_bits(access.data[lane], access.bytes);
    });
  }
}

// Lanes take their turns in order, so each leaves what the next one at its address finds.
void Follower::finish_atomic() {
  if (!atomic_) return;
  const PendingAtomic atomic = *std::exchange(atomic_, std::nullopt);
  const Access& access = atomic.access;
  Step step = new_access(Step::Kind::atomic, access, atomic.operands.size());
  const std::uint64_t index = history_.steps.next_index();
  for (unsigned part = 0; part < step.parts; ++part) {
    const Operand& operand = atomic.operands[part];
    const sim::Slot& result = access.instruction->result(part);
    const std::size_t first = std::size_t{part} * step.part_bytes;
    Operand found;
    Column left{};
    std::map<std::uint64_t, unsigned> last_lane_at;
    sim::for_each_lane(access.lanes, [&](unsigned lane) {
      const auto [last, is_first] = last_lane_at.try_emplace(access.offsets[lane], lane);
      const unsigned earlier = std::exchange(last->second, lane);
      // An addition whose result nobody wants leaves none in its register.
      const auto sum = static_cast<std::uint32_t>(found.values[earlier] + operand.values[earlier]);
      found.values[lane] = is_first && part == 0 ? atomic.before[lane]
                           : atomic.only_adds    ? sum
                                                 : access.warp->get(result, lane);
      found.origins[lane] = origin_at(access, lane, first).bits;
      left[earlier] = found.values[lane];
      left[lane] = read_bits(access.data[lane] + first, step.part_bytes);
      shadow_of(access, lane)
          .set(access.offsets[lane] + first, step.part_bytes,
               Origin::of(Origin::Kind::step, index, part, lane));
    });
    for (const Column& column :
         {operand.origins, operand.values, found.origins, found.values, left})
      step.columns.add(column, access.lanes);
    if (WarpOrigins* const origins = origins_of(*access.warp))
      origins->set(result, access.lanes, index, part + Origin::found);
  }
  history_.steps.add(std::move(step));
}

}  // namespace course::replay
