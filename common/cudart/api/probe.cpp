// The simulator's side of probe.hpp.
#include "cudart/probe.hpp"

#include "cudart/checks/leaks.hpp"
#include "cudart/core/runtime.hpp"

using namespace course;
using namespace course::cudart;

namespace {

/// Runs the body once all queued work has run.
void after_queued_work(Body body) {
  with_runtime([&] {
    runtime().queue.run_ahead(true);
    body();
  });
}

class RuntimeProbe final : public Probe {
 public:
  void reset() override {
    with_runtime([] {
      Runtime& state = runtime();
      state.queue.wait_for(state.queue.unwaited());
      state.streams.abandon_captures();
      state.executor.fault.reset();
      state.report.forget();
      state.trace.restart();
      state.injections.clear();
      state.known_errors.clear();
      state.unwaited_calls.clear();
      state.handle_origins.clear();
      state.modules.forget_warm_kernels();
      for (auto& [address, buffer] : state.buffers.live()) buffer.may_leak = false;
      const auto live = state.memory.live();
      state.old_heap = {live.begin(), live.end()};
      this_thread.last_error = cudaSuccess;
    });
  }

  std::vector<sim::Finding> findings() override {
    std::vector<sim::Finding> found;
    after_queued_work([&] {
      runtime().executor.report_unseen_fault();
      found = runtime().report.findings();
    });
    return found;
  }

  std::vector<model::Diagnostic> notes() override {
    std::vector<model::Diagnostic> found;
    with_runtime([&] { found = runtime().report.notes(); });
    return found;
  }

  std::vector<sim::Finding> leaks() override {
    std::vector<sim::Finding> found;
    after_queued_work([&] { found = find_leaks(); });
    return found;
  }

  std::vector<Call> trace() override {
    std::vector<Call> calls;
    after_queued_work([&] { calls = runtime().trace.calls(); });
    return calls;
  }

  void inject_error(std::string_view function, int nth, int error) override {
    with_runtime([&] {
      runtime().injections.push_back({std::string(function), nth, static_cast<cudaError_t>(error)});
    });
  }

  void inject_kernel_fault(int nth, int error) override { inject_error("", nth, error); }

  bool set_gpu(std::string_view name) override {
    const binary::Gpu* const gpu = binary::find_gpu(name);
    if (gpu == nullptr && name != "none") return false;
    with_runtime([&] {
      Runtime& state = runtime();
      state.reset_device(CallSite::here());
      state.settings.has_gpu = gpu != nullptr;
      if (gpu != nullptr) state.settings.gpu = gpu;
    });
    return true;
  }

  void set_profiling(bool on) override {
    after_queued_work([&] { runtime().executor.profiling = on; });
  }

  void set_max_touches(std::size_t count) override {
    after_queued_work([&] { runtime().executor.max_touches = count; });
  }

  void set_stragglers(std::optional<sim::Stragglers> stragglers) override {
    after_queued_work([&] { runtime().executor.stragglers = stragglers; });
  }

  void set_sampling(std::optional<sim::Sampling> sampling) override {
    after_queued_work([&] {
      runtime().executor.sampled_run =
          sampling ? std::optional(SampledRun(*sampling)) : std::nullopt;
      runtime().memory.set_sparse(sampling.has_value());
    });
  }

  SparseMemory allocate_sparse(std::size_t bytes) override {
    sim::Allocation* allocation = nullptr;
    with_runtime([&] {
      sim::Memory& memory = runtime().memory;
      memory.set_sparse(true);
      allocation = memory.allocate(bytes, sim::MemoryKind::device, CallSite::here());
      memory.set_sparse(runtime().executor.sampled_run.has_value());
    });
    if (allocation == nullptr) return {};
    allocation->written.mark(0, bytes);
    return {pointer_to(allocation->address), allocation->data};
  }

  void free_sparse(SparseMemory memory) override {
    after_queued_work(
        [&] { runtime().memory.free(*runtime().memory.find(address_of(memory.device))); });
  }
};

}  // namespace

extern "C" Probe* course_cudart_probe() {
  static RuntimeProbe probe;
  return &probe;
}
