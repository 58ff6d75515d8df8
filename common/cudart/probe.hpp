/// \file
/// How a program talks to the simulator that it runs under. Nothing here needs linking, so the
/// same binary runs on a real GPU, where probe() is null.
#pragma once

#include "device/work/traced_call.hpp"
#include "model/environment.hpp"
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

/// The environment variables that the simulator reads when a program starts.
namespace env = model::env;

// The entries of Probe::trace().
using device::Call;
using device::Direction;
using device::Launch;
using device::waits_for;
using device::Work;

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
  /// From the first reset on, the trace is kept, and every call that fails is a finding, even one
  /// that a program might expect to fail.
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
  /// has been much of it: see device/execution/sampling.hpp. The results of such a run mean little.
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
