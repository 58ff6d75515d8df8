/// \file
/// How a program talks to the simulator that it runs under. Nothing here needs linking, so the
/// same binary runs on a real GPU, where probe() is null.
#pragma once

#include "sim/finding.hpp"
#include "sim/profile.hpp"
#include "sim/stragglers.hpp"

#include <dlfcn.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace course::cudart {

/// The environment variables that the simulator reads when a program starts. All are optional.
namespace env {
/// The simulated GPU: "sm_90", "RTX 3090". "none" is a machine with no GPU.
inline constexpr const char* gpu = "COURSE_SIM_GPU";
/// The newest CUDA that the simulated driver supports, as nvidia-smi shows it: "12.4".
inline constexpr const char* driver = "COURSE_SIM_DRIVER";
/// The simulated GPU's memory in bytes, or with a suffix: "512M", "2G".
inline constexpr const char* memory = "COURSE_SIM_MEMORY";
/// A file to keep the JSON report in. It is whole and current however the program ends.
inline constexpr const char* report = "COURSE_SIM_REPORT";
/// Seeds the virtual clock.
inline constexpr const char* seed = "COURSE_SIM_SEED";
/// How many cores run a kernel's blocks.
inline constexpr const char* cores = "COURSE_SIM_CORES";
/// "1" counts sectors, bank conflicts and the rest for each source line.
inline constexpr const char* profile = "COURSE_SIM_PROFILE";
/// Seconds after which the program is stopped as SIGTERM stops it.
inline constexpr const char* time_limit = "COURSE_SIM_TIME_LIMIT";
/// "1" prints no findings and leaves the exit code alone, for a program that uses probe().
inline constexpr const char* quiet = "COURSE_SIM_QUIET";
/// "1" says on stderr which image each module loads, and why.
inline constexpr const char* show_images = "COURSE_SIM_SHOW_IMAGES";
}  // namespace env

/// What a call puts in a stream.
enum class Work { none, kernel, copy, memset, record, wait, host_function, allocate, free, other };

/// Which way a copy really goes. Pinned memory counts as host, managed memory as device.
enum class Direction { host_to_host, host_to_device, device_to_host, device_to_device };

/// One kernel launch.
struct Launch {
  std::string symbol;  ///< Mangled
  std::string kernel;  ///< "scale": no namespace, template arguments or parameters
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  std::size_t dynamic_shared_bytes = 0;
  std::vector<std::uint64_t> arguments;  ///< The first 8 bytes of each, zero-extended
  std::string image;                     ///< "sm_86" for a cubin, "compute_75" for PTX
  std::string image_reason;
  bool cooperative = false;
  std::uint64_t resident_blocks = 0;  ///< How many of its blocks the whole GPU can hold at once
  sim::Profile profile;               ///< Filled in once it has run, if profiling is on
};

/// One call of the runtime API. A graph launch is followed by one entry for each of its nodes.
struct Call {
  std::string name;  ///< "cudaMemcpy". `<<<>>>` and the per-thread variants use the plain name.
  int result = 0;    ///< A cudaError_t
  std::string file;  ///< The innermost line outside CUDA's and the standard headers, if known
  int line = 0;

  std::size_t bytes = 0;            ///< Allocated, copied or set
  const void* pointer = nullptr;    ///< Allocated, freed, or written by a copy or memset
  const void* source = nullptr;     ///< Read by a copy
  Direction direction{};            ///< Of a copy
  bool pageable = false;            ///< A copy's host side is not pinned
  std::size_t unwritten_bytes = 0;  ///< In a copy's device source, once the copy has run
  const void* stream = nullptr;     ///< Null for the legacy default stream
  const void* event = nullptr;      ///< For cudaEventElapsedTime, the start
  const void* end_event = nullptr;  ///< For cudaEventElapsedTime
  float elapsed_ms = 0;             ///< What cudaEventElapsedTime gave
  std::optional<Launch> launch;

