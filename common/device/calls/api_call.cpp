#include "device/calls/api_call.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace course::device {
namespace {

constinit thread_local ApiCall* active_call = nullptr;

void require_gpu(const Settings& settings, const Api& api) {
  if (settings.driver_version / 1000 < api.cuda_version / 1000) {
    fail(Error::insufficient_driver,
         fmt::format("The program needs a driver for CUDA {}, and this one supports {}.{}.",
                     api.cuda_version / 1000, settings.driver_version / 1000,
                     settings.driver_version % 1000 / 10),
         "Update the driver, or build with an older toolkit.");
  }
  require(settings.has_gpu, "This machine has no GPU, or CUDA_VISIBLE_DEVICES hides it.",
          Error::no_device);
}

/// Whether the error comes from the machine or the binary, and not from one call. Many calls will
/// return it, and only the first gets a finding.
bool is_lasting(Error error) {
  constexpr Error lasting[] = {Error::insufficient_driver,
                               Error::no_device,
                               Error::no_kernel_image_for_device,
                               Error::unsupported_ptx_version,
                               Error::jit_compilation_disabled,
                               Error::symbol_not_found,
                               Error::not_initialized,
                               Error::invalid_context,
                               Error::context_is_destroyed};
  return std::ranges::count(lasting, error) != 0;
}

CallFacts facts_of(const ApiCall& call) {
  return {call.name, call.site, call.subject, call.target, call.allocates_bytes, call.result};
}

void report_failure(const ApiCall& call, const Failure& failure) {
  Device& device = call.device;
  Damage& damage = device.report.damage;
  // A mistake in the work queued so far comes first, and may be why this call fails.
  if (!this_thread.in_host_function) device.queue.run_ahead(false);
  bool is_news = !damage.known_errors.contains(failure.code) &&
                 !(failure.may_be_after_effect && damage.any_call) &&
                 !damage.failed.contains(failure.cause) && !damage.found.contains(failure.cause);
  if (auto& fault = device.kernels.fault; fault && fault->failure.code == failure.code) {
    is_news = !std::exchange(fault->explained, true);
  }
  if (is_news) {
    sim::Finding finding{
        sim::FindingKind::api_error,
        fmt::format("{} failed with {} ({})", call.subject.empty() ? call.name : call.subject,
                    call.api.error_name(failure.code), call.api.error_text(failure.code)),
        failure.related, failure.why, failure.cure};
    finding.locations.insert(finding.locations.begin(), call.site.location());
    if (device.expected_failures.excuse(facts_of(call), failure, finding)) return;
    device.report.add(std::move(finding));
  }
  if (is_lasting(failure.code)) damage.known_errors.insert(failure.code);
  damage.any_call = true;
  damage.data = damage.data || call.writes_data;
  if (failure.cause != Cause::other) damage.failed.insert(failure.cause);
  if (failure.code == Error::memory_allocation) damage.failed.insert(Cause::pointer);
}

/// Throws Failure if the call must fail whatever its arguments are.
void require_callable(ApiCall& call, Needs needs) {
  Device& device = call.device;
  if (const Error injected = device.injections.take(call.name); injected != Error::none) {
    device.report.damage.known_errors.insert(injected);
    call.writes_data = true;
    throw Failure{injected};
  }
  if (this_thread.in_host_function) {
    fail(Error::not_permitted, "It was called from a host function in a stream.",
         "A host function must not call CUDA. Let it signal another thread that does.");
  }
  if (needs == Needs::nothing) return;
  require_gpu(device.settings, call.api);
  if (!call.api.is_driver || call.name == "cuInit") {
    device.contexts.is_initialized = true;
  } else if (!device.contexts.is_initialized) {
    fail(Error::not_initialized, "The driver has not been started.",
         "Call cuInit(0) before any other function of the driver.");
  }
  const auto& fault = device.kernels.fault;
  if (needs != Needs::gpu && fault && fault->visible) throw Failure(fault->failure);
  if (needs == Needs::context) call.enter_current_context();
}

}  // namespace

void ApiCall::run(Needs needs, FunctionRef body) {
  if (active_call == nullptr) site.add_script_line();
  ApiCall* const outer = std::exchange(active_call, this);
  bool is_timing = false;
  device.enter([&] {
    device.report.note_call_through(api);
    device.host_timing.call_begins();
    device.event_timing.call_begins();
    device.graph_addresses.check_queued_nodes();
    device.clock.begin_call();
    traced = device.trace.add(name, site, device.clock.now());
    try {
      require_callable(*this, needs);
      body();
      device.expected_failures.succeeded(facts_of(*this));
    } catch (const Failure& failure) {
      result = failure.code;
      failed = true;
      report_failure(*this, failure);
    }
    entry().result = static_cast<int>(result);
    is_timing = device.host_timing.is_timing_work() || device.event_timing.has_just_recorded();
  });
  if (is_timing) clock_reads().after_last_call = HostEffort::now();
  active_call = outer;
}

