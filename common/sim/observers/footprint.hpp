/// @file
/// Records which bytes of which buffers each line reads and writes, for LaunchResult::footprint.
#pragma once

#include <atomic>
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
  void add_to(LaunchResult& result);

 private:
  /// One line's use of one buffer in one way.
  struct Use {
    Address address = 0;  ///< It comes first so that the order is the same in every run.
    Allocation* allocation = nullptr;
    std::uint32_t site = 0;
    bool write = false, atomic = false;

    auto operator<=>(const Use&) const = default;
  };
  /// The bytes of one use.
  struct Bitmap {
    WrittenBytes bytes;
    std::atomic<std::size_t> lowest = SIZE_MAX, highest = 0;  ///< The range that covers them.
  };
  /// All cores mark the same bitmaps, and the lock guards only the map.
  struct Bitmaps {
    std::mutex mutex;
    std::map<Use, Bitmap> by_use;
  };
  /// An instruction's last use. Warps mostly continue where the one before left off, so their bytes
  /// are collected in a range, and marked only when an access lies apart from it.
  struct Recent {
    Use use;
    Bitmap* bitmap = nullptr;
    std::size_t begin = 0, end = 0;

    void flush();
  };

  Bitmap& bitmap_of(const Use& use);

  const Program& program_;
  std::shared_ptr<Bitmaps> bitmaps_ = std::make_shared<Bitmaps>();
  std::vector<Recent> recent_;  ///< By entry of the pattern cache.
  std::list<FootprintRecorder> other_cores_;
};

}  // namespace course::sim
