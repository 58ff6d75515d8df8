#include "device/host/processor.hpp"

#include "device/host/arm_stepping.hpp"

#include <algorithm>
#include <cstring>

namespace course::device {

#if defined(__x86_64__)

std::uintptr_t instruction_of(const ucontext_t& context) {
  return context.uc_mcontext.gregs[REG_RIP];
}

bool faulted_on_write(const ucontext_t& context) {
  return (context.uc_mcontext.gregs[REG_ERR] & 2) != 0;
}

Manner manner_of(const ucontext_t& context) {
  constexpr std::uint8_t lock = 0xf0;
  constexpr std::uint8_t other_prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0x64,
                                             0x65, 0x66, 0x67, 0xf2, 0xf3};
  const auto* code = reinterpret_cast<const std::uint8_t*>(instruction_of(context));
  while (std::ranges::count(other_prefixes, *code) != 0 || (*code & 0xf0) == 0x40) ++code;  // REX
  const bool exchanges = *code == 0x86 || *code == 0x87;  // xchg locks without the prefix
  if (*code == lock || exchanges) return Manner::atomic;
  // add, or, and, sub and xor with a register or a constant; inc and dec
  const bool computes =
      (*code < 0x38 && (*code & 6) == 0) || (*code >= 0x80 && *code <= 0x83) || *code >= 0xfe;
  return computes && faulted_on_write(context) ? Manner::update : Manner::move;
}

bool can_single_step(const ucontext_t&) { return true; }

void set_stepping(ucontext_t& context, bool on) {
  constexpr greg_t trap_flag = 0x100;
  greg_t& flags = context.uc_mcontext.gregs[REG_EFL];
  flags = on ? flags | trap_flag : flags & ~trap_flag;
}

SystemCall trapped_call(long number, const ucontext_t& context) {
  SystemCall call{number};
  std::ranges::transform(std::array{REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9},
                         call.arguments.begin(),
                         [&](int index) { return context.uc_mcontext.gregs[index]; });
  return call;
}

void set_call_result(ucontext_t& context, long result) {
  context.uc_mcontext.gregs[REG_RAX] = result;
}

long make_directly(const SystemCall& call) {
  const auto [first, second, third, fourth, fifth, sixth] = call.arguments;
  long result = call.number;
  register std::uintptr_t r10 __asm__("r10") = fourth;
  register std::uintptr_t r8 __asm__("r8") = fifth;
  register std::uintptr_t r9 __asm__("r9") = sixth;
  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return result;
}

#else

std::uintptr_t instruction_of(const ucontext_t& context) {
  return arm::original_of(context.uc_mcontext.pc);
}

// Linux puts the exception syndrome register in a list of records after the general registers.
bool faulted_on_write(const ucontext_t& context) {
  constexpr std::uint32_t syndrome_magic = 0x45535201;
  constexpr std::uint64_t write_not_read = 1 << 6;
  struct {
    std::uint32_t magic, bytes;
    std::uint64_t syndrome;
  } record{};
  const auto& records = context.uc_mcontext.__reserved;
  for (std::size_t at = 0; at + sizeof record <= sizeof records; at += record.bytes) {
    std::memcpy(&record, &records[at], sizeof record);
    if (record.magic == syndrome_magic) return (record.syndrome & write_not_read) != 0;
    if (record.bytes == 0) break;
  }
  return false;
}

Manner manner_of(const ucontext_t& context) {
  const std::uint32_t code = *reinterpret_cast<const std::uint32_t*>(instruction_of(context));
  const bool exclusive_or_ordered = (code & 0x3f000000) == 0x08000000;  // ldxr, ldar, stlr, cas
  const bool atomic_in_memory = (code & 0x3f200c00) == 0x38200000;      // ldadd, swp, ldapr
  return exclusive_or_ordered || atomic_in_memory ? Manner::atomic : Manner::move;
}

bool can_single_step(const ucontext_t& context) { return arm::can_step(context.uc_mcontext.pc); }

void set_stepping(ucontext_t& context, bool on) { arm::set_stepping(context, on); }

SystemCall trapped_call(long number, const ucontext_t& context) {
  SystemCall call{number};
  std::copy_n(context.uc_mcontext.regs, call.arguments.size(), call.arguments.begin());
  return call;
}

void set_call_result(ucontext_t& context, long result) { context.uc_mcontext.regs[0] = result; }

long make_directly(const SystemCall& call) {
  const auto [first, second, third, fourth, fifth, sixth] = call.arguments;
  register long x8 __asm__("x8") = call.number;
  register std::uintptr_t x0 __asm__("x0") = first;
  register std::uintptr_t x1 __asm__("x1") = second;
  register std::uintptr_t x2 __asm__("x2") = third;
  register std::uintptr_t x3 __asm__("x3") = fourth;
  register std::uintptr_t x4 __asm__("x4") = fifth;
  register std::uintptr_t x5 __asm__("x5") = sixth;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return static_cast<long>(x0);
}

#endif

}  // namespace course::device
