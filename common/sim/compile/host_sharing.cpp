#include "sim/compile/host_sharing.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace course::sim {

void note_host_sharing(const ptx::Instruction& instruction, std::uint32_t site, bool site_is_fixed,
                       HostSharing& sharing) {
  const auto has_any = [&](std::initializer_list<std::string_view> wanted) {
    return std::ranges::find_first_of(instruction.modifiers, wanted) != instruction.modifiers.end();
  };
  const std::string& opcode = instruction.opcode;
  if ((opcode == "ld" || opcode == "ldu" || opcode == "atom") && !has_any({"param"})) {
    // A struct that holds a pointer may be loaded as a vector of narrower words.
    sharing.loads_pointers |= has_any({"u64", "s64", "b64", "b128"}) ||
                              (has_any({"v2", "v4", "v8"}) && has_any({"u32", "b32"}));
  }
  sharing.loads_pointers |= has_any({"tensor"});  // The map may be in global or constant memory.
  if ((opcode == "atom" || opcode == "red") && !has_any({"shared", "shared::cta"})) {
    using Atomics = HostSharing::Atomics;
    auto& widest = site_is_fixed ? sharing.atomics_by_site[site] : sharing.atomics_in_libraries;
    widest = std::max(widest, has_any({"sys"}) ? Atomics::system : Atomics::device);
    sharing.has_system_atomics |= widest == Atomics::system;
  }
}

}  // namespace course::sim
