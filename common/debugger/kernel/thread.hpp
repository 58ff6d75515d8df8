/// @file
/// One thread of a stopped kernel: where it is, and what its variables hold. None of this stays
/// valid once the timeline moves.
#pragma once

#include <vector>

#include "debugger/kernel/timeline.hpp"
#include "debugger/values/value.hpp"

namespace course::debugger {

/// A call in progress, which may be an inlined one.
struct Activation {
  std::uint32_t pc = 0;
  std::size_t calls = 0;  ///< How many real calls lead to it
  const Scope* scope = nullptr;
  model::Location location;
  bool is_system = false;
};

class Thread {
 public:
  /// The thread must have begun and not ended.
  Thread(const Timeline& of, const ThreadId& name);

  /// The innermost comes first.
  [[nodiscard]] std::vector<Activation> activations() const;
  /// The same as the size of that, and quicker.
  [[nodiscard]] std::size_t depth() const;
  /// Throws Error if there is no such frame.
  [[nodiscard]] Activation activation(int level) const;
  /// The level of the innermost frame that is in the program's own source, or else 0.
  [[nodiscard]] int own_level() const;
  [[nodiscard]] const KernelCode::Step& step() const { return timeline.code.steps[pc]; }

  /// Throws Error for an address that the thread could not read.
  [[nodiscard]] Bytes read(Address address, std::size_t bytes) const;
  /// The address of a range in the frame of the innermost real call.
  [[nodiscard]] Address address_in_frame(sim::FrameRange range) const;

  const Timeline& timeline;
  const ThreadId id;
  const sim::Warp& warp;
  const unsigned lane;
  std::uint32_t pc = 0;
  /// It has not been counted in WarpPast::passes at its pc yet.
  bool is_on_its_way = false;
  bool is_at_barrier = false;
};

/// Where the debugger lets a kernel's arguments appear. The simulator leaves this window free.
inline constexpr Address argument_window = Address{4} << 60;

/// Evaluates in one frame of a thread.
class FrameContext : public Context {
 public:
  FrameContext(const Thread& thread, Activation activation);
  FrameContext(const Thread& thread, int level) : FrameContext(thread, thread.activation(level)) {}

  Value value_of(const Variable& variable) override;
  Bytes read(Address address, std::size_t bytes) override;
  std::optional<Value> find_register(std::string_view name) override;

  [[nodiscard]] const Activation& activation() const { return activation_; }
  /// Whether anything that it has given could be different for another thread of the block.
  [[nodiscard]] bool depends_on_thread() const { return depends_on_thread_; }

 private:
  Value built_in(std::string_view name) override;
  [[nodiscard]] const Variable::Home* home_of(const Variable& variable) const;
  Value locate(const Type& type, std::span<const LocationStep> steps);
  [[nodiscard]] std::optional<Address> address_of(const std::string& symbol) const;
  /// The same, but a shared variable is that of the cluster's first block.
  [[nodiscard]] std::optional<Address> address_in_first_rank(const std::string& symbol) const;
  [[nodiscard]] std::uint64_t contents_of(sim::Slot slot) const;

  const Thread& thread_;
  const Activation activation_;
  const KernelCode::Step& step_;
  bool depends_on_thread_ = false;
};

}  // namespace course::debugger
