#include "device/host/pageable.hpp"

#include "binary/elf.hpp"
#include "binary/names.hpp"
#include "device/host/page_watch.hpp"
#include "support/files.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>

#include <cerrno>
#include <fstream>
#include <map>

namespace course::device {
namespace {

// glibc keeps two words before each block: the second is its size with flags in the low bits, and
// the first is 0 for a block that has a mapping to itself.
constexpr std::size_t word_bytes = sizeof(std::size_t), block_header_bytes = 2 * word_bytes;
constexpr std::size_t block_flags = 7, own_mapping_flag = 2;

__attribute__((no_sanitize("address", "thread"))) std::size_t word_at(std::uintptr_t address) {
  return *reinterpret_cast<const std::size_t*>(address);
}

std::uintptr_t heap_start() {
  constexpr int start_brk_field = 47;  // see proc_pid_stat(5)
  std::ifstream status("/proc/self/stat");
  std::string field;
  std::getline(status, field, ')');
  for (int number = 3; number < start_brk_field; ++number) status >> field;
  std::uintptr_t start = 0;
  status >> start;
  return start;
}

/// Any data can look like a block's header. It really is one if a walk over the heap, from block
/// to block, passes through it and ends just where the heap does.
bool is_in_chain(std::uintptr_t header, std::uintptr_t start, std::uintptr_t end) {
  bool met = false;
  while (start < end) {
    met = met || start == header;
    const std::size_t size = word_at(start + word_bytes) & ~block_flags;
    if (size == 0 || size % block_header_bytes != 0 || size > end - start) return false;
    start += size;
  }
  return met;
}

std::optional<std::size_t> heap_block_smaller_than(std::uintptr_t address, std::size_t wanted) {
  static const std::uintptr_t start = heap_start();
  const auto end = reinterpret_cast<std::uintptr_t>(sbrk(0));
  const std::uintptr_t header = address - block_header_bytes;
  if (start != 0 && header >= start && address < end) {
    if (address % block_header_bytes != 0) return std::nullopt;
    const std::size_t size = word_at(header + word_bytes) & ~block_flags;
    const std::size_t room = size - word_bytes;
    const bool looks_small =
        size % block_header_bytes == 0 && room < wanted && size <= end - header;
    if (looks_small && is_in_chain(header, start, end)) return room;
  } else if (header % page_bytes() == 0 && is_mapped(header) && word_at(header) == 0) {
    const std::size_t size = word_at(header + word_bytes) ^ own_mapping_flag;
    const std::size_t room = size - block_header_bytes;
    if (size % page_bytes() == 0 && room < wanted) return room;
  }
  return std::nullopt;
}

/// The bytes from `address` to the end of the stack frame that holds it. No local variable is
/// larger, since none reaches into the next frame.
std::optional<std::size_t> room_in_stack_frame(std::uintptr_t address) {
  struct Walk {
    std::uintptr_t address, below = 0;
    std::optional<std::size_t> room;
  } walk{address};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        auto& [wanted, below, room] = *static_cast<Walk*>(state);
        const std::uintptr_t boundary = _Unwind_GetCFA(frame);
        if (boundary <= wanted) {
          below = boundary;
          return _URC_NO_REASON;
        }
        if (below != 0) room = boundary - wanted;
        return _URC_END_OF_STACK;
      },
      &walk);
  return walk.room;
}

/// The program's global and static variables. The key is the link-time address of a variable's end.
std::map<std::uintptr_t, Room> read_variables() {
  std::map<std::uintptr_t, Room> variables;
  try {
    const std::string file = support::read_file("/proc/self/exe");
    for (const auto& [name, symbol] : binary::Elf(file).symbols()) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_size == 0) continue;
      variables[symbol.st_value + symbol.st_size] = {symbol.st_size, std::string(name)};
    }
  } catch (const std::exception&) {
    return {};
  }
  return variables;
}

std::optional<Room> room_in_variable(std::uintptr_t address) {
  Dl_info symbol;
  link_map* object = nullptr;
  if (dladdr1(reinterpret_cast<void*>(address), &symbol, reinterpret_cast<void**>(&object),
              RTLD_DL_LINKMAP) == 0 ||
      *object->l_name != '\0') {
    return std::nullopt;
  }
  static const auto variables = read_variables();
  address -= object->l_addr;
  const auto found = variables.upper_bound(address);
  if (found == variables.end() || found->first - address > found->second.bytes) return std::nullopt;
  return Room{found->first - address, "variable, " + binary::demangle(found->second.what) + ","};
}

}  // namespace

bool is_mapped(std::uintptr_t address) {
  unsigned char resident = 0;
  auto* const page = reinterpret_cast<void*>(address - address % page_bytes());
  return mincore(page, 1, &resident) == 0 || errno != ENOMEM;
}

bool read_if_readable(std::uintptr_t address, void* to, std::size_t bytes) {
  const iovec local{to, bytes}, remote{reinterpret_cast<void*>(address), bytes};
  ssize_t got = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
  // Emulators lack that call, and some containers forbid it. A pipe refuses a bad address too.
  if (int ends[2]; got < 0 && errno != EFAULT && pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0) {
    if (syscall(SYS_write, ends[1], address, bytes) > 0) got = read(ends[0], to, bytes);
    for (const int end : ends) close(end);
  }
  return got == static_cast<ssize_t>(bytes);
}

std::optional<Room> room_if_less_than(std::uintptr_t address, std::size_t wanted) {
  if (const auto bytes = heap_block_smaller_than(address, wanted)) {
    return Room{*bytes, "block from malloc, new or a std::vector"};
  }
  const auto bytes = room_in_stack_frame(address);
  auto room = bytes ? Room{*bytes, "local variable"} : room_in_variable(address);
  return room && room->bytes < wanted ? room : std::nullopt;
}

}  // namespace course::device
