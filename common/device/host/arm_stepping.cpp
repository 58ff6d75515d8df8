#include "device/host/arm_stepping.hpp"

#if defined(__aarch64__)

#include <sys/mman.h>

#include <cstddef>

namespace course::device::arm {
namespace {

/// A copy never changes once it is made, so any number of threads can run it.
struct DisplacedInstruction {
  std::uint32_t instruction, breakpoint;
  std::uintptr_t original;
};

constexpr std::uint32_t brk_0 = 0xd4200000;
constexpr std::size_t table_size = 1 << 16, max_probes = 64;

/// A hash table in executable memory, by the address of the original.
constinit DisplacedInstruction* displaced_instructions = nullptr;

bool can_be_displaced(std::uint32_t code) {
  const bool loads_or_stores = (code & 0x0a000000) == 0x08000000;
  const bool sve_loads_or_stores = (code & 0x9e000000) == 0x84000000;
  const bool zeroes_cache_line = (code & 0xffffffe0) == 0xd50b7420;  // dc zva, in memset
  // A trap between ldxr and stxr makes the pair fail, so its loop would never end.
  const bool is_exclusive = (code & 0x3f800000) == 0x08000000;
  const bool is_relative_to_pc = (code & 0x3b000000) == 0x18000000;
  const bool is_one_of_three = (code & 0x3b200c00) == 0x19000400;  // cpyp, cpym, cpye and setp
  return (loads_or_stores && !is_exclusive && !is_relative_to_pc && !is_one_of_three) ||
         sve_loads_or_stores || zeroes_cache_line;
}

DisplacedInstruction* copy_that_holds(std::uintptr_t pc) {
  const std::size_t index = (pc - reinterpret_cast<std::uintptr_t>(displaced_instructions)) /
                            sizeof(DisplacedInstruction);
  return displaced_instructions != nullptr && index < table_size ? &displaced_instructions[index]
                                                                 : nullptr;
}

DisplacedInstruction* find_or_make_copy(std::uintptr_t pc) {
  if (DisplacedInstruction* copy = copy_that_holds(pc)) return copy;  // it faults on a second page
  const std::uint32_t code = *reinterpret_cast<const std::uint32_t*>(pc);
  if (!can_be_displaced(code)) return nullptr;
  if (displaced_instructions == nullptr) {
    void* const table =
        mmap(nullptr, table_size * sizeof(DisplacedInstruction), PROT_READ | PROT_WRITE | PROT_EXEC,
             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (table == MAP_FAILED) return nullptr;
    displaced_instructions = static_cast<DisplacedInstruction*>(table);
  }
  for (std::size_t probe = 0; probe < max_probes; ++probe) {
    DisplacedInstruction* const copy = &displaced_instructions[(pc / 4 + probe) % table_size];
    if (copy->original == 0) {
      *copy = {code, brk_0, pc};
      __builtin___clear_cache(reinterpret_cast<char*>(copy), reinterpret_cast<char*>(copy + 1));
    }
    if (copy->original == pc && copy->instruction == code) return copy;
  }
  return nullptr;
}

}  // namespace

bool can_step(std::uintptr_t pc) { return find_or_make_copy(pc) != nullptr; }

void set_stepping(ucontext_t& context, bool on) {
  auto& pc = context.uc_mcontext.pc;
  if (on) {
    pc = reinterpret_cast<std::uintptr_t>(find_or_make_copy(pc));
  } else if (const DisplacedInstruction* copy = copy_that_holds(pc)) {
    pc = copy->original + sizeof copy->instruction;
  }
}

std::uintptr_t original_of(std::uintptr_t pc) {
  const DisplacedInstruction* const copy = copy_that_holds(pc);
  return copy != nullptr ? copy->original : pc;
}

}  // namespace course::device::arm

#endif
