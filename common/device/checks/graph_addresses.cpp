#include "device/checks/graph_addresses.hpp"

#include "device/checks/task_addresses.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace course::device {
namespace {

bool may_use_pageable_memory(const Task& task) {
  const auto* copy = std::get_if<CopyTask>(&task);
  return copy != nullptr ? copy->pageable() : std::holds_alternative<HostTask>(task);
}

std::string how_it_ended(const HostLifetime& memory, HostLifetime::End end) {
  const std::string variable =
      memory.name().empty() ? "a local variable" : "the local variable " + memory.name();
  switch (end) {
    case HostLifetime::End::freed:
      return "a block from malloc, new or a std::vector, which was freed" + at(memory.freed_at());
    case HostLifetime::End::function_returned:
      return variable + ", whose function has returned";
    default:
      return variable + ", whose scope has ended";
  }
}

}  // namespace

GraphAddresses::GraphAddresses(const sim::Memory& memory, Report& report)
    : memory_(memory), report_(report) {
  report.review_findings([this](sim::Finding& finding) { explain_freed_buffer(finding); });
}

void GraphAddresses::kept(const Task& task, const CallSite& site) {
  if (!may_use_pageable_memory(task)) return;
  for (const sim::Address address : addresses_in(task)) {
    lifetimes_.erase({site, address});
    if (auto lifetime = HostLifetime::of(address)) lifetimes_[{site, address}] = *lifetime;
  }
}

void GraphAddresses::launched(const std::shared_ptr<Operation>& node, const CallSite& launch) {
  const bool may_be_pageable = may_use_pageable_memory(node->task);
  for (const sim::Address address : addresses_in(node->task)) {
    const sim::Allocation* const buffer = memory_.find(address);
    if (buffer != nullptr && buffer->freed) stale_buffers_[buffer] = {node->site, launch};

    const auto kept = may_be_pageable ? lifetimes_.find({node->site, address}) : lifetimes_.end();
    if (kept == lifetimes_.end()) continue;
    require_alive(*node, queued_[kept->first] = {node, kept->second, launch}, true);
  }
}

void GraphAddresses::check_queued_nodes() {
  for (auto entry = queued_.begin(); entry != queued_.end();) {
    const auto node = entry->second.operation.lock();
    if (node && node->state == Operation::State::queued) {
      require_alive(*node, entry++->second, false);
    } else {
      entry = queued_.erase(entry);
    }
  }
}

void GraphAddresses::forget() {
  queued_.clear();
  stale_buffers_.clear();
}

// The run ends here, since the node would write over whatever has taken that memory's place.
void GraphAddresses::require_alive(const Operation& node, const QueuedNode& queued,
                                   bool is_being_launched) {
  const auto end = queued.memory.end();
  if (!end) return;
  sim::Finding finding{
      sim::FindingKind::use_after_free,
      is_being_launched ? "the graph is launched with the address of host memory that is gone"
                        : "host memory is gone while a launched graph may still use it",
      {queued.launch.location(), node.site.location()},
      fmt::format("A graph keeps addresses, and not the bytes at them. {}{} has the address of {}.",
                  support::capitalized(describe(node.task)), at(node.site.location()),
                  how_it_ended(queued.memory, *end)),
      is_being_launched
          ? "Keep that memory until the graph's last launch has finished, for example in a buffer "
            "from cudaMallocHost. Or give the node a new address before each launch."
          : "Wait for the graph with cudaStreamSynchronize before that memory goes."};
  if (end == HostLifetime::End::freed) finding.locations.push_back(queued.memory.freed_at());
  report_.end_at(finding);
}

void GraphAddresses::explain_freed_buffer(sim::Finding& finding) const {
  if (finding.kind != sim::FindingKind::use_after_free) return;
  for (const auto& [buffer, stale] : stale_buffers_) {
    const sim::Location freed = buffer->freed_at ? buffer->freed_at() : sim::Location{};
    if (freed.line != 0 && std::ranges::count(finding.locations, freed) == 0) continue;
    finding.locations.insert(finding.locations.end(),
                             {stale.launch.location(), stale.node.location()});
    finding.detail += fmt::format(" The graph that is launched{} still has the address it got{}.",
                                  at(stale.launch.location()), at(stale.node.location()));
    finding.cure =
        "A graph keeps the addresses that it was built with. After you replace a buffer, capture "
        "the graph again or update it with cudaGraphExecUpdate. Or keep the buffer until the "
        "graph's last launch.";
    return;
  }
}

}  // namespace course::device
