#include "device/host/system_call_filter.hpp"

#include "device/host/processor.hpp"
#include "device/host/system_call_table.hpp"

#include <link.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cstddef>
#include <string_view>
#include <vector>

namespace course::device {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t own_architecture = AUDIT_ARCH_X86_64;
#else
constexpr std::uint32_t own_architecture = AUDIT_ARCH_AARCH64;
#endif

/// Arrives in `si_errno`, and tells our filters from any that the program has.
constexpr int own_filter_mark = 0xc0da;
constexpr int raised_by_seccomp = 1;  // SYS_SECCOMP, which not every C library names

/// A program in classic BPF. Its jumps say how many instructions to skip.
class FilterProgram {
 public:
  void load(std::size_t offset) { add(BPF_LD | BPF_W | BPF_ABS, offset); }
  void skip(std::size_t instructions) { add(BPF_JMP | BPF_JA, instructions); }
  void compare(unsigned test, std::uint64_t value, std::size_t skip_if, std::size_t skip_unless) {
    add(BPF_JMP | test | BPF_K, value, skip_if, skip_unless);
  }
  void allow() { add(BPF_RET | BPF_K, SECCOMP_RET_ALLOW); }
  void trap() { add(BPF_RET | BPF_K, SECCOMP_RET_TRAP | own_filter_mark); }

  static constexpr std::size_t range_test_length = 10;
  /// Skips `instructions` unless the 64-bit word at `offset` is in the range. BPF has only 32 bits,
  /// so each bound is compared by its high half and then by its low half.
  void skip_unless_in(std::size_t offset, AddressRange range, std::size_t instructions) {
    const std::uint64_t first = range.begin, last = range.end - 1;
    load(offset + 4);
    compare(BPF_JGT, first >> 32, 3, 0);
    compare(BPF_JEQ, first >> 32, 0, 7 + instructions);
    load(offset);
    compare(BPF_JGE, first, 0, 5 + instructions);
    load(offset + 4);
    compare(BPF_JGT, last >> 32, 3 + instructions, 0);
    compare(BPF_JEQ, last >> 32, 0, 2);
    load(offset);
    compare(BPF_JGT, last, instructions, 0);
  }

  void install() {
    const sock_fprog program{static_cast<unsigned short>(code_.size()), code_.data()};
    // Without SPEC_ALLOW, some kernels make a filtered process slower.
    const unsigned flags = SECCOMP_FILTER_FLAG_TSYNC | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    const auto set_filter = [&](unsigned with) {
      const auto address = reinterpret_cast<std::uintptr_t>(&program);
      return make_directly({SYS_seccomp, {SECCOMP_SET_MODE_FILTER, with, address}}) == 0;
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return;
    if (!set_filter(flags)) set_filter(SECCOMP_FILTER_FLAG_TSYNC);
  }

 private:
  void add(unsigned code, std::uint64_t value, std::size_t if_true = 0, std::size_t if_false = 0) {
    code_.push_back({static_cast<std::uint16_t>(code), static_cast<std::uint8_t>(if_true),
                     static_cast<std::uint8_t>(if_false), static_cast<std::uint32_t>(value)});
  }

  std::vector<sock_filter> code_;
};

std::vector<AddressRange> code_of_program_and_c_library() {
  std::vector<AddressRange> ranges;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* found) {
        const std::string_view name = object->dlpi_name;
        const auto is = [&](const char* file) { return name.find(file) != name.npos; };
        if (!name.empty() && !is("/libc.so") && !is("/libpthread.so")) return 0;
        for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
          const std::uintptr_t begin = object->dlpi_addr + segment.p_vaddr;
          static_cast<std::vector<AddressRange>*>(found)->push_back(
              {begin, begin + segment.p_memsz});
        }
        return 0;
      },
      &ranges);
  return ranges;
}

void allow_calls_from_other_code(FilterProgram& filter) {
  filter.load(offsetof(seccomp_data, arch));
  filter.compare(BPF_JEQ, own_architecture, 1, 0);
  filter.allow();
  const std::vector<AddressRange> code = code_of_program_and_c_library();
  for (std::size_t left = code.size(); left-- > 0;) {
    filter.skip_unless_in(offsetof(seccomp_data, instruction_pointer), code[left], 1);
    filter.skip(left * (FilterProgram::range_test_length + 1) + 1);
  }
  filter.allow();
}

// A register that a call does not use may still hold such an address, so the call's number counts.
void trap_pointer_argument(FilterProgram& filter, unsigned argument, AddressRange memory) {
  std::vector<long> numbers;
  for (const SystemCallShape& shape : system_call_shapes()) {
    if ((shape.pointers >> argument & 1) != 0) numbers.push_back(shape.number);
  }
  filter.skip_unless_in(offsetof(seccomp_data, args) + sizeof(std::uint64_t) * argument, memory,
                        numbers.size() + 3);
  filter.load(offsetof(seccomp_data, nr));
  for (std::size_t left = numbers.size(); left > 0; --left) {
    filter.compare(BPF_JEQ, numbers[left - 1], left, 0);
  }
  filter.skip(1);
  filter.trap();
}

}  // namespace

void trap_system_calls_on(AddressRange memory) {
  FilterProgram filter;
  allow_calls_from_other_code(filter);
  for (unsigned argument = 0; argument < 6; ++argument) {
    trap_pointer_argument(filter, argument, memory);
  }
  filter.allow();
  filter.install();
}

bool is_trapped_system_call(const siginfo_t& signal) {
  return signal.si_code == raised_by_seccomp && signal.si_errno == own_filter_mark;
}

}  // namespace course::device
