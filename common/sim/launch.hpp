/// @file
/// Runs one kernel launch to its end, with every check on.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/finding.hpp"
#include "sim/memory.hpp"
#include "sim/module.hpp"
#include "sim/profile.hpp"
#include "sim/stragglers.hpp"

namespace course::sim {

struct Activity;
class Family;
class Observer;

/// A launch of more threads runs its first blocks, and then ends as Fault::stopped.
inline constexpr std::uint64_t max_threads_in_launch = std::uint64_t{1} << 33;
/// What the threads of one launch print beyond this is dropped.
inline constexpr std::size_t max_printed_bytes = std::size_t{8} << 20;

/// The stack that each thread has on the GPU.
struct StackLimit {
  std::size_t bytes = 0;
  /// What ptxas gives each of KernelNeeds::functions. If it is empty, `bytes` does not apply.
  std::span<const std::uint32_t> frames;
  bool traps = false;  ///< Code that is built with -G checks the stack pointer itself.
};

/// The caller has already checked the shape against the GPU's limits.
struct Launch {
  const Kernel* kernel = nullptr;
  Dim3 grid, block;
  /// The blocks of a cluster, which divide the grid. Without it, each block is a cluster of its
  /// own.
  std::optional<Dim3> cluster;
  std::size_t dynamic_shared_bytes = 0;
  std::span<const std::byte> arguments;  ///< Laid out as Kernel::parameters says.
  static constexpr std::size_t argument_word_bytes = 4;
  /// The offsets, in ascending order, of the words in struct arguments that the host has not set.
  std::vector<std::size_t> unset_argument_words;
  bool cooperative = false;
  LazyLocation launched_at;
  /// Serves the kernel's calls of the device runtime. Only run_with_children() sets it.
  Family* family = nullptr;

  std::uint32_t multiprocessors = 1;
  std::uint32_t resident_blocks = 1024;           ///< How many blocks the whole GPU holds at once.
  std::size_t heap_bytes = std::size_t{8} << 20;  ///< The limit for malloc in kernels.
  StackLimit stack;
  /// The registers that each thread starts with, if ptxas has kept the kernel's setmaxnreg. If this
  /// is 0, setmaxnreg does nothing.
  std::uint32_t movable_registers = 0;
  std::uint32_t warps_per_multiprocessor = 64;
  std::uint64_t start_cycle = 0;        ///< What `%clock64` reads first.
  std::uint64_t start_nanoseconds = 0;  ///< What `%globaltimer` reads first.
  std::uint32_t clock_khz = 1'000'000;
  unsigned cores = 0;  ///< How many host threads may run blocks. 0 means one for each core.

  bool want_footprint = false;
  bool want_profile = false;
  bool want_activity = false;
  /// How many accesses go into Profile::touches. It needs `want_profile`. If it is above 0, the
  /// launch runs on one core.
  std::size_t max_touches = 0;
  /// If this is set, only a sample of the blocks runs, and Profile::sample describes it.
  std::optional<Sampling> sampling;
  std::optional<Stragglers> stragglers;
  /// The caller's own observers, such as a debugger or a tracer: see sim/machine/observer.hpp.
  std::vector<Observer*> observers;

  /// Once this is set, the launch ends early and says where its threads are.
  const std::atomic<bool>* stop = nullptr;
  /// Called on the launching thread about once a second, with the number of finished blocks.
  std::function<void(std::uint64_t)> on_progress;
  /// Called when blocks have finished, on the thread that ran them. Tiny ones come in batches.
  std::function<void(std::uint64_t blocks)> on_blocks_finished;
  /// Called now and then while all running blocks of a one-core launch poll memory. It may block,
  /// to let the host write there. If `stuck`, nothing in the launch can end their wait, and it is a
  /// deadlock unless this returns true.
  std::function<bool(bool stuck)> on_polling;
};

/// How the hardware would have ended the launch. All but `none` and `stopped` are sticky errors.
/// A small overrun or a use after free is `none`: a GPU carries on, and so does the simulator.
enum class Fault : std::uint8_t {
  none,
  illegal_address,
  invalid_address_space,  ///< A child grid used a pointer to local or shared memory.
  misaligned_address,
  illegal_instruction,
  assertion,       ///< A failed assert(). Its text is in `error_output`; there is no finding.
  trap,            ///< cudaErrorLaunchFailure. Where it happened is in `error_output`.
  stack_overflow,  ///< cudaErrorIllegalAddress.
  deadlock,        ///< A GPU would never return. There is a `sync` finding.
  stopped,         ///< By Launch::stop. Where the threads are is in `error_output`.
};

/// Bytes of one allocation that one line read or wrote. Ranges may overlap.
struct FootprintRange {
  Allocation* allocation = nullptr;
  std::size_t offset = 0, bytes = 0;
  bool write = false;
  bool atomic = false;         ///< Two atomic or volatile accesses do not conflict.
  std::uint32_t location = 0;  ///< Index into LaunchResult::footprint_locations.
};

/// A buffer or a global variable that a launch accessed.
struct AccessedBuffer {
  Allocation* allocation = nullptr;
  bool written = false;
};

struct LaunchResult {
  Fault fault = Fault::none;
  std::vector<Finding> findings;         ///< One per mistake, the cause first.
  std::vector<model::Diagnostic> notes;  ///< Notes and remarks.
  std::string output;                    ///< From printf, in block order.
  std::string error_output;
  std::uint64_t warp_instructions = 0;
  std::uint64_t global_bytes = 0;          ///< The bytes read from and written to global memory.
  std::uint64_t longest_block_cycles = 0;  ///< The most that `%clock64` advanced in one block.
  std::vector<FootprintRange> footprint;
  std::vector<Location> footprint_locations;
  std::optional<Profile> profile;
  std::shared_ptr<const Activity> activity;  ///< See sim/activity.hpp.
  std::vector<AccessedBuffer> buffers;
};

/// Throws Unsupported if a thread reaches something that is not simulated.
LaunchResult run(const Launch& launch, Memory& memory);

}  // namespace course::sim
