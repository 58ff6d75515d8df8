#include "estimate/executions.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <utility>

namespace course::estimate {
namespace {

using Count = double sim::InstructionActivity::*;

struct BasicBlock {
  std::size_t begin = 0, end = 0;
  std::optional<std::size_t> next, target;  ///< Where it falls through to, and where it jumps to.
  bool is_live = false;                     ///< It can be reached without taking a slow path.
  unsigned predecessors = 0;
  std::size_t loop_end = 0;           ///< If it heads a loop, the block just past the loop.
  std::optional<std::size_t> header;  ///< Of the innermost loop round it, other than its own.
  unsigned depth = 0;                 ///< How many loops it is in.
  bool polls = false;
};

bool jumps(const MachineInstruction& instruction) {
  return instruction.kind == Kind::branch || instruction.kind == Kind::call ||
         instruction.kind == Kind::exit;
}

std::vector<BasicBlock> cut_into_blocks(const MachineCode& code) {
  std::map<std::size_t, std::size_t> starting_at{{0, 0}};
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (jumps(code[index]) && index + 1 < code.size()) starting_at[index + 1];
    if (code[index].target) starting_at[*code[index].target];
  }
  std::vector<BasicBlock> blocks;
  for (auto& [begin, number] : starting_at) {
    if (!blocks.empty()) blocks.back().end = begin;
    number = blocks.size();
    blocks.push_back({begin, code.size()});
  }
  for (std::size_t number = 0; number < blocks.size(); ++number) {
    BasicBlock& block = blocks[number];
    const MachineInstruction& last = code[block.end - 1];
    if (last.target) block.target = starting_at[*last.target];
    if (block.end < code.size() && (!jumps(last) || last.is_predicated || last.kind == Kind::call))
      block.next = number + 1;
    for (std::size_t index = block.begin; index < block.end; ++index)
      block.polls = block.polls || code[index].kind == Kind::try_wait;
  }
  return blocks;
}

/// A division or a root tests its operands, and calls a subroutine for rare ones.
void cut_off_slow_paths(const MachineCode& code, std::vector<BasicBlock>& blocks) {
  for (BasicBlock& block : blocks) {
    const MachineInstruction& branch = code[block.end - 1];
    if (!block.next || !block.target) continue;
    const auto is_slow = [&](std::size_t number) {
      const MachineInstruction& last = code[blocks[number].end - 1];
      return last.kind == Kind::call && last.target && code[*last.target].ptx_line == 0 &&
             last.ptx_line == branch.ptx_line;
    };
    if (branch.kind == Kind::call ? branch.is_predicated : is_slow(*block.target)) {
      block.target.reset();
    } else if (branch.kind == Kind::branch && is_slow(*block.next)) {
      block.next.reset();
    }
  }
}

/// How often a warp asks an mbarrier again is an accident of the simulator's schedule. So a loop
/// that does nothing else counts once. ptxas often puts it after the kernel's end, as a slow path.
void cut_off_retries(const MachineCode& code, std::vector<BasicBlock>& blocks) {
  const auto only_polls = [&](std::size_t first, std::size_t last) {
    const auto loop =
        std::span(code).subspan(blocks[first].begin, blocks[last].end - blocks[first].begin);
    return std::ranges::count(loop, Kind::try_wait, &MachineInstruction::kind) == 1 &&
           std::ranges::none_of(loop, [](const MachineInstruction& instruction) {
             return accesses_memory(instruction.kind) || instruction.kind == Kind::tensor ||
                    instruction.kind == Kind::fp32 || instruction.kind == Kind::barrier;
           });
  };
  for (std::size_t number = 0; number < blocks.size(); ++number) {
    BasicBlock& block = blocks[number];
    if (!block.target || code[block.end - 1].kind != Kind::branch) continue;
    const std::size_t target = *block.target;
    const bool leaves_to_retry =
        block.polls && block.next && blocks[target].polls && blocks[target].target == target;
    if (leaves_to_retry || (target <= number && only_polls(target, number))) block.target.reset();
  }
}

void mark_live(std::vector<BasicBlock>& blocks) {
  for (std::vector<std::size_t> pending{0}; !pending.empty();) {
    BasicBlock& block = blocks[pending.back()];
    pending.pop_back();
    ++block.predecessors;
    if (std::exchange(block.is_live, true)) continue;
    for (const auto& successor : {block.next, block.target}) {
      if (successor) pending.push_back(*successor);
    }
  }
}

/// A loop reaches from the target of a backward branch to the last such branch.
void find_loops(const MachineCode& code, std::vector<BasicBlock>& blocks) {
  for (std::size_t number = 0; number < blocks.size(); ++number) {
    const BasicBlock& block = blocks[number];
    if (block.is_live && block.target && *block.target <= number &&
        code[block.end - 1].kind == Kind::branch)
      blocks[*block.target].loop_end = number + 1;
  }
  std::vector<std::size_t> open;
  for (std::size_t number = 0; number < blocks.size(); ++number) {
    BasicBlock& block = blocks[number];
    while (!open.empty() && blocks[open.back()].loop_end <= number) open.pop_back();
    if (!open.empty()) {
      block.header = open.back();
      block.loop_end = std::min(block.loop_end, blocks[open.back()].loop_end);
    }
    if (block.loop_end != 0) open.push_back(number);
    block.depth = open.size();
  }
}

/// Arithmetic on 64-bit integers takes several instructions, which look like copies of one.
bool is_in_pieces(const sim::InstructionActivity& ptx) {
  return has_modifier(ptx, "s64") || has_modifier(ptx, "u64") || has_modifier(ptx, "b64");
}

/// How far the count of an instruction's PTX can be trusted as that of its block.
double votes_of(const MachineInstruction& instruction, const sim::InstructionActivity& ptx) {
  static const std::set<std::string_view> one_for_one{
      "add", "sub",  "mul",  "mad",  "fma",  "min", "max",  "and", "or",  "xor", "shl", "shr",
      "shf", "lop3", "prmt", "setp", "selp", "cvt", "popc", "ex2", "lg2", "sin", "cos", "rsqrt"};
  const std::string_view opcode = opcode_of(ptx);
  if (instruction.ptx_line == 0) return 0;
  if (instruction.kind == Kind::branch || instruction.kind == Kind::exit)
    return instruction.is_predicated && opcode == "bra" ? 2 : 0;
  if (instruction.is_predicated) return 0;
  switch (instruction.kind) {
    case Kind::load:
    case Kind::store:
      // A load that is wider than its PTX stands for several.
      if (opcode != "ld" && opcode != "st" && opcode != "ldmatrix") return 0;
      return instruction.lane_bytes > std::max(ptx.lane_bytes, 4U) ? 1 : 8;
    case Kind::atomic:
    case Kind::async_copy:
    case Kind::bulk_copy:
    case Kind::barrier:
    case Kind::cluster_barrier:
    case Kind::shuffle:
      return opcode == "wmma" ? 0 : 8;
    case Kind::tensor:
      return opcode == "mma" ? 3 : 0;
    case Kind::fp32:
    case Kind::half:
    case Kind::fp64:
    case Kind::special:
      return one_for_one.contains(opcode) ? 3 : 0;
    case Kind::integer:
    case Kind::multiply:
      return one_for_one.contains(opcode) && instruction.opcode != "MOV" && !is_in_pieces(ptx) ? 1
                                                                                               : 0;
    case Kind::call:
      return opcode == "div" || opcode == "rem" ? 8 : 0;
    default:
      return opcode == "mbarrier" && instruction.opcode == "SYNCS" &&
                     instruction.kind != Kind::try_wait
                 ? 8
                 : 0;
  }
}

/// One opinion on how often a block runs: `share` times the count of a PTX instruction.
struct Vote {
  std::size_t source = 0;
  double share = 0, weight = 0;
};

// Where ptxas has made copies of an instruction, most executions go to the deepest loop, and to
// the block with the most copies. The others take the few iterations that are left over.
std::vector<std::vector<Vote>> collect_votes(const std::vector<Step>& steps,
                                             const std::vector<BasicBlock>& blocks,
                                             const sim::Activity& activity) {
  struct Copies {
    double count = 0, votes = 0;
  };
  std::map<std::pair<std::size_t, std::string_view>, std::map<std::size_t, Copies>> copies;
  for (std::size_t number = 0; number < blocks.size(); ++number) {
    if (!blocks[number].is_live) continue;
    for (std::size_t index = blocks[number].begin; index < blocks[number].end; ++index) {
      const Step& step = steps[index];
      Copies& here = copies[{step.source, step.instruction->opcode}][number];
      ++here.count;
      here.votes += votes_of(*step.instruction, activity.instructions[step.source]);
    }
  }
  std::vector<std::vector<Vote>> votes(blocks.size());
  for (const auto& [key, by_block] : copies) {
    const auto pull = [&](std::size_t number, const Copies& here) {
      return std::pow(64.0, blocks[number].depth) * std::pow(here.count, 3);
    };
    double total = 0;
    for (const auto& [number, here] : by_block) total += here.count * pull(number, here);
    for (const auto& [number, here] : by_block) {
      const double share = pull(number, here) / total;
      // The tests in front of an unrolled loop are copies of its own test, and run all the same.
      const bool is_loop_test = share * here.count < 0.1 && here.votes <= 2 * here.count;
      if (here.votes > 0 && !is_loop_test) votes[number].push_back({key.first, share, here.votes});
    }
  }
  return votes;
}

std::optional<double> weighted_median(const std::vector<Vote>& votes, const sim::Activity& activity,
                                      Count count) {
  std::vector<std::pair<double, double>> opinions;
  double left = 0;
  for (const Vote& vote : votes) {
    opinions.emplace_back(vote.share * activity.instructions[vote.source].*count, vote.weight);
    left += vote.weight / 2;
  }
  std::ranges::sort(opinions);
  for (const auto& [opinion, weight] : opinions) {
    left -= weight;
    if (left <= 0) return opinion;
  }
  return std::nullopt;
}

struct Flow {
  double count = 0;    ///< How often the block runs.
  double entries = 0;  ///< How often it is reached from an earlier block.
  double certain = 0;  ///< Those of its entries that no predicate decides.
};

/// A block without votes runs as often as it is reached.
std::vector<Flow> follow_flow(const MachineCode& code, const std::vector<BasicBlock>& blocks,
                              const std::vector<std::optional<double>>& voted, double at_start) {
  std::vector<Flow> flows(blocks.size());
  flows[0].entries = flows[0].certain = at_start;
  bool is_in_kernel = true;
  for (std::size_t number = 0; number < blocks.size(); ++number) {
    const BasicBlock& block = blocks[number];
    if (!block.is_live) continue;
    const MachineInstruction& last = code[block.end - 1];
    double& count = flows[number].count;
    count = block.polls && block.loop_end == 0 ? flows[number].entries
                                               : voted[number].value_or(flows[number].entries);
    count = std::max(count, flows[number].certain);
    if (block.loop_end == 0 && (block.header || is_in_kernel))
      count = std::min(count, block.header ? flows[*block.header].count : at_start);
    is_in_kernel = is_in_kernel && (last.kind != Kind::exit || last.is_predicated);

    const auto own_count = [&](std::size_t successor) {
      return blocks[successor].predecessors == 1 ? voted[successor] : std::nullopt;
    };
    double jumping = block.next ? 0 : count, falling = count;
    if (block.target && *block.target <= number && last.kind == Kind::branch) {
      falling = std::min(count, flows[*block.target].entries);
    } else if (last.kind == Kind::call) {
      jumping = count;
    } else if (block.next && block.target) {
      const std::optional<double> next = own_count(*block.next);
      jumping = std::clamp(next ? count - *next : own_count(*block.target).value_or(0), 0.0, count);
      falling = count - jumping;
    }
    if (block.next) flows[*block.next].entries += falling;
    if (block.target && *block.target > number) flows[*block.target].entries += jumping;
    if (block.next && !jumps(last) && blocks[*block.next].loop_end == 0)
      flows[*block.next].certain += count;
  }
  return flows;
}

/// The next PTX instruction of this kind, or else the last one before.
std::size_t nearest_of_kind(const sim::Activity& activity, std::size_t from, Kind kind) {
  for (std::size_t index = from; index < activity.instructions.size(); ++index) {
    if (guess_kind(activity.instructions[index]) == kind) return index;
  }
  for (std::size_t index = from; index-- > 0;) {
    if (guess_kind(activity.instructions[index]) == kind) return index;
  }
  return from;
}

/// A step for each instruction, with the counts of its PTX instruction.
std::vector<Step> match_with_ptx(const MachineCode& code, const sim::Activity& activity) {
  std::map<int, std::size_t> by_line;
  for (std::size_t index = 0; index < activity.instructions.size(); ++index)
    by_line.emplace(activity.instructions[index].ptx_line, index);
  std::vector<Step> steps;
  std::vector<std::size_t> callers(code.size());
  std::size_t source = 0;
  for (const MachineInstruction& instruction : code) {
    const auto found = by_line.lower_bound(instruction.ptx_line);
    if (instruction.ptx_line != 0 && found != by_line.end()) {
      source = found->second;
    } else if (callers[steps.size()] != 0) {
      source = callers[steps.size()];
    }
    // ptxas gives a fetch or a wgmma the line of an operand.
    if (instruction.kind == Kind::texture || instruction.kind == Kind::tensor)
      source = nearest_of_kind(activity, source, instruction.kind);
    if (instruction.kind == Kind::call && instruction.target) callers[*instruction.target] = source;
    const sim::InstructionActivity& ptx = activity.instructions[source];
    steps.push_back({&instruction, source, ptx.warps, ptx.longest_warps});
  }
  return steps;
}

}  // namespace

