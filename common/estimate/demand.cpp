#include "estimate/demand.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "estimate/roofline.hpp"

namespace course::estimate {
namespace {

/// A multiprocessor filters this many texels in a cycle.
constexpr double texture_lanes = 4;

/// One matrix product of the PTX can become several of the SASS, and ptxas does not always say
/// which. This is the share of its PTX instruction that each must do, for all the work to be done
/// once.
double tensor_share(const std::vector<Step>& steps, const sim::Activity& activity,
                    const Rates& rates) {
  double needed = 0, matched = 0;
  for (const sim::InstructionActivity& ptx : activity.instructions) {
    if (guess_kind(ptx) == Kind::tensor) needed += ptx.warps * tensor_cycles(ptx, rates);
  }
  for (const Step& step : steps) {
    if (step.instruction->kind == Kind::tensor)
      matched += step.warps * tensor_cycles(activity.instructions[step.source], rates);
  }
  return matched > 0 ? needed / matched : 0;
}

class DemandCounter {
 public:
  DemandCounter(const std::vector<Step>& steps, const sim::Activity& activity,
                const Residency& residency, const Rates& rates)
      : activity_(activity),
        rates_(rates),
        l1_(replay_in_l1(activity, residency.l1_bytes -
                                       std::min(residency.local_bytes, residency.l1_bytes / 2))),
        l2_(replay_in_l2(activity, rates)),
        waves_(residency.waves),
        local_l1_misses_(
            1 -
            1 / std::max(residency.local_bytes / (rates.l1_keeps_local * residency.l1_bytes), 1.0)),
        local_l2_misses_(
            chance_of_eviction(residency.local_bytes * rates.gpu->multiprocessors, rates)) {
    for (const Step& step : steps) copies_[{step.source, step.instruction->kind}] += step.warps;
    tensor_share_ = tensor_share(steps, activity, rates);
    for (const Step& step : steps) {
      step_ = &step;
      service_ = {};
      if (step.warps > 0) add_step();
      demand_.services.push_back(service_);
    }
    add_dram();
    add_hottest_atomics();
  }

  Demand take() { return std::move(demand_); }

 private:
  [[nodiscard]] const sim::InstructionActivity& ptx() const {
    return activity_.instructions[step_->source];
  }
  /// How often the step's PTX instruction is executed as SASS of this kind.
  [[nodiscard]] double executions_as(Kind kind) const {
    const auto found = copies_.find({step_->source, kind});
    return found != copies_.end() ? found->second : 0;
  }

  /// Each execution of the current step uses a resource for this long.
  void use(Resource resource, Limiter limiter, double seconds) {
    if (seconds > 0) {
      demand_.uses.push_back(
          {resource, limiter, step_->source, seconds * step_->warps * activity_.scale});
    }
  }
  void use_cycles(Resource resource, Limiter limiter, double cycles) {
    use(resource, limiter, cycles / rates_.hertz());
  }
  /// A pipe is in four parts, and a warp can use only that of its scheduler.
  void use_pipe(Resource resource, Limiter limiter, double lanes) {
    use_cycles(resource, limiter, warp_lanes / lanes);
    service_.cycles = schedulers * warp_lanes / lanes;
  }
  void use_load_store(Limiter limiter, double cycles) {
    use_cycles(Resource::load_store, limiter, cycles);
    service_.cycles += cycles;
  }
  void count_bytes(double& total, double bytes) const {
    total += bytes * step_->warps * activity_.scale;
  }

  void add_step();
  void add_product();
  void add_access();
  void add_shared(double requests);
  void add_global(double requests);
  void add_atomic(double requests);
  void add_local();
  void read_from_l2(Limiter limiter, double lines, double sectors);
  void write_to_l2(Limiter limiter, double lines, double sectors, double factor = 1);
  void add_dram();
  [[nodiscard]] double share_of_launch_in_use(std::size_t source) const;
  void add_hottest_atomics();

  const sim::Activity& activity_;
  const Rates& rates_;
  std::vector<L1Misses> l1_;
  L2Misses l2_;
  double waves_;
  double local_l1_misses_, local_l2_misses_;
  double tensor_share_ = 0;
  std::map<std::pair<std::size_t, Kind>, double> copies_;
  /// For each atomic instruction, the share of its turns that are left once ptxas has merged lanes.
  std::map<std::size_t, double> atomic_shares_;
  double sectors_loaded_ = 0, sectors_missed_ = 0;

