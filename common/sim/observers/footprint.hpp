/// @file
/// Records which bytes of which buffers each line reads and writes, for LaunchResult::footprint.
#pragma once

#include <compare>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "sim/launch.hpp"
#include "sim/machine/observer.hpp"

namespace course::sim {

class FootprintRecorder final : public Observer {
 public:
  explicit FootprintRecorder(const Program& program)
      : program_(program), recent_(program.pattern_cache_entries) {}

  [[nodiscard]] Needs needs() const override { return {.instructions = false, .one_core = false}; }
  Observer& for_another_core() override;
  void on_access(const Warp& warp, const Instruction& instruction, const Request& request,
                 AccessGroup group) override;

  /// Adds the ranges that all cores have recorded.
  void add_to(LaunchResult& result) const;

 private:
  /// One line's use of one buffer in one way.
  struct Use {
    Address address = 0;  ///< It comes first so that the order is the same in every run.
    Allocation* allocation = nullptr;
    std::uint32_t site = 0;
    bool write = false, atomic = false;

    auto operator<=>(const Use&) const = default;
  };
  /// The bytes of each use. All cores mark the same bitmaps, and the lock guards only the map.
  struct Bitmaps {
    std::mutex mutex;
    std::map<Use, WrittenBytes> by_use;
  };

  WrittenBytes& bitmap_of(const Use& use);

  const Program& program_;
  std::shared_ptr<Bitmaps> bitmaps_ = std::make_shared<Bitmaps>();
  /// Each instruction's last use and its bitmap, which spares most accesses the lock.
  std::vector<std::pair<Use, WrittenBytes*>> recent_;
  std::list<FootprintRecorder> other_cores_;
};

}  // namespace course::sim
