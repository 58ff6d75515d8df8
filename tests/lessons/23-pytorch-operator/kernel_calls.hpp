// Calls the C functions as Python would.
#pragma once

#include <cuda_bf16.h>

#include <cmath>

#include "grading/cost.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"
#include "swiglu.hpp"

using namespace course::grading;

namespace {

enum class Pass { forward, backward };

struct Layout {
  std::int64_t rows, cols, gate_stride, up_stride;
};

template <typename T>
constexpr DType dtype_of = std::is_same_v<T, float>    ? float32
                           : std::is_same_v<T, double> ? float64
                                                       : bfloat16;

void require_success(cudaError_t error) {
  require_no_findings();
  REQUIRE_OR_SAY(error == cudaSuccess, "The function returned {}.", cudaGetErrorName(error));
}

/// The arrays of both passes. gate and up end with their last row, as a view's storage may.
template <typename T>
class Swiglu {
 public:
  explicit Swiglu(Layout layout)
      : layout_(layout),
        size_(layout.rows * layout.cols),
        gate_values_(random_rows(layout.gate_stride, 6)),
        up_values_(random_rows(layout.up_stride, 2)),
        grad_values_(random_rows(layout.cols, 2)),
        gate_(gate_values_, {.before = 1}),
        up_(up_values_, {.before = 3}),
        grad_(grad_values_),
        first_(poisoned<T>(size_)),
        second_(poisoned<T>(size_)) {}

  cudaError_t call(Pass pass, cudaStream_t stream, DType dtype = dtype_of<T>) const {
    const auto [rows, cols, gate_stride, up_stride] = layout_;
    if (pass == Pass::forward) {
      return swiglu_forward(gate_.data(), up_.data(), first_.data(), rows, cols, gate_stride,
                            up_stride, dtype, stream);
    }
    return swiglu_backward(grad_.data(), gate_.data(), up_.data(), first_.data(), second_.data(),
                           rows, cols, gate_stride, up_stride, dtype, stream);
  }

  void require_right(Pass pass) const {
    std::vector<double> out(size_), grad_gate(size_), grad_up(size_);
    const auto [rows, cols, gate_stride, up_stride] = layout_;
    for (std::size_t i = 0; i < size_; ++i) {
      const double gate = gate_values_[i / cols * gate_stride + i % cols];
      const double up = up_values_[i / cols * up_stride + i % cols];
      const double grad = grad_values_[i], s = 1 / (1 + std::exp(-gate));
      out[i] = gate * s * up;
      grad_gate[i] = grad * up * s * (1 + gate * (1 - s));
      grad_up[i] = grad * gate * s;
    }
    // One rounding to bf16 is off by at most 2^-8 of the value. A second one can pass that.
    constexpr Tolerance tolerance = std::is_same_v<T, float>    ? Tolerance{1e-5, 1e-5}
                                    : std::is_same_v<T, double> ? Tolerance{1e-12, 1e-12}
                                                                : Tolerance{0.004, 1e-5};
    const auto close_to = [&](const std::vector<double>& expected, const char* name) {
      return std::move(CloseTo(expected, tolerance).named(name).with_columns(layout_.cols));
    };
    if (pass == Pass::forward) {
      REQUIRE_THAT(first_.read(), close_to(out, "out"));
    } else {
      REQUIRE_THAT(first_.read(), close_to(grad_gate, "grad_gate"));
      REQUIRE_THAT(second_.read(), close_to(grad_up, "grad_up"));
    }
    REQUIRE_THAT(gate_.read(), EqualTo(gate_values_).named("gate"));
    REQUIRE_THAT(up_.read(), EqualTo(up_values_).named("up"));
    REQUIRE_THAT(grad_.read(), EqualTo(grad_values_).named("grad"));
  }

 private:
  [[nodiscard]] std::vector<T> random_rows(std::int64_t stride, float limit) const {
    const auto count = size_ == 0 ? 0 : (layout_.rows - 1) * stride + layout_.cols;
    std::vector<T> values;
    for (const float value : random_floats(count, -limit, limit)) values.push_back(T(value / 1.1));
    // exp overflows at one of these, whichever way round it is written.
    if (limit > 2 && count > 2) values[1] = T(1000.0), values[2] = T(-1000.0);
    return values;
  }

