/// @file
/// Fills in a program's HostSharing, one instruction at a time.
#pragma once

#include "ptx/module.hpp"
#include "sim/host_sharing.hpp"

namespace course::sim {

/// `site_is_fixed` is FunctionCompiler::has_fixed_site().
void note_host_sharing(const ptx::Instruction& instruction, std::uint32_t site, bool site_is_fixed,
                       HostSharing& sharing);

}  // namespace course::sim
