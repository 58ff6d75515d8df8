#include "device/host/pageable.hpp"

#include "binary/names.hpp"
#include "device/host/heap_blocks.hpp"
#include "device/host/loaded_files.hpp"
#include "device/host/page_watch.hpp"
#include "device/host/python.hpp"
#include "device/host/stack_frames.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <set>
#include <tuple>

namespace course::device {
namespace {

using binary::HostObject;
using binary::HostVariables;

std::string called(std::string noun, std::string_view name) {
  return name.empty() ? "a " + noun : "the " + noun + " " + std::string(name);
}

/// Whether a boundary at this address would cut a number or a pointer in two.
bool splits_a_value(const HostVariables& variables, HostObject object, std::uintptr_t address) {
  while (const auto part = variables.part_at(object, address)) object = *part;
  return object.start != address &&
         (object.shape == HostObject::Shape::number || object.shape == HostObject::Shape::pointer);
}

/// For a range that lies inside `whole`. A pointer to a struct's first member cannot be told from
/// one to the struct, so only a range that starts in a later member can be seen to leave it.
std::optional<Overrun> overrun_of_member(const HostVariables& variables, HostObject whole,
                                         std::uintptr_t address, std::size_t bytes) {
  const std::uintptr_t end = address + bytes;
  auto member = variables.part_at(whole, address);
  while (member && end <= member->end()) {
    whole = *member;
    member = variables.part_at(whole, address);
  }
  if (!member || member->name.empty() || address == whole.start) return std::nullopt;

  const bool is_array = member->shape == HostObject::Shape::array;
  const auto last = variables.part_at(whole, end - 1);
  const bool ends_inside_a_member = last && last->end() != end;
  const bool is_certain =
      ends_inside_a_member && (is_array || splits_a_value(variables, whole, end));
  if (!is_certain && !is_array && bytes != sizeof(void*)) return std::nullopt;
  return Overrun{.what = called("member", member->name),
                 .room = member->end() - address,
                 .may_be_meant = !is_certain};
}

std::optional<Overrun> overrun_on_stack(std::uintptr_t address, std::size_t bytes, bool is_solid) {
  for (const StackFrame& frame : stack_frames()) {
    if (!frame.bytes.holds(address)) continue;
    // The optimizer may give variables one place, if they are not in use at the same time.
    std::optional<HostObject> largest;
    for (const HostObject& local : frame.locals()) {
      if (local.holds(address) && (!largest || local.end() > largest->end())) largest = local;
    }
    // No variable reaches into the next frame.
    const std::size_t room = (largest ? largest->end() : frame.bytes.end) - address;
    if (room < bytes) {
      return Overrun{called("local variable", largest ? largest->name : ""), room,
                     largest.has_value()};
    }
    if (largest && is_solid) return overrun_of_member(frame.variables(), *largest, address, bytes);
  }
  return std::nullopt;
}

std::optional<Overrun> overrun_of_static(std::uintptr_t address, std::size_t bytes, bool is_solid) {
  LoadedFile* const file = LoadedFile::at(address);
  if (file == nullptr || !file->is_learners()) return std::nullopt;
  address -= file->bias;
  const auto after = file->data_symbols().upper_bound(address);
  if (after == file->data_symbols().begin()) return std::nullopt;
  const auto& [start, symbol] = *std::prev(after);
  if (address - start >= symbol.bytes) return std::nullopt;
  if (const std::size_t room = start + symbol.bytes - address; room < bytes) {
    return Overrun{called("variable", binary::demangle(symbol.name)), room};
  }
  if (address == start || !is_solid) return std::nullopt;
  const auto variable = file->variables().static_at(address);
  return variable ? overrun_of_member(file->variables(), *variable, address, bytes) : std::nullopt;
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

std::optional<Overrun> find_overrun(std::uintptr_t address, std::size_t bytes, bool is_solid,
                                    const CallSite& site) {
  if (const auto block = heap_blocks::holding(address)) {
    const std::size_t room = block->start + block->bytes - address;
    if (bytes <= room) return std::nullopt;
    return Overrun{python::is_in_process() ? "an array of Python's, or a block from malloc or new,"
                                           : "a block from malloc, new or a std::vector",
                   room};
  }
  if (!stack_of_this_thread().holds(address)) return overrun_of_static(address, bytes, is_solid);

  // A walk over the stack takes longer than a small copy, and a loop repeats the same copies.
  constexpr std::size_t max_remembered = 1024;
  static std::set<std::tuple<std::uintptr_t, std::size_t, CallSite>> known_to_fit;
  if (known_to_fit.contains({address, bytes, site})) return std::nullopt;
  auto overrun = overrun_on_stack(address, bytes, is_solid);
  if (known_to_fit.size() == max_remembered) known_to_fit.clear();
  if (!overrun) known_to_fit.emplace(address, bytes, site);
  return overrun;
}

}  // namespace course::device