  Layout layout_;
  std::size_t size_;
  std::vector<T> gate_values_, up_values_, grad_values_;
  DeviceBuffer<T> gate_, up_, grad_, first_, second_;
};

template <typename T>
void check_values(Pass pass, Layout layout, std::string_view type) {
  CASE("{} x {} of {}, with strides {} and {}", layout.rows, layout.cols, type, layout.gate_stride,
       layout.up_stride);
  const Swiglu<T> problem(layout);
  require_success(problem.call(pass, nullptr));
  problem.require_right(pass);
}

void check_all_values(Pass pass) {
  const Layout layout = GENERATE(Layout{3, 5, 5, 5}, Layout{7, 300, 600, 301}, Layout{1, 1, 1, 1},
                                 Layout{4, 257, 300, 0}, Layout{70'000, 1, 2, 3},
                                 Layout{0, 5, 5, 5}, Layout{5, 0, 1, 1});
  check_values<float>(pass, layout, "float32");
  check_values<double>(pass, layout, "float64");
  check_values<__nv_bfloat16>(pass, layout, "bfloat16");
}

void check_stream(Pass pass) {
  CASE("in a stream");
  const Swiglu<float> problem({64, 512, 1024, 1024});
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaDeviceSynchronize();
  const Cost cost = cost_of([&] { require_success(problem.call(pass, stream)); });
  for (const Call& call : cost.run.calls) {
    REQUIRE_OR_SAY(!call.blocked_host, "{}",
                   at_line(call.file, call.line,
                           call.name + " makes the host wait. Only queue the work, and return."));
    REQUIRE_OR_SAY(!call.launch || call.stream == stream, "{}",
                   at_line(call.file, call.line,
                           "this launch is not in the caller's stream. Put `stream` in <<<>>>."));
  }
  problem.require_right(pass);
  require_coalesced(cost, 1.5, "Let neighbouring threads take neighbouring elements of a row.");
}

void check_errors(Pass pass) {
  CASE("errors");
  const Swiglu<float> problem({3, 5, 5, 5});
  const cudaError_t unknown = problem.call(pass, nullptr, DType{3});
  REQUIRE_OR_SAY(unknown == cudaErrorInvalidValue,
                 "For a dtype of 3 the function returned {}, and not cudaErrorInvalidValue.",
                 cudaGetErrorName(unknown));
  cudaError_t error = cudaSuccess;
  simulator().inject_error("cudaLaunchKernel", 1, cudaErrorNoKernelImageForDevice);
  const Attempt tried = attempt([&] { error = problem.call(pass, nullptr); });
  REQUIRE_OR_SAY(tried.returned,
                 "A failed launch ended the program, which would be your user's Python. Return "
                 "the error, and do not use CUDA_CHECK here.");
  REQUIRE_OR_SAY(error == cudaErrorNoKernelImageForDevice,
                 "The launch failed with cudaErrorNoKernelImageForDevice, but the function "
                 "returned {}. Return cudaGetLastError().",
                 cudaGetErrorName(error));
}

void check_largest(Pass pass, std::int64_t rows, std::int64_t cols) {
  CASE("{} x {} of bfloat16", rows, cols);
  using bf16 = __nv_bfloat16;
  LargeProblem problem;
  const auto gate = problem.input<bf16>("gate", rows * cols);
  const auto up = problem.input<bf16>("up", rows * cols);
  const auto first = problem.output<bf16>(pass == Pass::forward ? "out" : "grad_gate", rows * cols);
  if (pass == Pass::forward) {
    problem.solve = [=] {
      swiglu_forward(gate.data(), up.data(), first.data(), rows, cols, cols, cols, bfloat16, {});
    };
  } else {
    const auto grad = problem.input<bf16>("grad", rows * cols);
    const auto second = problem.output<bf16>("grad_up", rows * cols);
    problem.solve = [=] {
      swiglu_backward(grad.data(), gate.data(), up.data(), first.data(), second.data(), rows, cols,
                      cols, cols, bfloat16, {});
    };
  }
  problem.sampling.blocks = 8;
  require_spread(require_right_in_sample(problem), problem.data_bytes(), in_parallel);
}

// The halves of one matrix reach past element 2^32, where an unsigned index wraps round unseen.
void check_largest_strides(Pass pass) {
  constexpr std::int64_t rows = 3'000'000, cols = 1000, stride = 2 * cols;
  CASE("{} x {} of float32, with strides of {}", rows, cols, stride);
  LargeProblem problem;
  const auto gate = problem.input<float>("gate", rows * stride);
  const auto up = problem.input<float>("up", rows * stride);
  const auto grad = problem.input<float>("grad", rows * cols);
  const auto out = problem.output<float>(pass == Pass::forward ? "out" : "grad_gate", rows * cols);
  const LargeArray<float> grad_up("grad_up", rows * cols);
  problem.solve = [=] {
    if (pass == Pass::forward) {
      swiglu_forward(gate.data(), up.data(), out.data(), rows, cols, stride, stride, float32, {});
    } else {
      swiglu_backward(grad.data(), gate.data(), up.data(), out.data(), grad_up.data(), rows, cols,
                      stride, stride, float32, {});
    }
  };
  problem.expected = [=](std::size_t i) {
    const std::size_t place = i / cols * stride + i % cols;
    const double g = gate[place], s = 1 / (1 + std::exp(-g));
    return up[place] * s * (pass == Pass::forward ? g : grad[i] * (1 + g * (1 - s)));
  };
  problem.sampling.blocks = 8;
  require_right_in_sample(problem);
}

void check_manners(Pass pass) {
  const int part = GENERATE(0, 1, 2, 3, 4, 5);
  if (part == 0) check_stream(pass);
  if (part == 1) check_errors(pass);
  if (part == 2) check_largest(pass, 3'000'000, 1000);
  if (part == 3) check_largest(pass, 1000, 3'000'000);
  if (part == 4) check_largest_strides(pass);
  if (part == 5) check_largest(pass, 1, 3'000'000'000);
}

}  // namespace
