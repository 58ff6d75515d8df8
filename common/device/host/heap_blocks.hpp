/// \file
/// The blocks that the program holds from malloc and new, with the sizes that it asked for.
/// stand_in/heap_calls.cpp reports them. All of this works on any thread, before the device starts,
/// and in processes that never use CUDA.
#pragma once

#include "device/host/call_site.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace course::device {

struct HeapBlock {
  std::uintptr_t start = 0;
  std::size_t bytes = 0;
};

/// What has become of one block, whatever has been allocated at its address since.
struct BlockFate {
  std::atomic<bool> freed = false;
  CallSite freed_at;  ///< Set before `freed` is
};

namespace heap_blocks {

/// `caller` is the code that asked for the block. The simulator's own blocks are left out.
void add(const void* start, std::size_t bytes, const void* caller);
/// Call it before the block is given back, after which another thread may get its address.
void remove(const void* start);
/// Has `reallocate` resize a block. One that stays where it was is still the same block.
void* resize(void* start, std::size_t bytes, const void* caller,
             void* (*reallocate)(void*, std::size_t));

/// False if another malloc comes before ours, as a sanitizer's does.
bool are_known();
std::optional<HeapBlock> holding(std::uintptr_t address);
std::shared_ptr<const BlockFate> follow(const HeapBlock& block);

}  // namespace heap_blocks
}  // namespace course::device
