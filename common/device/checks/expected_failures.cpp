#include "device/checks/expected_failures.hpp"

#include "device/base/driver_words.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace course::device {
namespace {

/// A call that is also a question, and the error that is its "no". The name is a prefix.
struct Question {
  std::string_view function;
  Error answer;
};

constexpr Question questions[] = {
    // Is there such a device, and can it reach another?
    {"cudaSetDevice", Error::invalid_device},
    {"cudaSetValidDevices", Error::invalid_device},
    {"cudaInitDevice", Error::invalid_device},
    {"cudaGetDeviceProperties", Error::invalid_device},
    {"cudaDevice", Error::invalid_device},
    {"cudaDeviceEnablePeerAccess", Error::peer_access_unsupported},
    {"cudaDeviceDisablePeerAccess", Error::peer_access_not_enabled},
    // Does it have this attribute or limit?
    {"cudaDeviceGetAttribute", Error::invalid_value},
    {"cudaDeviceGetLimit", Error::invalid_value},
    {"cudaDevice", Error::unsupported_limit},
    // What kind of memory is this? A hint changes no result, so programs give it on the off chance.
    {"cudaPointerGetAttributes", Error::invalid_value},
    {"cudaHostGet", Error::invalid_value},
    {"cudaHostRegister", Error::host_memory_already_registered},
    {"cudaHostRegister", Error::invalid_value},
    {"cudaMemRangeGetAttribute", Error::invalid_value},
    {"cudaMemAdvise", Error::invalid_value},
    {"cudaMemAdvise", Error::invalid_device},
    {"cudaMemPrefetchAsync", Error::invalid_value},
    {"cudaMemPrefetchAsync", Error::invalid_device},
    // Is there code for this GPU, and what may it have?
    {"cudaFuncGetAttributes", Error::no_kernel_image_for_device},
    {"cudaFuncGetAttributes", Error::unsupported_ptx_version},
    {"cudaFuncGetParamInfo", Error::invalid_value},
    {"cudaFuncSetAttribute", Error::invalid_value},
    {"cudaKernelSetAttributeForDevice", Error::invalid_value},
    {"cudaLibrary", Error::no_kernel_image_for_device},
    {"cudaLibrary", Error::unsupported_ptx_version},
    {"cudaLibraryLoadFromFile", Error::file_not_found},
    {"cudaLibraryGet", Error::symbol_not_found},
    // Does this launch fit on this GPU? Does this graph still have the same shape?
    {"cudaLaunch", Error::launch_out_of_resources},
    {"cudaLaunch", Error::cooperative_launch_too_large},
    {"cudaLaunch", Error::invalid_cluster_size},
    {"cudaOccupancyMax", Error::invalid_cluster_size},
    {"cudaGraphExecUpdate", Error::graph_exec_update_failure},
    // Can cuBLAS do this product in one step?
    {"cublasLtMatmulAlgoGetHeuristic", Error::not_supported},

    // The same questions in the driver API, which can also be asked whether it has a context.
    {"cuCtxGet", Error::not_initialized},
    {"cuCtxGet", Error::invalid_context},
    {"cuGetError", Error::invalid_value},
    {"cuGetProcAddress", Error::symbol_not_found},
    {"cuDevice", Error::invalid_device},
    {"cuCtxEnablePeerAccess", Error::peer_access_unsupported},
    {"cuCtxDisablePeerAccess", Error::peer_access_not_enabled},
    {"cuDeviceGetAttribute", Error::invalid_value},
    {"cuCtxGetLimit", Error::invalid_value},
    {"cuCtx", Error::unsupported_limit},
    {"cuPointerGetAttribute", Error::invalid_value},
    {"cuMemGetAddressRange", Error::symbol_not_found},
    {"cuMemHostGet", Error::invalid_value},
    {"cuMemHostRegister", Error::host_memory_already_registered},
    {"cuMemHostRegister", Error::invalid_value},
    {"cuMemRangeGetAttribute", Error::invalid_value},
    {"cuMemAdvise", Error::invalid_value},
    {"cuMemAdvise", Error::invalid_device},
    {"cuMemPrefetchAsync", Error::invalid_value},
    {"cuMemPrefetchAsync", Error::invalid_device},
    {"cuFuncGetParamInfo", Error::invalid_value},
    {"cuKernelGetParamInfo", Error::invalid_value},
    {"cuFuncSetAttribute", Error::invalid_value},
    {"cuKernelSetAttribute", Error::invalid_value},
    {"cuLibrary", Error::no_kernel_image_for_device},
    {"cuLibrary", Error::unsupported_ptx_version},
    {"cuLibraryLoadFromFile", Error::file_not_found},
    {"cuLibraryGet", Error::symbol_not_found},
    {"cuModuleLoad", Error::no_kernel_image_for_device},
    {"cuModuleLoad", Error::unsupported_ptx_version},
    {"cuModuleLoad", Error::file_not_found},
    {"cuModuleGet", Error::symbol_not_found},
    {"cuLaunch", Error::launch_out_of_resources},
    {"cuLaunch", Error::cooperative_launch_too_large},
    {"cuLaunch", Error::invalid_cluster_size},
    {"cuOccupancyMax", Error::invalid_cluster_size},
    {"cuGraphExecUpdate", Error::graph_exec_update_failure},
};

/// A function's name without the "cuda" of the runtime or the "cu" of the driver.
std::string_view without_prefix(std::string_view function) {
  return function.substr(
      std::min<std::size_t>(function.starts_with("cuda") ? 4 : 2, function.size()));
}

bool launches_a_kernel(std::string_view function) {
  const std::string_view name = without_prefix(function);
  return name.starts_with("Launch") && name != "LaunchHostFunc";
}

bool moves_data(std::string_view function) {
  const std::string_view name = without_prefix(function);
  return name.starts_with("Memcpy") || name.starts_with("Memset");
}

bool sets_kernel_attribute(std::string_view function) {
  const std::string_view name = without_prefix(function);
  return name == "FuncSetAttribute" || name.starts_with("KernelSetAttribute");
}

bool fetches_last_error(std::string_view function) {
  return function == "cudaGetLastError" || function == "cudaPeekAtLastError";
}

bool means_no_gpu(Error error) {
  return error == Error::no_device || error == Error::insufficient_driver;
}

/// Whether a size is a negative int times that of an element.
/// Programs ask for SIZE_MAX bytes in order to fail.
bool size_overflowed(std::size_t bytes) {
  const auto size = static_cast<std::ptrdiff_t>(bytes);
  return size < -1 && size >= std::ptrdiff_t{INT32_MIN} * 16;
}

bool is_expected(std::string_view function, const Failure& failure) {
  if (failure.is_never_expected || failure.cause == Cause::size) return false;
  if (failure.code == Error::memory_allocation) return true;
  // Any call may be the one that finds out whether there is a GPU, but work takes one for granted.
  if (means_no_gpu(failure.code)) return !launches_a_kernel(function) && !moves_data(function);
  return std::ranges::any_of(questions, [&](const Question& question) {
    return question.answer == failure.code && function.starts_with(question.function);
  });
}

model::Diagnostic as_note(model::Diagnostic failure) {
  failure.is_only_a_note = true;
  failure.cure =
      support::trim("That is no mistake if the program checks for it and copes. " + failure.cure);
  return failure;
}

}  // namespace

