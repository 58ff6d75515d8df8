#include "cublas/calls/queueing.hpp"

#include "device/calls/copy_validation.hpp"
#include "device/calls/routines.hpp"

#include <fmt/format.h>

namespace course::cublas {
namespace {

/// A host variable may be gone by the time that the routine runs, so this looks at it now.
std::string cure_for_host_operand(device::ApiCall& call, const Operand& operand) {
  const sim::Address address = device::address_of(operand.pointer);
  if (call.device.libraries.shadowed_at(address) != nullptr) {
    return "That is the address of a __device__ variable in host code. Get its address on the GPU "
           "with cudaGetSymbolAddress.";
  }
  if (operand.is_listed) {
    return "The array of pointers must itself be in device memory. Copy it there with cudaMemcpy.";
  }
  if (operand.shape == Operand::Shape::scalar) {
    return fmt::format(
        "The pointer mode is CUBLAS_POINTER_MODE_DEVICE. Keep {} in device memory, or set the mode "
        "back to CUBLAS_POINTER_MODE_HOST for this call.",
        operand.name);
  }
  return device::cure_for_host_pointer(
      call, address,
      "Allocate it with cudaMalloc, and move the data with cudaMemcpy or cublasSetMatrix.");
}

}  // namespace

void queue_work(Work work, std::function<void(Routine&)> body) {
  device::ApiCall& call = *device::ApiCall::active();
  device::RoutineTask task{std::string(call.name)};
  for (const Factor& factor : work.factors) {
    if (!factor.value) work.operands.push_back(factor.place);
  }
  Routine::HostPointerCures cures;
  for (const Operand& operand : work.operands) {
    if (operand.pointer == nullptr) continue;
    task.addresses.push_back(device::address_of(operand.pointer));
    task.loads_pointers |= operand.is_listed;
    if (call.device.buffers.holding(operand.pointer) == nullptr) {
      cures.emplace(operand.pointer, cure_for_host_operand(call, operand));
    }
  }
  if (work.rounds) {
    call.device.report.note(
        {model::DiagnosticKind::simulated_rounding,
         "The simulator does cuBLAS's arithmetic itself, and adds in another order. The last bits "
         "of a result can differ from a GPU's, as they do from one GPU to another."});
  }
  task.body = [&device = call.device, name = task.name, cures = std::move(cures),
               body = std::move(body)](device::RoutineRun& run) {
    Routine routine(name, cures, device, run);
    body(routine);
    routine.finish();
  };
  device::queue_routine(call, std::move(task), work.stream, work.waits);
}

}  // namespace course::cublas
