/// @file
/// Checks that the shared memory of a peer, another block of the cluster, exists while it is used.
///
/// As with races, the verdict comes from the order that the program establishes, and not from that
/// in which the blocks happen to run here.
#pragma once

#include "sim/shadow/access_group.hpp"

namespace course::sim {

class Block;
class Warp;

/// Call it when lanes access a region of a peer. A signal is an access that the peer can wait for,
/// such as an atomic. AddressResolver does this for the addresses that it resolves.
void check_peer_access(Warp& warp, const Instruction& instruction, AccessGroup group,
                       Operation operation, bool is_signal);

/// Ends the launch if a shared address that has no region names a rank outside the cluster.
void check_rank(Warp& warp, const Instruction& instruction, unsigned lane, Address address,
                Operation operation);

/// Reports the peers' accesses that a block has not waited for. Call it when the block ends.
void check_visits_are_over(Block& block);

}  // namespace course::sim