ExpectedFailures::ExpectedFailures(Report& report) : report_(report) {
  report.review_findings([this](sim::Finding& finding) {
    const bool is_kernels = finding.culprit.has_value();
    if (finding.kind == sim::FindingKind::invalid_pointer && is_kernels) {
      blame_missing_pointer(finding);
    }
  });
}

void ExpectedFailures::expect_none() {
  expects_any_ = false;
  no_gpu_ = refused_attribute_ = std::nullopt;
  missing_pointer_.reset();
  refused_launch_.reset();
  stale_graphs_.clear();
}

sim::Finding ExpectedFailures::ignored(const model::Diagnostic& note, const sim::Finding& use,
                                       std::string cure) {
  report_.withdraw(note);
  report_.damage.any_call = report_.damage.data = true;
  sim::Finding finding = note;
  finding.message += ", and the program goes on as if it had worked";
  finding.locations.insert(finding.locations.end(), use.locations.begin(), use.locations.end());
  finding.detail += fmt::format(
      " What follows{}: {}.", use.locations.empty() ? "" : at(use.locations.front()), use.message);
  finding.cure = support::trim(std::move(cure) + " " + note.cure);
  return finding;
}

void ExpectedFailures::blame_missing_pointer(sim::Finding& use) {
  if (!missing_pointer_) return;
  use = ignored(std::exchange(missing_pointer_, std::nullopt)->note, use,
                "Check the call's result before you use the pointer.");
  report_.damage.failed.insert(Cause::pointer);
}

bool ExpectedFailures::excuse(const CallFacts& call, const Failure& failure,
                              sim::Finding& finding) {
  if (!expects_any_) return false;
  if (is_expected(call.function, failure)) {
    if (means_no_gpu(failure.code) && no_gpu_) return true;
    remember(call, failure, finding);
    report_.note(as_note(finding));
    return true;
  }
  if (means_no_gpu(failure.code) && no_gpu_) {
    finding =
        ignored(*no_gpu_, finding, "Check that result, and give the GPU no work without one.");
  } else if (failure.cause == Cause::pointer) {
    blame_missing_pointer(finding);
  } else if (refused_attribute_ && launches_a_kernel(call.function) &&
             failure.code == Error::invalid_value) {
    const std::string why = finding.detail;
    finding = ignored(*std::exchange(refused_attribute_, std::nullopt), finding,
                      "Check that result, and launch with what the kernel was allowed.");
    finding.detail += " " + why;
  }
  return false;
}