  const Step* step_ = nullptr;
  Service service_;
  Demand demand_;
};

void DemandCounter::add_step() {
  use_cycles(Resource::issue, Limiter::issue, 1 / schedulers);
  switch (const Kind kind = step_->instruction->kind; kind) {
    case Kind::fp32:
    case Kind::half:
      use_pipe(Resource::fp32, Limiter::fp32, kind == Kind::half ? 128 : rates_.fp32_lanes);
      break;
    case Kind::multiply:
      use_pipe(Resource::fp32, Limiter::fp32, rates_.fp32_lanes);
      use_pipe(Resource::multiply, Limiter::fp32, step_->instruction->lane_bytes == 8 ? 32 : 64);
      break;
    case Kind::integer:
      use_pipe(Resource::integer, Limiter::integer, rates_.integer_lanes);
      break;
    case Kind::fp64:
      use_pipe(Resource::fp64, Limiter::fp64, rates_.fp64_lanes());
      service_.latency = rates_.special_latency;
      break;
    case Kind::special: {
      // Conversions of doubles go through the double pipe, where that is narrower.
      const bool is_double = has_modifier(ptx(), "f64") && opcode_of(ptx()) == "cvt" &&
                             rates_.fp64_lanes() < rates_.special_lanes;
      if (is_double) {
        use_pipe(Resource::fp64, Limiter::fp64, rates_.fp64_lanes());
      } else {
        use_pipe(Resource::special, Limiter::special, rates_.special_lanes);
      }
      service_.latency = rates_.special_latency - schedulers * warp_lanes / rates_.special_lanes;
      break;
    }
    case Kind::tensor:
      add_product();
      break;
    case Kind::special_register:
      service_.latency = rates_.special_register_latency;
      break;
    case Kind::constant_load:
      if (const sim::Requests& constant = ptx().constant; constant.count > 0) {
        service_.cycles = rates_.constant_address_cycles * constant.passes / constant.count;
        use_cycles(Resource::constant, Limiter::constant, service_.cycles);
      }
      service_.latency = rates_.constant_latency;
      break;
    case Kind::local_load:
    case Kind::local_store:
      add_local();
      break;
    case Kind::shuffle:
      use_load_store(Limiter::shared, 1);
      service_.latency = rates_.shared_latency;
      break;
    case Kind::reconverge:
      use_cycles(Resource::issue, Limiter::issue, rates_.reconverge_slots / schedulers);
      break;
    case Kind::branch:
      use_cycles(Resource::issue, Limiter::issue, rates_.branch_slots / schedulers);
      break;
    case Kind::barrier:
      use_cycles(Resource::barrier, Limiter::issue, warp_lanes / rates_.barrier_lanes);
      break;
    default:
      if (accesses_memory(kind)) {
        add_access();
      } else {
        service_.latency = rates_.special_latency;
      }
  }
}

// A wgmma also reads its matrices from shared memory, which takes longer than a narrow product.
void DemandCounter::add_product() {
  const double multiplying = tensor_cycles(ptx(), rates_),
               reading = operand_passes(ptx(), step_->instruction->reads_shared_a) *
                         rates_.tensor_flops / rates_.wgmma_flops;
  const double cycles = std::max(multiplying, reading) * tensor_share_;
  use_cycles(Resource::tensor, reading > multiplying ? Limiter::shared : Limiter::tensor, cycles);
  service_.cycles = schedulers * cycles;
  service_.latency = opcode_of(ptx()) == "wgmma" ? rates_.wgmma_latency : rates_.special_latency;
}

// The requests of a PTX instruction are shared among its copies. ptxas leaves some plain loads out,
// or merges them into others, so there a copy makes one request at most.
void DemandCounter::add_access() {
  const double executions = executions_as(step_->instruction->kind);
  const double made = ptx().global.count + ptx().shared.count + ptx().local.count;
  const bool is_plain = opcode_of(ptx()) == "ld" || opcode_of(ptx()) == "st";
  const double each = 1 / (is_plain ? std::max(executions, made) : executions);
  service_.executed = std::min(1.0, (made + ptx().host_sectors) * each);
  service_.latency = rates_.shared_latency;
  if (ptx().shared.count > 0) add_shared(ptx().shared.count * each);
  if (ptx().global.count > 0) add_global(ptx().global.count * each);
  if (ptx().local.count > 0) use_load_store(Limiter::local, ptx().local.passes * each);
  if (ptx().host_sectors > 0) {
    use(Resource::dram, Limiter::dram,
        ptx().host_sectors * each * sector_bytes / rates_.host_bytes_per_second);
    service_.misses_l1 = service_.misses_l2 = 1;
  }
}

void DemandCounter::add_shared(double requests) {
  const MachineInstruction& instruction = *step_->instruction;
  const sim::Requests& shared = ptx().shared;
  const double turns = shared.turns / shared.count;
  double passes = shared.passes / shared.count;
  if (instruction.kind == Kind::compare_and_swap) {
    passes = (rates_.retry_turn_cycles + rates_.retry_square_cycles * turns) * turns;
  } else if (instruction.kind == Kind::atomic) {
    if (!instruction.merges_lanes && executions_as(Kind::vote) == 0) passes = turns;
  } else if (instruction.lane_bytes > std::max(ptx().lane_bytes, 4U)) {
    passes = shared.merged_passes[instruction.lane_bytes / 16] / shared.count;
  }
  const double at_peer = ptx().peer_passes / shared.passes;
  use_load_store(Limiter::shared,
                 requests * passes * std::lerp(1, rates_.peer_pass_cycles, at_peer));
  service_.latency = std::lerp(rates_.shared_latency, rates_.peer_latency, at_peer);
}

void DemandCounter::add_global(double requests) {
  const Kind kind = step_->instruction->kind;
  if (kind == Kind::atomic || kind == Kind::compare_and_swap) return add_atomic(requests);
  const sim::Requests& global = ptx().global;
  const double lines = requests * global.lines / global.count,
               sectors = requests * global.sectors / global.count;
  if (kind == Kind::texture) {
    use_load_store(Limiter::l1, service_.executed * warp_lanes / texture_lanes);
  } else if (kind == Kind::bulk_copy) {
    use_cycles(Resource::load_store, Limiter::shared, sectors / sim::sectors_in_line);
    service_.cycles = lines * rates_.bulk_line_cycles;
  } else {
    use_load_store(Limiter::l1,
                   requests * (global.passes / global.count + rates_.global_request_cycles));
  }
  // The first space that a copy names is where it writes.
  const std::string& mnemonic = ptx().mnemonic;
  const bool stores =
      kind == Kind::store || opcode_of(ptx()) == "sust" ||
      (kind == Kind::bulk_copy && mnemonic.find(".global") < mnemonic.find(".shared"));
  if (stores) return write_to_l2(Limiter::l2, lines, sectors);

  const L1Misses& misses = l1_[step_->source];
  count_bytes(sectors_loaded_, sectors);
  count_bytes(sectors_missed_, sectors * misses.sectors);
  read_from_l2(Limiter::l2, lines * misses.lines, sectors * misses.sectors);

  const double lines_each = global.lines / global.count;
  const double from_dram = l2_.by_instruction[step_->source].lines_read /
                           std::max(global.lines * misses.lines * activity_.scale, 1.0);
  service_.latency = rates_.l1_latency;
  service_.lines = lines_each * misses.late_lines;
  service_.misses_l1 = std::min(1.0, lines_each * misses.late_lines);
  service_.misses_l2 = std::min(service_.misses_l1, lines_each * misses.late_lines * from_dram);
}

// For an integer atomic at one address, ptxas lets the lanes vote, and one of them do it for all.
void DemandCounter::add_atomic(double requests) {
  const sim::Requests& global = ptx().global;
  const double share =
      executions_as(Kind::vote) > 0 ? global.count / std::max(global.turns, global.count) : 1;
  atomic_shares_[step_->source] = share;
  const double turns = requests * share * global.turns / global.count;
  use_load_store(Limiter::atomics, turns);
  use(Resource::l2_writes, Limiter::atomics, turns * rates_.atomic_seconds);
  use(Resource::hottest_atomics, Limiter::atomics,
      turns * rates_.atomic_seconds * rates_.atomic_background);
  count_bytes(demand_.bytes.l2, turns * sector_bytes);
  service_.misses_l1 = 1;
}

// Spills have no PTX. All lanes use the same place in their stacks, which makes whole lines.
void DemandCounter::add_local() {
  const MachineInstruction& instruction = *step_->instruction;
  const double words = instruction.lane_bytes / 4.0;
  sim::Requests each{.lines = words, .sectors = words * sim::sectors_in_line, .passes = words};
  if (const sim::Requests& local = ptx().local; local.count > 0) {
    const double widened = words / std::max(ptx().lane_bytes / 4.0, 1.0);
    const double share = widened / std::max(local.count, executions_as(instruction.kind));
    each = {.lines = local.lines * share,
            .sectors = local.sectors * share,
            .passes = local.passes * share};
  }
  use_load_store(Limiter::local, each.passes);
  const bool stores = instruction.kind == Kind::local_store;
  const double reaching_l2 = stores ? 1 : local_l1_misses_;
  if (stores) {
    write_to_l2(Limiter::local, each.lines, each.sectors, rates_.local_write_factor);
  } else {
    read_from_l2(Limiter::local, each.lines * reaching_l2, each.sectors * reaching_l2);
  }
  const double dram_bytes = each.sectors * sector_bytes * reaching_l2 * local_l2_misses_;
  const double least_bytes = each.lines * rates_.dram_least_bytes * reaching_l2 * local_l2_misses_;
  use(Resource::dram, Limiter::local,
      std::max(dram_bytes, least_bytes) / rates_.dram_bytes_per_second());
  count_bytes(demand_.bytes.dram, dram_bytes);
  count_bytes(demand_.bytes.cold_dram, dram_bytes);
  service_.latency = rates_.l1_latency;
  service_.misses_l1 = std::min(1.0, each.lines * reaching_l2);
  service_.misses_l2 = service_.misses_l1 * local_l2_misses_;
}

void DemandCounter::read_from_l2(Limiter limiter, double lines, double sectors) {
  use(Resource::l2_reads, limiter,
      lines * rates_.l2_read_seconds + sectors * rates_.l2_sector_read_seconds);
  use_cycles(Resource::port_in, limiter, sectors * sector_bytes / rates_.port_read_bytes);
  use_cycles(Resource::port_out, limiter, lines * rates_.port_request_cycles);
  count_bytes(demand_.bytes.l2, sectors * sector_bytes);
}

void DemandCounter::write_to_l2(Limiter limiter, double lines, double sectors, double factor) {
  use(Resource::l2_writes, limiter,
      factor * (lines * rates_.l2_write_seconds + sectors * rates_.l2_sector_write_seconds));
  use_cycles(Resource::port_out, limiter,
             std::max(2 * lines * rates_.port_request_cycles,
                      sectors * sector_bytes / rates_.port_write_bytes));
  count_bytes(demand_.bytes.l2, sectors * sector_bytes);
}

void DemandCounter::add_dram() {
  double reads = 0, writes = 0;
  for (const DramTraffic& traffic : l2_.by_instruction) {
    reads += traffic.read_cost;
    writes += traffic.write_cost;
    demand_.bytes.dram += traffic.bytes;
  }
  for (std::size_t source = 0; source < l2_.by_instruction.size(); ++source) {
    const double cost =
        l2_.by_instruction[source].read_cost + l2_.by_instruction[source].write_cost;
    if (cost == 0) continue;
    demand_.dram_mix = 2 * std::min(reads, writes) / (reads + writes);
    const double turning = rates_.dram_turnaround * demand_.dram_mix;
    demand_.uses.push_back({Resource::dram, Limiter::dram, source,
                            cost * (1 + turning) / rates_.dram_bytes_per_second()});
  }
  demand_.bytes.cold_dram += l2_.cold_bytes;
  demand_.bytes.least = l2_.least_bytes;
  if (sectors_loaded_ > 0) demand_.bytes.l1_hit_rate = 1 - sectors_missed_ / sectors_loaded_;
}

// If each part of the grid has addresses of its own, an address gets all its atomics in a part of
// the launch, while the other addresses are idle.
double DemandCounter::share_of_launch_in_use(std::size_t source) const {
  double lines = 0, epochs = 0;
  for (const sim::SampledLine& line : activity_.lines) {
    if (line.writer != source) continue;
    ++lines;
    epochs += int(std::bit_width(line.written)) - std::countr_zero(line.written);
  }
  if (lines == 0) return 1;
  return std::min(epochs / lines / sim::epochs_in_launch + rates_.atomic_waves / waves_, 1.0);
}

// The candidates are each sector, with its float atomics, and each group, with all its atomics.
void DemandCounter::add_hottest_atomics() {
  constexpr std::size_t group = sim::sectors_in_atomic_group, sectors = sim::atomic_buckets * group;
  std::map<std::size_t, std::vector<double>> by_source;
  std::vector<double> all(sectors + sim::atomic_buckets);
  for (const auto& [source, share] : atomic_shares_) {
    const sim::InstructionActivity& atomic = activity_.instructions[source];
    const bool is_float = atomic.mnemonic.find("f32") != std::string::npos ||
                          atomic.mnemonic.find("f64") != std::string::npos ||
                          atomic.mnemonic.find("f16") != std::string::npos;
    const double crowding = 1 / share_of_launch_in_use(source);
    std::vector<double>& seconds = by_source[source];
    seconds.resize(all.size());
    for (std::size_t sector = 0; sector < atomic.turns_by_sector.size(); ++sector) {
      const double turns = atomic.turns_by_sector[sector] * share * crowding * activity_.scale;
      if (is_float) seconds[sector] = turns * rates_.float_atomic_seconds;
      seconds[sectors + sector / group] += turns * rates_.atomic_group_seconds;
    }
    std::ranges::transform(all, seconds, all.begin(), std::plus());
  }
  const auto hottest = std::ranges::max_element(all) - all.begin();
  for (const auto& [source, seconds] : by_source)
    demand_.uses.push_back({Resource::hottest_atomics, Limiter::atomics, source, seconds[hottest]});
}

}  // namespace

Demand demand_of(const std::vector<Step>& steps, const sim::Activity& activity,
                 const Residency& residency, const Rates& rates) {
  return DemandCounter(steps, activity, residency, rates).take();
}

}  // namespace course::estimate