ApiCall* ApiCall::active() { return active_call; }

void ApiCall::enter_current_context() {
  Contexts& contexts = device.contexts;
  ContextHandle current = contexts.current();
  if (!api.is_driver &&
      (current == nullptr || (current == contexts.primary() && !contexts.is_active(current)))) {
    contexts.make_primary_current();
    current = contexts.primary();
  }
  enter_context(current);
}

void ApiCall::enter_context(ContextHandle context) {
  if (context == nullptr) {
    fail_as_after_effect(Error::invalid_context, "This thread has no current context.",
                         "Give each thread one: call cuDevicePrimaryCtxRetain and then "
                         "cuCtxSetCurrent, or call cuCtxCreate.");
  }
  if (!device.contexts.is_active(context)) {
    fail(api.is_driver ? Error::context_is_destroyed : Error::invalid_context,
         "The context has been destroyed, released or reset.",
         "End a context only after its last use, by any thread.");
  }
  device.contexts.enter(context);
}

Stream& ApiCall::stream(StreamHandle handle) {
  if (ContextHandle owner = device.contexts.owner_of(handle)) {
    device.contexts.enter(owner);
  } else if (handle == nullptr || handle == legacy_stream() || handle == per_thread_stream()) {
    enter_current_context();
  }
  Stream& found =
      device.streams[handle == nullptr && per_thread_default_stream ? per_thread_stream() : handle];
  entry().stream = found.handle;
  device.leaks.used(handle);
  return found;
}

Event& ApiCall::event(EventHandle handle) {
  entry().event = handle;
  device.leaks.used(handle);
  return device.streams.events[handle];
}

void ApiCall::created(const void* handle, HandleOrigin origin) {
  origin.is_drivers = api.is_driver;
  device.leaks.handle_created(handle, origin);
  device.contexts.adopt(handle);
}

void ApiCall::destroyed(const void* handle) {
  device.leaks.handle_destroyed(handle);
  device.contexts.disown(handle);
}

Queue::Pointer ApiCall::submit(Stream& stream, Task task, std::vector<OperationId> also_after) {
  device.leaks.used_by(task);
  device.memset_values.submitted(task, site);
  if (stream.capture) device.graph_addresses.kept(task, site);
  auto operation = device.streams.submit(*this, stream, std::move(task), std::move(also_after));
  if (!operation) return operation;
  has_queued_work = true;
  device.host_timing.queued(operation);
  device.event_timing.queued(operation, stream);
  return operation;
}

void ApiCall::queued_node(const Queue::Pointer& node, const Stream& stream) {
  device.leaks.used_by(node->task);
  device.graph_addresses.launched(node, site);
  device.host_timing.queued(node);
  device.event_timing.queued(node, stream);
  const auto* copy = std::get_if<CopyTask>(&node->task);
  if (copy != nullptr && copy->pageable()) pageable_copies.push_back(node->id);
}

void ApiCall::launched_graph(ExecutableGraphHandle executable) {
  device.expected_failures.graph_launched(executable, site);
  // The driver cannot use pageable memory once the call has returned.
  if (!pageable_copies.empty()) device.queue.wait_for(pageable_copies);
}

void ApiCall::block_on(const std::vector<OperationId>& operations) {
  if (traced) {
    traced->blocked_host = true;
    device.trace.order_after(*traced, operations);
  }
  device.queue.wait_for(operations);
  device.host_timing.waited(has_queued_work);
  device.event_timing.waited();
  if (auto& fault = device.kernels.fault) {
    fault->visible = true;
    throw Failure(fault->failure);
  }
}

bool ApiCall::query(const std::vector<OperationId>& operations) {
  device.host_timing.polled();
  const Queue::Poll poll = device.queue.poll(operations);
  if (poll == Queue::Poll::needs_host_function) device.progress.hurry();
  if (poll != Queue::Poll::ready) {
    result = Error::not_ready;
    return false;
  }
  block_on(operations);
  return true;
}

void ApiCall::report_mistake(sim::Finding finding, bool fatal) {
  finding.locations.insert(finding.locations.begin(), site.location());
  device.queue.run_ahead(false);
  if (fatal) device.report.end_at(finding);
  device.report.add(std::move(finding));
}

void require_device(int ordinal) {
  if (ordinal == 0) return;
  fail(Error::invalid_device,
       fmt::format("There is no device {}. The simulated machine has one GPU, device 0.", ordinal),
       "Ask cudaGetDeviceCount how many there are.");
}

}  // namespace course::device
