#include "cublas/calls/arguments.hpp"

#include "cublas/calls/call.hpp"
#include "cublas/compute/elements.hpp"
#include "cublas/operands/wording.hpp"
#include "device/calls/routines.hpp"
#include "device/host/pageable.hpp"

#include <fmt/format.h>

#include <cstring>

namespace course::cublas {
namespace {

/// Ends the run unless host code can use the scalar. True if it is in pinned or managed memory.
bool require_host_scalar(const Operand& scalar, const char* verb) {
  const device::Device& device = device::ApiCall::active()->device;
  const sim::Address address = device::address_of(scalar.pointer);
  const sim::Allocation* const buffer = device.buffers.holding(scalar.pointer);
  const std::string use = fmt::format("{} {} {} on the host", call_name(), verb, scalar.name);
  if (buffer != nullptr && buffer->freed) {
    const sim::Location freed = buffer->freed_at ? buffer->freed_at() : sim::Location{};
    report_mistake({sim::FindingKind::use_after_free,
                    use + ", but its buffer has been freed",
                    {freed},
                    fmt::format("It was in {}.", device::describe_buffer(*buffer)),
                    "Free a buffer only after its last use."},
                   true);
  }
  if (is_device_memory(scalar.pointer)) {
    report_mistake({sim::FindingKind::invalid_pointer,
                    use + ", but that is device memory",
                    {},
                    "The pointer mode is CUBLAS_POINTER_MODE_HOST, as it is at first.",
                    "Pass the address of a host variable, or set the pointer mode to "
                    "CUBLAS_POINTER_MODE_DEVICE first."},
                   true);
  }
  if (buffer == nullptr && !device::is_mapped(address)) {
    report_mistake({sim::FindingKind::invalid_pointer,
                    use + ", but nothing is at that address",
                    {},
                    fmt::format("The pointer is {:#x}.", address),
                    fmt::format("Pass the address of a variable of type {}, and not its value.",
                                name_of(scalar.type))},
                   true);
  }
  return buffer != nullptr;
}

Operand scalar_at(const char* name, cudaDataType type, const void* pointer) {
  Operand scalar{name, Operand::Shape::scalar, type, pointer};
  require_pointer(scalar);
  return scalar;
}

Number read_on_host(const Operand& scalar) {
  device::Device& device = device::ApiCall::active()->device;
  const bool is_watched = require_host_scalar(scalar, "reads");
  alignas(Number) std::byte bytes[sizeof(Number)] = {};
  std::memcpy(bytes, scalar.pointer, element_bytes(scalar.type));
  // That was a touch by the host, and it came before the work that this call queues.
  if (is_watched) device.host_access.collect_touches(device.queue);
  return load_scalar(scalar.type, bytes);
}

/// The low half of a round number is all zeros. So a float that is read as a half, or a double that
/// is read as a float, is 0.
void note_if_wider(const Operand& scalar) {
  if (scalar.type != CUDA_R_16F && scalar.type != CUDA_R_32F) return;
  const cudaDataType wider = scalar.type == CUDA_R_16F ? CUDA_R_32F : CUDA_R_64F;
  const std::size_t bytes = element_bytes(wider);
  const sim::Address address = device::address_of(scalar.pointer);
  alignas(double) std::byte held[sizeof(double)] = {};
  if (address % bytes != 0 || !device::read_if_readable(address, held, bytes)) return;
  const double meant = load_scalar(wider, held).real();
  if (!(std::abs(meant) >= 1.0 / 64 && std::abs(meant) <= 64)) return;
  if (device::find_overrun(address, bytes, true, device::ApiCall::active()->site)) return;
  note_misuse(fmt::format("reads {} as a {}, and gets 0", scalar.name, name_of(scalar.type)),
              fmt::format("As a {} it would be {}.", name_of(wider), meant),
              "alpha and beta must have the type that goes with the compute type.");
}

}  // namespace

void require_sizes(std::initializer_list<NamedSize> sizes) {
  for (const auto& [name, value] : sizes) {
    if (value >= 0) continue;
    fail_as_invalid(
        fmt::format("{} is {}, and cannot be negative.", name, value),
        "Check the order of the arguments, and that the size has not overflowed an int.");
  }
}

void require_operation(const char* name, cublasOperation_t operation) {
  if (operation <= CUBLAS_OP_C) return;
  fail_as_invalid(fmt::format("{} is {}, which is no operation.", name, int(operation)),
                  "Pass CUBLAS_OP_N, CUBLAS_OP_T or CUBLAS_OP_C.");
}

void require_ld(const Operand& matrix) {
  if (matrix.ld >= std::max<Index>(matrix.run_length, 1)) return;
  fail_as_invalid(fmt::format("{}, which is less than the length of a {}.", describe(matrix),
                              matrix.by_rows ? "row" : "column"),
                  cure_for_short_ld(matrix));
}

void require_pointer(const Operand& operand) {
  if (operand.pointer != nullptr) return;
  device::fail(device::Cause::pointer, fmt::format("The pointer to {} is null.", operand.name),
               operand.shape == Operand::Shape::scalar
                   ? "Pass the address of a variable, also for a value of 0."
                   : "Allocate it first, and check that the allocation succeeds.");
}

Factor factor(const char* name, cudaDataType type, const void* pointer, bool on_device) {
  Factor read{scalar_at(name, type, pointer)};
  if (!on_device) read.value = read_on_host(read.place);
  return read;
}

Factor untyped_factor(const char* name, cudaDataType type, const void* pointer, bool on_device) {
  const device::ApiCall& call = *device::ApiCall::active();
  Factor read = factor(name, type, pointer, on_device);
  if (on_device || call.device.buffers.holding(pointer) != nullptr) return read;
  const auto overrun =
      device::find_overrun(device::address_of(pointer), element_bytes(type), false, call.site);
  if (overrun) {
    report_mistake(
        {sim::FindingKind::out_of_bounds,
         fmt::format("{} reads {} as a {}, which is larger than it", call.name, name,
                     name_of(type)),
         {},
         fmt::format("That takes {} bytes, and {} has {}.", element_bytes(type), overrun->what,
                     overrun->room),
         "alpha and beta must have the type that goes with the compute type, whatever the type of "
         "the matrices."},
        false);
  } else if (read.is_known_zero()) {
    note_if_wider(read.place);
  }
  return read;
}

Operand result_place(cudaDataType type, void* pointer, bool on_device) {
  Operand place = scalar_at("the result", type, pointer);
  if (!on_device) require_host_scalar(place, "writes");
  return place;
}

}  // namespace course::cublas
