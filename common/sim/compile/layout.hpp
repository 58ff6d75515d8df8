/// @file
/// Cuts a function into basic blocks, and orders them so that divergent lanes meet again.
#pragma once

#include <cstdint>
#include <vector>

#include "ptx/module.hpp"

namespace course::sim {

struct BasicBlock {
  std::uint32_t begin = 0, end = 0;  ///< In Function::body. One empty block stands for its end.
  std::vector<std::uint32_t> successors;  ///< Indices into the list of blocks.
  bool falls_through = false;
  bool in_loop = false;
};

/// Gives the reachable blocks in topological order, back edges aside, with the blocks of each loop
/// adjacent. If the lanes with the lowest pc always run first, then lanes that leave a branch or a
/// loop early wait for the others.
std::vector<BasicBlock> lay_out(const ptx::Function& function);

}  // namespace course::sim
