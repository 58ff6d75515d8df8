#include "sim/observers/late_load_check.hpp"

#include <algorithm>
#include <span>

#include "ptx/module.hpp"
#include "sim/checks/async_global.hpp"
#include "sim/machine/block.hpp"
#include "sim/observers/profiler.hpp"

namespace course::sim {
namespace {

void add_registers(const ptx::Operand& operand, std::vector<std::uint32_t>& registers) {
  if (operand.kind == ptx::Operand::Kind::reg) registers.push_back(operand.index);
  for (const ptx::Operand& element : operand.elements) add_registers(element, registers);
}

bool has_late_load(const ptx::Function& function) {
  std::vector<std::uint32_t> unused, named;
  // The second pass finds a barrier at the top of a loop.
  for (std::size_t step = 0; step < 2 * function.body.size(); ++step) {
    const ptx::Instruction& instruction = function.body[step % function.body.size()];
    const std::string& opcode = instruction.opcode;
    const auto has = [&](std::string_view start) {
      return std::ranges::any_of(instruction.modifiers,
                                 [&](const std::string& word) { return word.starts_with(start); });
    };
    named.clear();
    for (const ptx::Operand& operand : instruction.operands) add_registers(operand, named);
    const auto last_used =
        std::find_first_of(unused.rbegin(), unused.rend(), named.begin(), named.end());
    unused.erase(unused.begin(), last_used.base());
    if (opcode == "fence" || opcode == "wgmma") unused.clear();
    // The first register of a vector stands for the load.
    if ((opcode == "ldmatrix" || (opcode == "ld" && has("shared"))) && !named.empty())
      unused.push_back(named.front());
    const bool releases =
        opcode == "mbarrier" ? has("arrive") : opcode.starts_with("bar") && !has("warp");
    if (releases && !unused.empty()) return true;
  }
  return false;
}

std::optional<unsigned> lane_that_overlaps(const AccessPattern& load, AccessGroup copy) {
  if (load.region != &copy.region() || load.end <= copy.begin() || copy.end() <= load.begin)
    return std::nullopt;
  LaneMask lanes = 0;
  copy.for_each_run([&](unsigned, std::uint32_t offset, std::uint32_t bytes) {
    lanes |= load.lanes &
             lanes_where([&](unsigned lane) { return load.offsets[lane] - offset < bytes; });
  });
  return lanes != 0 ? std::optional(first_lane(lanes)) : std::nullopt;
}

/// On an H200, copies overtook loads with bank conflicts of four ways or more, and no others.
bool is_slow(const AccessPattern& load) {
  const Traffic traffic = count_traffic({&load, 0}, Operation::load);
  return traffic.wavefronts >= 4 * (traffic.wavefronts - traffic.conflicts);
}

Epoch epoch_now(const Warp& warp) {
  HappensBefore& happens_before = warp.block.happens_before;
  return happens_before.epoch(happens_before.stamp(), warp.thread(0));
}

}  // namespace

bool LateLoadCheck::is_needed(const Program& program) {
  return program.uses_async_proxy &&
         std::ranges::any_of(program.routines, [](const Routine& routine) {
           return has_late_load(*routine.function);
         });
}

void LateLoadCheck::on_block_start(const Block& block) {
  if (watched_ == nullptr) watched_ = &block.cluster;
}

void LateLoadCheck::on_block_end(const Block& block, BlockEnding /*ending*/) {
  finished_ = finished_ || &block.cluster == watched_;
}

bool LateLoadCheck::watches(const Warp& warp) const {
  return !finished_ && &warp.block.cluster == watched_;
}

void LateLoadCheck::end_loads(const Warp& warp, Loads& loads, Loads::iterator end) {
  for (auto load = loads.begin(); load != end; ++load) {
    if (!load->over) load->over = epoch_now(warp);
  }
  std::erase_if(loads, [](const Load& load) { return load.over && !load.is_late; });
  constexpr std::size_t most_kept = 64;
  while (loads.size() > most_kept) loads.pop_front();
}

void LateLoadCheck::on_instruction(const Warp& warp, const Instruction& instruction,
                                   LaneMask /*active*/, LaneMask executing) {
  if (!watches(warp)) return;
  Loads& loads = loads_[&warp];
  if (loads.empty() || loads.back().over) return;
  // The tensor cores read shared memory after the loads before them.
  if (instruction.counter == CounterKind::matrix) return end_loads(warp, loads, loads.end());
  const std::span operands(instruction.operands, instruction.results + instruction.sources);
  const auto last_used = std::find_if(loads.rbegin(), loads.rend(), [&](const Load& load) {
    const std::span results(load.instruction->operands, load.instruction->results);
    return !load.over && std::ranges::find_first_of(results, operands) != results.end();
  });
  if (last_used != loads.rend()) end_loads(warp, loads, last_used.base());
  if (instruction.flow != Flow::barrier || executing == 0) return;
  for (Load& load : loads) load.is_late = true;
}

void LateLoadCheck::on_access(const Warp& warp, const Instruction& instruction,
                              const Request& request, AccessGroup group) {
  if (!watches(warp) || group.region().place.space != Space::shared) return;
  if (request.is_bulk()) {
    if (request.operation != Operation::load)
      check_refill(warp, warp.actor(instruction, request.bulk_issuer), group);
    return;
  }
  Loads& loads = loads_[&warp];
  if (request.operation == Operation::load && instruction.results > 0) {
    Load& load =
        loads.emplace_back(&instruction, *group.pattern,
                           warp.actor(instruction, first_lane(group.lanes())), epoch_now(warp));
    for (std::uint32_t& offset : load.pattern.offsets) offset += group.shift;
    load.pattern.analyze();
  } else if (request.operation == Operation::atomic && instruction.results > 0) {
    // A wait for an mbarrier gives a predicate, and so is a load itself. An arrival is none.
    if (instruction.result().predicate) return end_loads(warp, loads, loads.end());
    for (Load& load : loads) load.is_late = true;
  }
}

void LateLoadCheck::check_refill(const Warp& warp, const Actor& issuer, AccessGroup group) const {
  const HappensBefore& happens_before = warp.block.happens_before;
  if (happens_before.exhausted()) return;
  for (const auto& [reader, loads] : loads_) {
    for (const Load& load : loads) {
      const auto lane = load.is_late ? lane_that_overlaps(load.pattern, group) : std::nullopt;
      if (!lane) continue;
      const unsigned thread = reader->thread(*lane);
      const auto precedes = [&](const Epoch& epoch) {
        return happens_before.precedes({epoch.block, epoch.tick, thread}, issuer.thread);
      };
      // A load that does not even begin before the copy is the race detector's to report.
      if (!precedes(load.began) || (load.over && precedes(*load.over)) ||
          is_fenced(warp.block, {load.began.block, load.began.tick, thread}, Space::shared,
                    issuer.thread))
        continue;
      warp.core.checks.mistakes.add(
          {issuer, AsyncHazard{.why = is_slow(load.pattern) ? AsyncHazard::Why::unfenced
                                                            : AsyncHazard::Why::unfenced_quick_load,
                               .place = group.region().place,
                               .offset = load.pattern.offsets[*lane],
                               .later = {AsyncKind::bulk_load, true},
                               .other = {load.actor.block, thread, load.actor.site}}});
    }
  }
}

}  // namespace course::sim
