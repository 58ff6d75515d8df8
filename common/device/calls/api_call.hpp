/// \file
/// One call by the program, through any C API: what happens on the way in and out, and the steps
/// that many calls share.
#pragma once

#include "device/base/api.hpp"
#include "device/device.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace course::device {

/// What must be in working order for a call to succeed.
enum class Needs {
  nothing,
  gpu,
  working_gpu,  ///< No kernel has failed. The call's handles say which context it is for.
  context,      ///< The same, and the calling thread has a current context
};

struct ApiCall : Origin {
  /// `function` is the name that the trace and findings give the call.
  ApiCall(Device& called, const Api& through, std::string_view function, const CallSite& from)
      : Origin{from}, device(called), api(through), name(function) {}

  /// Enters the device and runs the body. A Failure from it becomes `result`, and a finding or a
  /// note.
  void run(Needs needs, FunctionRef body);
  /// The call that this thread is running, or null. Works in a signal handler.
  static ApiCall* active();

  /// Makes the thread's current context the call's. The runtime takes the primary context if there
  /// is none, and the driver throws Failure.
  void enter_current_context();
  /// Throws Failure if the context has been destroyed.
  void enter_context(ContextHandle context);

  /// These find the object behind a handle, and note the handle in the trace. A stream's context
  /// becomes the call's.
  Stream& stream(StreamHandle handle);
  Event& event(EventHandle handle);
  /// A new stream, event, array or texture object belongs to the call's context, and may leak.
  void created(const void* handle, HandleOrigin origin);
  void destroyed(const void* handle);
  /// As Streams::submit(), for this call.
  Queue::Pointer submit(Stream& stream, Task task, std::vector<OperationId> also_after = {});
  /// A graph's launch calls these for each node that it queues, and then once at its end.
  void queued_node(const Queue::Pointer& node, const Stream& stream);
  void launched_graph(ExecutableGraphHandle executable);

  /// Makes the host wait for these operations. Throws Failure if a kernel has failed.
  void block_on(const std::vector<OperationId>& operations);
  /// As block_on() if they have ended. Otherwise returns false, and `result` is Error::not_ready.
  bool query(const std::vector<OperationId>& operations);

  /// Reports a mistake in this call that a GPU gives no error for, after any in earlier work.
  void report_mistake(sim::Finding finding, bool fatal);

  Device& device;
  const Api& api;
  std::string_view name;
  bool per_thread_default_stream = false;  ///< What a null stream means in this call

  std::string subject;                   ///< How a finding names the call, if not by `name`
  bool writes_data = false;              ///< If it fails, some buffer lacks its values
  volatile bool stores_pointer = false;  ///< It is writing a new pointer where the program asked
  const void* target = nullptr;  ///< The place for its new pointer, or the graph that it updates
  std::size_t allocates_bytes = 0;
  bool has_queued_work = false;
  std::vector<OperationId> pageable_copies;  ///< Among the nodes of the graph that it launches

  Error result = Error::none;
  bool failed = false;  ///< Not every result is a failure: Error::not_ready is none
};

/// Fails unless this is the number of the machine's one GPU.
void require_device(int ordinal);

}  // namespace course::device
