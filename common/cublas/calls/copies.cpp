#include "cublas/calls/copies.hpp"

#include "cublas/calls/arguments.hpp"
#include "cublas/calls/call.hpp"
#include "device/calls/copies.hpp"
#include "device/calls/copy_validation.hpp"
#include "device/calls/routines.hpp"

#include <fmt/format.h>

namespace course::cublas {
namespace {

/// cuBLAS leaves these mistakes to the runtime, and calls each of its errors a mapping error.
constexpr device::Error mapping_error = device::Error::unknown;

void check_sides(device::ApiCall& call, const MatrixCopy& copy) {
  constexpr const char* cure =
      "The source comes first, then the destination. Set copies to the device, and Get from it.";
  const void* const on_device = copy.to_device ? copy.to : copy.from;
  const void* const on_host = copy.to_device ? copy.from : copy.to;
  if (on_device != nullptr &&
      device::buffer_near(call.device, device::address_of(on_device)) == nullptr) {
    device::fail(device::Cause::pointer,
                 fmt::format("The {} should be device memory, but it is not memory from CUDA.",
                             copy.to_device ? "destination" : "source"),
                 device::cure_for_host_pointer(call, device::address_of(on_device), cure));
  }
  if (!is_device_memory(on_host)) return;
  report_mistake({sim::FindingKind::invalid_pointer,
                  fmt::format("the {} of {} should be host memory, but it is device memory",
                              copy.to_device ? "source" : "destination", call.name),
                  {},
                  "A GPU may let this pass, but CUDA leaves the result undefined.",
                  "To copy within the device, use cudaMemcpy or cublasScopy."},
                 false);
}

device::CopyTask task_for(device::ApiCall& call, MatrixCopy copy) {
  check_sides(call, copy);
  if (copy.from_ld == copy.rows && copy.to_ld == copy.rows) {
    copy.rows = copy.from_ld = copy.to_ld = saturated_product(copy.rows, copy.columns);
    copy.columns = 1;
  }
  const auto bytes = [&](Index elements) {
    return static_cast<std::size_t>(saturated_product(elements, copy.element_size));
  };
  const auto columns = static_cast<std::size_t>(copy.columns);
  // The size of the whole must not wrap round to 0.
  const std::size_t width = std::min(bytes(copy.rows), SIZE_MAX / columns);
  return device::copy_task(call, {copy.to, bytes(copy.to_ld), columns},
                           {copy.from, bytes(copy.from_ld), columns}, {width, columns},
                           device::CopyKind::inferred);
}

void queue_copy(const MatrixCopy& copy) {
  device::ApiCall& call = *device::ApiCall::active();
  if (copy.rows == 0 || copy.columns == 0) return;
  device::CopyTask task;
  try {
    task = task_for(call, copy);
  } catch (device::Failure& failure) {
    failure.code = mapping_error;
    if (failure.cause == device::Cause::size) {
      failure.cure = "Only elemSize counts bytes. The other sizes and the strides count elements.";
    }
    throw;
  }
  if (copy.stream) return device::copy_async(call, task, *copy.stream);
  device::copy_now(call, task);
}

void require_positive(const MatrixCopy& copy, const char* strides) {
  device::ApiCall::active()->writes_data = true;
  if (copy.element_size > 0 && copy.from_ld > 0 && copy.to_ld > 0) return;
  fail_as_invalid(fmt::format("elemSize is {} and the {} are {} and {}. All must be positive.",
                              copy.element_size, strides, copy.from_ld, copy.to_ld));
}

}  // namespace

void copy_matrix(const MatrixCopy& copy) {
  require_positive(copy, "leading dimensions");
  require_sizes({{"rows", copy.rows}, {"cols", copy.columns}});
  if (copy.columns != 0 && std::min(copy.from_ld, copy.to_ld) < copy.rows) {
    device::fail(mapping_error,
                 fmt::format("A column has {} elements, and the leading dimensions are {} and {}.",
                             copy.rows, copy.from_ld, copy.to_ld),
                 "cuBLAS stores matrices by columns, so a leading dimension is at least the number "
                 "of rows. For a row-major array, swap rows and cols.");
  }
  queue_copy(copy);
}

void copy_vector(const MatrixCopy& copy) {
  require_positive(copy, "increments");
  device::require(copy.columns >= 0, "n is negative.", mapping_error);
  queue_copy(copy);
}

}  // namespace course::cublas
