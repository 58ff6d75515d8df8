/// @file
/// Finds accesses that stray into the padding of a pitched buffer's rows.
///
/// The padding belongs to the buffer, and a kernel may use it on purpose: it may work on the whole
/// pitch, or round a row up to whole vectors. So the verdict comes from what the launch as a whole
/// did. A load from padding that nothing has written is the business of checks/uninitialized.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/machine/observer.hpp"

namespace course::sim {

class PaddingCheck : public Observer {
 public:
  explicit PaddingCheck(std::span<const std::byte> arguments) : arguments_(arguments) {}

  [[nodiscard]] Needs needs() const override { return {.instructions = false, .one_core = false}; }
  Observer& for_another_core() override;
  void on_access(const Warp& warp, const Instruction& instruction, const Request& request,
                 AccessGroup group) override;

  /// Call it once the launch has run to its end.
  void add_to(MistakeLog& mistakes);

 private:
  /// The loads, or the stores, of one buffer.
  struct Use {
    std::size_t end = 0;  ///< Of the highest access.
    /// For each row in whose padding an access starts, the column where the last one ends.
    std::map<std::size_t, std::size_t> padding_ends;
    std::optional<Mistake> first;  ///< The lowest access that starts in padding.

    void keep_if_first(const Mistake& access);
  };

  [[nodiscard]] bool has_argument(std::size_t value) const;

  std::span<const std::byte> arguments_;
  std::map<std::pair<const Allocation*, bool>, Use> uses_;  ///< The flag is set for stores.
  std::vector<std::unique_ptr<PaddingCheck>> other_cores_;
};

}  // namespace course::sim
