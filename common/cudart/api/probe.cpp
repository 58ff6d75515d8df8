// The simulator's side of probe.hpp.
#include "cudart/probe.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/probing.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

/// Runs the body once all queued work has run.
void after_queued_work(FunctionRef body) {
  the_device().enter([&] {
    the_device().queue.run_ahead(true);
    body();
  });
}

class RuntimeProbe final : public Probe {
 public:
  void reset() override {
    the_device().enter([] {
      forget_history(the_device());
      runtime_thread.last_error = cudaSuccess;
    });
  }

  std::vector<sim::Finding> findings() override {
    std::vector<sim::Finding> found;
    after_queued_work([&] {
      the_device().kernels.report_unseen_fault();
      found = the_device().report.findings();
    });
    return found;
  }

  std::vector<model::Diagnostic> notes() override {
    std::vector<model::Diagnostic> found;
    the_device().enter([&] { found = the_device().report.notes(); });
    return found;
  }

  std::vector<sim::Finding> leaks() override {
    std::vector<sim::Finding> found;
    after_queued_work([&] { found = the_device().leaks.find(); });
    return found;
  }

  std::vector<Call> trace() override {
    std::vector<Call> calls;
    after_queued_work([&] { calls = the_device().trace.calls(); });
    return calls;
  }

  void inject_error(std::string_view function, int nth, int error) override {
    the_device().enter(
        [&] { the_device().injections.add(function, nth, static_cast<Error>(error)); });
  }

  void inject_kernel_fault(int nth, int error) override {
    inject_error(Injections::kernel_fault, nth, error);
  }

  bool set_gpu(std::string_view name) override {
    bool is_known = false;
    the_device().enter([&] { is_known = become_gpu(the_device(), name); });
    return is_known;
  }

  void set_profiling(bool on) override {
    after_queued_work([&] { the_device().kernels.options.profiling = on; });
  }

  void set_max_touches(std::size_t count) override {
    after_queued_work([&] { the_device().kernels.options.max_touches = count; });
  }

  void set_stragglers(std::optional<sim::Stragglers> stragglers) override {
    after_queued_work([&] { the_device().kernels.options.stragglers = stragglers; });
  }

  void set_sampling(std::optional<sim::Sampling> sampling) override {
    after_queued_work([&] { device::set_sampling(the_device(), sampling); });
  }

  SparseMemory allocate_sparse(std::size_t bytes) override {
    sim::Allocation* allocation = nullptr;
    the_device().enter([&] { allocation = device::allocate_sparse(the_device(), bytes); });
    if (allocation == nullptr) return {};

    return {pointer_to(allocation->address), allocation->data};
  }

  void free_sparse(SparseMemory memory) override {
    after_queued_work([&] { device::free_sparse(the_device(), memory.device); });
  }
};

}  // namespace

extern "C" Probe* course_cudart_probe() {
  static RuntimeProbe probe;
  return &probe;
}
