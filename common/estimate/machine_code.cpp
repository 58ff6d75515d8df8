#include "estimate/machine_code.hpp"

#include <algorithm>
#include <cstring>

#include "binary/elf.hpp"
#include "binary/error.hpp"
#include "binary/listing.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"
#include "toolchain/tools.hpp"

namespace course::estimate {
namespace {

using KindTable = std::map<std::string, Kind, std::less<>>;

KindTable table_of(std::initializer_list<std::pair<Kind, std::string_view>> rows) {
  KindTable table;
  for (const auto& [kind, opcodes] : rows) {
    for (std::string& opcode : support::fields_of(opcodes)) table.emplace(std::move(opcode), kind);
  }
  return table;
}

Kind kind_of(const binary::Instruction& instruction) {
  static const KindTable kinds = table_of({
      {Kind::fp32, "FADD FMUL FFMA FADD32I FMUL32I FFMA32I FSWZADD"},
      {Kind::half, "HADD2 HMUL2 HFMA2"},
      {Kind::multiply, "IMAD IMUL IDP"},
      {Kind::integer,
       "IADD IADD3 LOP LOP3 PLOP3 SHF SHL SHR LEA ISETP FSETP FSET HSETP2 HSET2 SEL FSEL IMNMX "
       "VIMNMX VIADDMNMX VIMNMX3 FMNMX HMNMX2 IABS PRMT MOV BMSK SGXT VABSDIFF VABSDIFF4 F2FP I2FP "
       "F2IP I2IP P2R R2P"},
      {Kind::fp64, "DADD DMUL DFMA DSETP"},
      {Kind::special, "MUFU F2F F2I I2F I2I FRND POPC FLO BREV FCHK"},
      {Kind::tensor, "HMMA IMMA DMMA BMMA QMMA HGMMA IGMMA QGMMA BGMMA"},
      {Kind::special_register, "S2R S2UR"},
      {Kind::constant_load, "LDC LDCU"},
      {Kind::load, "LD LDG LDS LDSM"},
      {Kind::store, "ST STG STS STSM STAS"},
      {Kind::atomic, "ATOM ATOMG ATOMS RED REDG REDAS"},
      {Kind::async_copy, "LDGSTS"},
      {Kind::bulk_copy, "UBLKCP UBLKRED UTMALDG UTMASTG UTMAREDG"},
      {Kind::texture, "TEX TLD TLD4 TXD SULD SUST"},
      {Kind::local_load, "LDL"},
      {Kind::local_store, "STL"},
      {Kind::shuffle, "SHFL REDUX MATCH MOVM"},
      {Kind::vote, "VOTE VOTEU"},
      {Kind::barrier, "BAR"},
      {Kind::cluster_barrier, "UCGABAR_WAIT"},
      {Kind::fence, "MEMBAR"},
      {Kind::commit_copies, "LDGDEPBAR"},
      {Kind::reconverge, "BSSY BSYNC BREAK WARPSYNC"},
      {Kind::branch, "BRA"},
      {Kind::call, "CALL"},
      {Kind::exit, "EXIT RET"},
  });
  // ptxas puts loads that never run in front of an asynchronous copy, as padding.
  if (instruction.predicate == "@!PT") return Kind::other;
  if (instruction.is("ATOMS.CAST") || instruction.is("ATOM.CAST")) return Kind::compare_and_swap;
  if (instruction.is("SYNCS.TRYWAIT")) return Kind::try_wait;
  if (instruction.is("WARPGROUP.DEPBAR")) return Kind::wait_for_wgmma;
  if (instruction.is("DEPBAR.LE")) return Kind::wait_for_copies;
  // A fence within the block does not wait for L2.
  if (instruction.is("MEMBAR.CTA")) return Kind::other;
  // This branch is for a warp whose lanes have failed to meet, which is rare.
  if (instruction.is("BRA.DIV")) return Kind::other;
  const auto found = kinds.find(instruction.opcode);
  return found != kinds.end() ? found->second : Kind::other;
}

/// Bits 105 to 121 of an instruction's 128, as Jia and others worked them out for Volta:
///
///     121    116 115    113 112    110  109  108   105
///     | waits   | operands | result   | yield | stall |
void read_plan(std::string_view text, std::uint64_t address, MachineInstruction& instruction) {
  std::uint64_t high = 0;
  if (address + 2 * sizeof high > text.size()) return;
  std::memcpy(&high, &text[address + sizeof high], sizeof high);
  const auto bits = [&](unsigned first, unsigned count) {
    return static_cast<std::uint32_t>(high >> (first - 64) & ((1U << count) - 1));
  };
  instruction.stall = std::max(bits(105, 4), 1U);
  if (bits(110, 3) < scoreboard_count) instruction.scoreboard = bits(110, 3);
  instruction.waits_for = bits(116, scoreboard_count);
}

MachineCode reduce(const binary::Listing& listing, std::string_view text) {
  std::map<std::string, std::size_t> labels;
  for (std::size_t index = 0; index < listing.instructions.size(); ++index) {
    if (const std::string& label = listing.instructions[index].label; !label.empty())
      labels["`(" + label + ")"] = index;
  }
  MachineCode code;
  bool is_internal = false;
  for (const binary::Instruction& sass : listing.instructions) {
    if (sass.label.starts_with('$')) is_internal = sass.label.starts_with("$__internal");
    MachineInstruction& instruction = code.emplace_back(sass.opcode, kind_of(sass));
    if (!is_internal && !sass.source.empty()) instruction.ptx_line = sass.source.front().line;
    // A branch can have a second predicate among its operands.
    instruction.is_predicated =
        !sass.predicate.empty() || (instruction.kind == Kind::branch && sass.operands.size() > 1);
    if (instruction.kind == Kind::branch || instruction.kind == Kind::call) {
      const auto label = sass.operands.empty() ? labels.end() : labels.find(sass.operands.back());
      if (label != labels.end()) instruction.target = label->second;
    }
    if (sass.is(sass.opcode + ".LE") && sass.operands.size() > 1) {
      std::string_view count = support::after(sass.operands[1], "0x");
      instruction.groups_left = support::take_number(count, 16).value_or(0);
    }
    if (sass.is(sass.opcode + ".64") || sass.is("IMAD.WIDE") || sass.is("IMAD.HI"))
      instruction.lane_bytes = 8;
    if (sass.is(sass.opcode + ".128")) instruction.lane_bytes = 16;
    instruction.merges_lanes = sass.is("ATOMS.POPC");
    instruction.reads_shared_a = sass.operands.size() > 1 && sass.operands[1].starts_with("gdesc");
    read_plan(text, sass.address, instruction);
  }
  return code;
}

}  // namespace

std::map<std::string, MachineCode> read_machine_code(std::string_view cubin) {
  const support::Outcome listed = toolchain::run_on_bytes(
      "nvdisasm", {"--print-code", "--print-line-info-ptx", "--no-dataflow"}, cubin);
  if (!listed.ok()) throw binary::Error("nvdisasm failed: " + support::trim(listed.err));
  const binary::Elf elf(cubin);
  std::map<std::string, MachineCode> kernels;
  for (const binary::Listing& listing : binary::parse_sass_listing(listed.out))
    kernels[listing.symbol] = reduce(listing, elf.contents(".text." + listing.symbol));
  return kernels;
}

bool calls_other_code(const MachineCode& code) {
  return std::ranges::any_of(code, [](const MachineInstruction& instruction) {
    return instruction.kind == Kind::call && !instruction.target;
  });
}

std::optional<Kind> guess_kind(const sim::InstructionActivity& ptx) {
  static const KindTable kinds = table_of({
      {Kind::other, "bra ret exit call"},
      {Kind::special, "div rem sqrt rsqrt rcp sin cos ex2 lg2 tanh popc clz brev"},
      {Kind::tensor, "mma"},
      {Kind::load, "ld ldu ldmatrix"},
      {Kind::store, "st stmatrix"},
      {Kind::atomic, "atom red"},
      {Kind::async_copy, "cp"},
      {Kind::texture, "tex tld4 suld sust"},
      {Kind::shuffle, "shfl redux match"},
      {Kind::barrier, "bar barrier"},
      {Kind::fence, "membar fence"},
  });
  const std::string_view opcode = opcode_of(ptx);
  if (opcode == "mov" || opcode == "cvta" || has_modifier(ptx, "param")) return std::nullopt;
  if (opcode == "wgmma") return has_modifier(ptx, "mma_async") ? Kind::tensor : Kind::other;
  if (opcode == "wmma")
    return has_modifier(ptx, "mma")    ? Kind::tensor
           : has_modifier(ptx, "load") ? Kind::load
                                       : Kind::store;
  if (ptx.constant.count > 0) return Kind::constant_load;
  if (ptx.local.count > 0) return opcode == "st" ? Kind::local_store : Kind::local_load;
  if (has_modifier(ptx, "bulk")) return Kind::bulk_copy;
  if (const auto found = kinds.find(opcode); found != kinds.end()) return found->second;
  return has_modifier(ptx, "f64")   ? Kind::fp64
         : has_modifier(ptx, "f32") ? Kind::fp32
                                    : Kind::integer;
}

// Loads that follow each other are under way together, and the next use of a float or of memory
// waits for them all.
MachineCode guess_machine_code(const sim::Activity& activity) {
  constexpr std::uint32_t usual_stall = 3;
  MachineCode code;
  for (const sim::InstructionActivity& ptx : activity.instructions) {
    const std::optional<Kind> kind = guess_kind(ptx);
    if (!kind) continue;
    const bool loads = kind == Kind::load || kind == Kind::local_load || kind == Kind::texture;
    code.push_back({.kind = *kind,
                    .ptx_line = ptx.ptx_line,
                    .lane_bytes = ptx.lane_bytes,
                    .stall = usual_stall,
                    .scoreboard = loads || kind == Kind::shuffle ? std::optional(0U) : std::nullopt,
                    .waits_for = loads || kind == Kind::integer ? 0U : 1U});
  }
  return code;
}

std::string_view opcode_of(const sim::InstructionActivity& instruction) {
  return support::before_any(instruction.mnemonic, ".");
}

bool has_modifier(const sim::InstructionActivity& instruction, std::string_view modifier) {
  return std::ranges::count(support::split_views(instruction.mnemonic, '.'), modifier) != 0;
}

}  // namespace course::estimate