  Work work = Work::none;
  bool captured = false;    ///< It went into a graph, so it queued nothing
  bool graph_node = false;  ///< Queued by the cudaGraphLaunch above it, not called by the program
  /// The entries whose work must end before this work starts, by stream order, events or graph
  /// edges; for a call that queues nothing, the work that it waited for. See waits_for().
  std::vector<std::size_t> after;
  bool blocked_host = false;  ///< The call returned only once `after` and its own work had ended

  double called_us = 0;  ///< On the virtual clock, as are the next two
  double start_us = 0;   ///< Of its work, once that has run
  double end_us = 0;
};

/// Whether the work of entry `later` can start only after that of entry `earlier` has ended:
/// through streams, events and graph edges, or because the host waited in between.
inline bool waits_for(const std::vector<Call>& trace, std::size_t later, std::size_t earlier) {
  std::vector<bool> ended(later + 1);
  ended[later] = true;
  for (std::size_t i = later; i > earlier; --i) {
    if (!ended[i] && !trace[i].blocked_host) continue;
    for (const std::size_t before : trace[i].after) ended[before] = true;
  }
  return earlier < later && (ended[earlier] || trace[earlier].blocked_host);
}

/// One piece of device memory, at the address that a kernel uses and at one that the host can use.
struct SparseMemory {
  void* device = nullptr;
  std::byte* host = nullptr;
};

/// The simulator, as a check sees it. Calls that look at results, but for notes(), first run all
/// queued work, which does not count as a wait by the program.
class Probe {
 public:
  /// Runs what is queued, then forgets findings, the trace, errors (sticky ones too), injected
  /// errors and which kernels are warm. What is still allocated stays valid but is no leak.
  /// The trace is kept from the first reset on.
  virtual void reset() = 0;

  /// Since the last reset, the cause first.
  virtual std::vector<sim::Finding> findings() = 0;
  /// What was legal but probably not meant, and remarks on the run, since the last reset.
  virtual std::vector<model::Diagnostic> notes() = 0;
  /// One finding for each line that has allocated since the last reset and not freed.
  virtual std::vector<sim::Finding> leaks() = 0;
  /// Since the last reset, in the order of the calls.
  virtual std::vector<Call> trace() = 0;

  /// Makes the `nth` call (1 is the next) of `function` do nothing and fail with a cudaError_t.
  /// That is no finding, and neither is the same error coming back from a later call.
  virtual void inject_error(std::string_view function, int nth, int error) = 0;
  /// Makes the `nth` launch succeed and its kernel fail as it runs, so that a sticky error such
  /// as cudaErrorIllegalAddress comes from the next wait.
  virtual void inject_kernel_fault(int nth, int error) = 0;

  /// Becomes another GPU, named as for env::gpu, after a cudaDeviceReset. False if it is unknown.
  virtual bool set_gpu(std::string_view name) = 0;
  virtual void set_profiling(bool on) = 0;
  /// While profiling, keeps the first `count` global accesses of each launch in its profile.
  /// It starts at 65536. Any but 0 makes a launch run on one core.
  virtual void set_max_touches(std::size_t count) = 0;

  /// Until it is called with nothing, these blocks lag behind in each launch whose blocks can
  /// observe each other.
  virtual void set_stragglers(std::optional<sim::Stragglers> stragglers) = 0;

  /// Until it is called with nothing, each launch runs only a sample of its blocks and is profiled.
  /// So that any size is cheap, memory is sparse meanwhile, and later work is left out once there
  /// has been much of it: see cudart/core/sampling.hpp. The results of such a run mean little.
  virtual void set_sampling(std::optional<sim::Sampling> sampling) = 0;
  /// Device memory that holds zeros, and costs only the pages that are written. It does not count
  /// against the GPU's memory. Null if this machine has no addresses for it.
  virtual SparseMemory allocate_sparse(std::size_t bytes) = 0;
  virtual void free_sparse(SparseMemory memory) = 0;

 protected:
  ~Probe() = default;
};

/// The simulator that this program runs under, or null on a real GPU.
inline Probe* probe() {
  auto* const find = reinterpret_cast<Probe* (*)()>(dlsym(RTLD_DEFAULT, "course_cudart_probe"));
  return find != nullptr ? find() : nullptr;
}

}  // namespace course::cudart
