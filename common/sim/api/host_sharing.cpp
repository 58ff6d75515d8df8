#include "sim/host_sharing.hpp"

#include "sim/module.hpp"
#include "sim/program/program.hpp"

namespace course::sim {

const HostSharing& host_sharing_of(const Kernel& kernel) { return kernel.program->host_sharing; }

bool communicates(const Kernel& kernel) { return kernel.program->communicates; }

}  // namespace course::sim
