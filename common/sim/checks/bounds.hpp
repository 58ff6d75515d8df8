/// @file
/// Finds the memory behind a warp's addresses, and reports those that have none.
#pragma once

#include "sim/machine/pattern_cache.hpp"
#include "sim/shadow/mistakes.hpp"

namespace course::sim {

class Warp;

/// A GPU notices a stray access only if it leaves the pages, or the memory, that are in use.
inline constexpr std::int64_t unnoticed_global = 2 << 20, unnoticed_shared = 48 << 10,
                              unnoticed_local = 4 << 10;

/// Splits a request into groups. A lane with a bad address is reported and left out, unless a GPU
/// would fault on it: then the launch ends.
class AddressResolver {
 public:
  AddressResolver(Warp& warp, const Instruction& instruction, const Request& request,
                  LaneMask lanes);

  /// Sets `group` to the next group, which is valid until the instruction's entry in the pattern
  /// cache is filled again. False once every lane has been in a group or has been rejected.
  bool next() { return left_ != 0 && find_group(); }

  AccessGroup group;
  LaneMask rejected = 0;

 private:
  [[nodiscard]] Address address(unsigned lane) const;
  bool find_group();
  inline bool hits_cache();
  /// Finds the group that `lane` belongs to, and caches it. False if the lane is rejected instead.
  inline bool fill_cache(unsigned lane);
  inline void gather_global(Address first);
  inline void gather_shared(Address first);
  void gather_local(Address first);
  void reject(unsigned lane, Space space);

  Warp& warp_;
  const Instruction& instruction_;
  const Request request_;
  CachedPattern& cached_;
  AccessPattern& pattern_;
  LaneMask left_;
};

}  // namespace course::sim