std::vector<Step> count_executions(const MachineCode& code, const sim::Activity& activity) {
  std::vector<Step> steps = match_with_ptx(code, activity);
  const bool is_guessed = std::ranges::none_of(code, jumps);
  if (is_guessed) return steps;

  std::vector<BasicBlock> blocks = cut_into_blocks(code);
  cut_off_slow_paths(code, blocks);
  cut_off_retries(code, blocks);
  mark_live(blocks);
  find_loops(code, blocks);
  const std::vector<std::vector<Vote>> votes = collect_votes(steps, blocks, activity);
  const auto flows_of = [&](Count count) {
    std::vector<std::optional<double>> voted;
    voted.reserve(votes.size());
    for (const auto& in_block : votes) voted.push_back(weighted_median(in_block, activity, count));
    return follow_flow(code, blocks, voted, activity.instructions.front().*count);
  };
  const std::vector<Flow> all = flows_of(&sim::InstructionActivity::warps),
                          longest = flows_of(&sim::InstructionActivity::longest_warps);
  for (std::size_t number = 0; number < blocks.size(); ++number) {
    const BasicBlock& block = blocks[number];
    for (std::size_t index = block.begin; index < block.end; ++index) {
      steps[index].warps = all[number].count;
      steps[index].longest_warps = longest[number].count;
    }
    if (block.loop_end == 0) continue;
    steps[block.begin].loop_end = blocks[block.loop_end - 1].end;
    steps[block.begin].loop_entries = longest[number].entries;
  }
  return steps;
}

}  // namespace course::estimate