void ExpectedFailures::remember(const CallFacts& call, const Failure& failure,
                                const model::Diagnostic& note) {
  if (means_no_gpu(failure.code)) {
    no_gpu_ = note;
  } else if (failure.code == Error::graph_exec_update_failure) {
    stale_graphs_[call.target] = note;
  } else if (launches_a_kernel(call.function)) {
    if (refused_launch_ && refused_launch_->kernel == call.subject) excuse_refused_launch();
    blame_refused_launch();
    refused_launch_ = {note, std::string(call.subject), failure.code, false,
                       std::exchange(report_.damage.data, true)};
  } else if (sets_kernel_attribute(call.function)) {
    refused_attribute_ = note;
  } else if (call.target != nullptr) {
    // Of several buffers that do not fit, the first is the one to name.
    if (missing_pointer_ && missing_pointer_->variable != call.target &&
        !missing_pointer_->was_seen)
      return;
    missing_pointer_ = {note, call.site, call.target, false, size_overflowed(call.bytes)};
  }
}

void ExpectedFailures::succeeded(const CallFacts& call) {
  if (!expects_any_) return;
  if (fetches_last_error(call.function)) {
    if (call.result == Error::none) return;
    if (missing_pointer_) missing_pointer_->was_seen = true;
    if (!refused_launch_ || refused_launch_->error != call.result) return;
    refused_launch_->was_seen = true;
    // The program is trying one size after another, and has found the largest.
    if (kernels_launched_.contains(refused_launch_->kernel)) excuse_refused_launch();
  } else if (launches_a_kernel(call.function)) {
    launched(call);
  } else if (moves_data(call.function)) {
    if (refused_launch_ && !refused_launch_->was_seen) blame_refused_launch();
  } else if (sets_kernel_attribute(call.function)) {
    refused_attribute_.reset();
  } else if (without_prefix(call.function).starts_with("GraphInstantiate")) {
    // The program has fallen back. It may well keep the old executable graph for the old shape.
    stale_graphs_.clear();
  } else if (without_prefix(call.function) == "GraphExecUpdate") {
    stale_graphs_.erase(call.target);
  } else if (call.target != nullptr) {
    pointer_stored(call);
  }
}

void ExpectedFailures::pointer_stored(const CallFacts& call) {
  if (!missing_pointer_) return;
  // A helper that is called for one buffer after another has the same variable each time.
  const bool is_next_buffer = call.site != missing_pointer_->site &&
                              call.site.location() == missing_pointer_->site.location();
  const bool is_retry = call.target == missing_pointer_->variable && !is_next_buffer;
  if (is_retry || missing_pointer_->was_seen) missing_pointer_.reset();
}

void ExpectedFailures::launched(const CallFacts& call) {
  refused_attribute_.reset();
  if (!kernels_launched_.contains(call.subject)) kernels_launched_.emplace(call.subject);
  if (!refused_launch_) return;
  // A cooperative launch returns its error, as the driver's do, so the program need not fetch that.
  if (refused_launch_->was_seen || is_driver_function(call.function) ||
      refused_launch_->kernel == call.subject ||
      refused_launch_->error == Error::cooperative_launch_too_large) {
    excuse_refused_launch();
  } else {
    blame_refused_launch();
  }
}

void ExpectedFailures::excuse_refused_launch() {
  if (report_.findings().empty()) report_.damage.data = refused_launch_->data_was_damaged;
  refused_launch_.reset();
}

void ExpectedFailures::blame_refused_launch() {
  if (!refused_launch_) return;
  sim::Finding finding = std::exchange(refused_launch_, std::nullopt)->note;
  report_.withdraw(finding);
  report_.damage.any_call = true;
  finding.detail += " The kernel did not run, and no other launch took its place.";
  report_.add(std::move(finding));
}

void ExpectedFailures::graph_launched(const void* executable, const CallSite& site) {
  const auto stale = stale_graphs_.extract(executable);
  if (stale.empty()) return;
  report_.add(ignored(stale.mapped(),
                      {.message = "it launches the executable graph, which still has its old work",
                       .locations = {site.location()}},
                      "If the update fails, destroy the executable graph and instantiate the new "
                      "graph."));
}

void ExpectedFailures::explain_crash(std::uintptr_t address, const sim::Location& line) {
  constexpr std::uintptr_t near_null = std::uintptr_t{1} << 32;
  if (!missing_pointer_ || address >= near_null) return;
  sim::Finding use{.message = "host code uses a null pointer", .locations = {line}};
  blame_missing_pointer(use);
  report_.end_at(use);
}

void ExpectedFailures::finish(int status) {
  blame_refused_launch();
  // No program expects a size to overflow, unless it carries on.
  if (status == 0 || !missing_pointer_ || !missing_pointer_->size_overflowed) return;
  report_.withdraw(missing_pointer_->note);
  report_.add(missing_pointer_->note);
}

}  // namespace course::device
