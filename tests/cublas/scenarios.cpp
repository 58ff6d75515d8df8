// Small programs that use cuBLAS. Each opens with what the simulator must say about it: the kind of
// its one finding or note, and some of the words. The lines that it must name end with `// here`.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>
#include <string>

#include "arrays.hpp"
#include "lt_matmul.hpp"

namespace {

std::map<std::string, void (*)()> scenarios;

#define SCENARIO(name)                                                 \
  void name();                                                         \
  const bool name##_is_listed = scenarios.emplace(#name, name).second; \
  void name()
#define MISTAKE(name, kind, words) SCENARIO(name)
#define NOTE(name, kind, words) SCENARIO(name)
#define REFUSED(name, kind, words) SCENARIO(name)
#define LEGAL(name) SCENARIO(name)

cublasHandle_t handle;
constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
constexpr cudaDataType f32 = CUDA_R_32F, f16 = CUDA_R_16F;
const float zero = 0, one = 1;

std::vector<void*> buffers;

float* unwritten(std::size_t bytes) {
  cudaMalloc(&buffers.emplace_back(), bytes);
  return static_cast<float*>(buffers.back());
}

float* zeros(std::size_t count) {
  float* const buffer = unwritten(count * sizeof(float));
  cudaMemset(buffer, 0, count * sizeof(float));
  return buffer;
}

float* managed(std::size_t count, float value) {
  cudaMallocManaged(&buffers.emplace_back(), count * sizeof(float));
  std::fill_n(static_cast<float*>(buffers.back()), count, value);
  return static_cast<float*>(buffers.back());
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  return stream;
}

void expect(bool holds) {
  if (!holds) std::exit(9);
}

// The sizes: C is 4 by 6, and k is 8.
cublasStatus_t gemm(const float* a, const float* b, float* c, const float* alpha = &one,
                    const float* beta = &zero) {
  return cublasSgemm_v2(handle, N, N, 4, 6, 8, alpha, a, 4, b, 8, beta, c, 4);
}

MISTAKE(row_major_refused, "api-error", "pass n, m, k, then B") {
  cublasSgemm_v2(handle, N, N, 8, 6, 4, &one, zeros(32), 4, zeros(24), 6, &zero, zeros(48), 6);
}

MISTAKE(row_major_overrun, "out-of-bounds", "pass n, m, k, then B") {
  cublasSgemm_v2(handle, N, N, 4, 8, 6, &one, zeros(24), 6, zeros(48), 8, &zero, zeros(32), 8);
}

MISTAKE(ld_of_the_transpose, "api-error", "before it is transposed") {
  cublasSgemm_v2(handle, T, N, 4, 6, 8, &one, zeros(32), 4, zeros(48), 8, &zero, zeros(24), 4);
}

MISTAKE(ld_in_bytes, "out-of-bounds", "ldb is the number of elements, not of bytes") {
  cublasSgemm_v2(handle, N, N, 4, 6, 8, &one, zeros(32), 4, zeros(48), 32, &zero, zeros(24), 4);
}

MISTAKE(no_sizeof, "out-of-bounds", "Multiply its size by sizeof(float)") {
  gemm(zeros(32), zeros(48), unwritten(24));
}

MISTAKE(one_element_short, "out-of-bounds", "That takes 96 bytes") {
  gemm(zeros(32), zeros(48), zeros(23));
}

MISTAKE(sizes_that_overflow, "out-of-bounds", "outside the buffer of A") {
  constexpr std::int64_t huge = std::int64_t{1} << 62;
  cublasSgemm_v2_64(handle, N, N, huge, 4, 4, &one, zeros(4), huge, zeros(16), 4, &zero, zeros(4),
                    huge);
}

MISTAKE(increment_in_bytes, "out-of-bounds", "incy is the distance between elements") {
  cublasSaxpy_v2(handle, 8, &one, zeros(8), 1, zeros(8), sizeof(float));
}

MISTAKE(stride_in_bytes, "out-of-bounds", "stride counts elements, not bytes") {
  cublasSgemmStridedBatched(handle, N, N, 2, 2, 2, &one, zeros(12), 2, 16, zeros(12), 2, 4, &zero,
                            zeros(12), 2, 4, 3);
}

MISTAKE(stride_below_the_buffer, "out-of-bounds", "from byte -16") {
  cublasSgemmStridedBatched(handle, N, N, 2, 2, 2, &one, zeros(8), 2, -4, zeros(8), 2, 4, &zero,
                            zeros(8), 2, 4, 2);
}

MISTAKE(batch_shares_its_output, "race", "a stride of at least 4 for C") {
  cublasSgemmStridedBatched(handle, N, N, 2, 2, 2, &one, zeros(8), 2, 4, zeros(8), 2, 4, &zero,
                            zeros(8), 2, 0, 2);
}

MISTAKE(product_in_place, "race", "writes C, which overlaps B") {
  float* const b = zeros(48);
  gemm(zeros(32), b, b);
}

MISTAKE(host_matrix, "invalid-pointer", "reads A on the GPU, but that is not device memory") {
  const float a[32] = {};
  gemm(a, zeros(48), zeros(24));
}

MISTAKE(address_of_the_pointer, "invalid-pointer", "with no &") {
  float* a = zeros(32);
  gemm(reinterpret_cast<float*>(&a), zeros(48), zeros(24));
}

MISTAKE(host_array_of_pointers, "invalid-pointer", "must itself be in device memory") {
  float* const a[] = {zeros(4)};
  const Pointers b({zeros(4)}), c({zeros(4)});
  cublasSgemmBatched(handle, N, N, 2, 2, 2, &one, a, 2, b, 2, &zero, c, 2, 1);  // here
}

MISTAKE(short_member_of_a_batch, "out-of-bounds", "outside the buffer of B[1]") {
  const Pointers a({zeros(4), zeros(4)}), b({zeros(4), zeros(3)}), c({zeros(4), zeros(4)});
  cublasSgemmBatched(handle, N, N, 2, 2, 2, &one, a, 2, b, 2, &zero, c, 2, 2);
}

MISTAKE(host_alpha_in_device_mode, "invalid-pointer", "Keep alpha in device memory") {
  cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE);
  cublasSscal_v2(handle, 4, &one, zeros(4), 1);  // here
}

MISTAKE(device_alpha_in_host_mode, "invalid-pointer",
        "reads alpha on the host, but that is device") {
  cublasSscal_v2(handle, 4, zeros(1), zeros(4), 1);  // here
}

MISTAKE(device_result_in_host_mode, "invalid-pointer", "writes the result on the host") {
  cublasSnrm2_v2(handle, 4, zeros(4), 1, zeros(1));
}

MISTAKE(alpha_by_value, "invalid-pointer", "and not its value") {
  gemm(zeros(32), zeros(48), zeros(24), reinterpret_cast<const float*>(1));
}

MISTAKE(half_alpha_for_float_sums, "out-of-bounds", "reads alpha as a float") {
  const std::uint16_t half_one = 0x3c00;
  cublasGemmEx(handle, N, N, 2, 2, 2, &half_one, zeros(2), f16, 2, zeros(2), f16, 2, &zero,
               zeros(2), f16, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

NOTE(float_alpha_for_half_sums, "api-misuse", "reads alpha as a half, and gets 0") {
  cublasGemmEx(handle, N, N, 2, 2, 2, &one, zeros(2), f16, 2, zeros(2), f16, 2, &zero, zeros(2),
               f16, 2, CUBLAS_COMPUTE_16F, CUBLAS_GEMM_DEFAULT);
}

MISTAKE(freed_input, "use-after-free", "reads B, whose buffer has been freed") {
  const Array b(f32, 48, 0);
  cudaFree(b);  // here
  gemm(zeros(32), b, zeros(24));
}

MISTAKE(freed_before_the_graph_runs, "use-after-free", "has been freed") {
  const Array x(f32, 4, 0);
  const cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cublasSetStream_v2(handle, stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cublasSscal_v2(handle, 4, &one, x, 1);  // here
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  cudaFree(x);  // here
  cudaGraphLaunch(executable, stream);
}

MISTAKE(small_workspace, "out-of-bounds", "the size that the workspace was allocated with") {
  cublasSetWorkspace_v2(handle, unwritten(1024), 4096);
  gemm(zeros(32), zeros(48), zeros(24));
}

MISTAKE(unwritten_c, "uninitialized", "Set beta to 0") {
  gemm(zeros(32), zeros(48), unwritten(96), &one, &one);
}

MISTAKE(partly_written_input, "uninitialized", "row 1, column 7 of A") {
  float* const a = unwritten(128);
  cudaMemset(a, 0, 29 * sizeof(float));
  gemm(a, zeros(48), zeros(24));
}

MISTAKE(pitch_ignored, "uninitialized", "Give the pitch in elements as lda: 128") {
  std::size_t pitch = 0;
  cudaMallocPitch(&buffers.emplace_back(), &pitch, 16, 8);
  auto* const a = static_cast<float*>(buffers.back());
  cudaMemset2D(a, pitch, 0, 16, 8);
  gemm(a, zeros(48), zeros(24));
}

MISTAKE(input_from_another_stream, "missing-wait", "cublasSscal") {
  float* const x = zeros(8);
  const cudaStream_t other = new_stream();
  cublasSetStream_v2(handle, new_stream());
  cudaMemsetAsync(x, 0, 32, other);       // here
  cublasSscal_v2(handle, 8, &one, x, 1);  // here
}

MISTAKE(writer_is_still_queued, "missing-wait", "cublasSasum") {
  float *const x = unwritten(32), sum = 0;
  cudaMemsetAsync(x, 0, 32, new_stream());
  cublasSetStream_v2(handle, new_stream());
  cublasSasum_v2(handle, 8, x, 1, &sum);
}

MISTAKE(host_reads_too_early, "missing-wait",
        "the host reads memory that the call to cublasSaxpy") {
  float *const x = managed(8, 1), *const y = managed(8, 1);
  cublasSaxpy_v2(handle, 8, &one, x, 1, y, 1);    // here
  expect(*static_cast<volatile float*>(y) != 0);  // here
}

MISTAKE(host_reads_a_batch_too_early, "missing-wait", "cublasSgemmBatched") {
  float* const result = managed(4, 1);
  const Pointers a({zeros(4)}), c({result});
  cublasSgemmBatched(handle, N, N, 2, 2, 2, &one, a, 2, a, 2, &zero, c, 2, 1);
  expect(*static_cast<volatile float*>(result) != 5);  // here
}

MISTAKE(alpha_is_not_ready, "missing-wait", "the host reads memory that the call to cublasSasum") {
  float *const sum = managed(1, 1), *const x = zeros(4);
  cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE);
  cublasSasum_v2(handle, 4, x, 1, sum);  // here
  cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_HOST);
  cublasSscal_v2(handle, 4, sum, x, 1);  // here
}

MISTAKE(destroyed_handle, "api-error", "CUBLAS_STATUS_NOT_INITIALIZED") {
  cublasHandle_t old = nullptr;
  cublasCreate_v2(&old);
  cublasDestroy_v2(old);
  cublasSscal_v2(old, 4, &one, zeros(4), 1);  // here
}

MISTAKE(handle_from_before_a_reset, "use-after-free", "Destroy the handle before cudaDeviceReset") {
  cudaDeviceReset();
}

MISTAKE(a_handle_for_each_call, "leak", "cublasDestroy") {
  for (int i = 0; i < 8; ++i) cublasCreate_v2(&handle);  // here
}

MISTAKE(get_with_its_sides_swapped, "api-error", "The source comes first") {
  float host[4] = {};
  cublasGetVector(4, sizeof(float), host, 1, zeros(4), 1);  // here
}

MISTAKE(bias_in_place_of_its_address, "invalid-pointer", "&bias, not bias") {
  const LtMatmul product(f32, f32, 8, 4, 8);
  cublasLtMatmulDescSetAttribute(product.operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, zeros(8), 8);
}

MISTAKE(bias_along_the_wrong_side, "out-of-bounds", "for each row of D") {
  LtMatmul product(f32, f32, 8, 4, 8);
  product.set_epilogue(CUBLASLT_EPILOGUE_BIAS, zeros(4));
  product.run(&one, zeros(64), zeros(32), &zero, nullptr, zeros(32));
}

MISTAKE(backward_pass_first, "uninitialized", "Have the forward pass write it") {
  LtMatmul product(f32, f32, 8, 4, 8);
  product.set_epilogue(CUBLASLT_EPILOGUE_DGELU, nullptr, unwritten(128), 8);
  product.run(&one, zeros(64), zeros(32), &zero, nullptr, zeros(32));
}

NOTE(heuristic_says_no, "api-error", "BGRADB needs a B that is transposed") {
  LtMatmul product(f32, f32, 8, 4, 8);
  product.set_epilogue(CUBLASLT_EPILOGUE_BGRADB, zeros(4));
  expect(product.find_algorithm() == CUBLAS_STATUS_NOT_SUPPORTED);
}

NOTE(clock_read_with_no_wait, "timing", "cublasSgemm") {
  float *const a = zeros(32), *const b = zeros(48), *const c = zeros(24);
  cudaDeviceSynchronize();
  const auto start = std::chrono::steady_clock::now();
  gemm(a, b, c);
  expect(std::chrono::steady_clock::now() >= start);  // here
}

REFUSED(function_that_is_left_out, "", "cublasSrotg_v2 at ") {
  cublasSrotg_v2(handle, nullptr, nullptr, nullptr, nullptr);
}

REFUSED(floats_of_8_bits, "", "floats of 8 bits") {
  LtMatmul(CUDA_R_8F_E4M3, f32, 16, 16, 16).find_algorithm();
}

LEGAL(beta_of_0_does_not_read_c) {
  float *const c = unwritten(96), sum = 1;
  gemm(zeros(32), zeros(48), c);
  cublasSasum_v2(handle, 24, c, 1, &sum);
  expect(sum == 0);
}

LEGAL(beta_of_0_on_the_device) {
  cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE);
  gemm(zeros(32), zeros(48), unwritten(96), zeros(1), zeros(1));
}

LEGAL(gaps_between_columns_hold_nothing) {
  float* const a = unwritten((7 * 10 + 4) * sizeof(float));
  cudaMemset2D(a, 40, 0, 16, 8);
  cublasSgemm_v2(handle, N, N, 4, 6, 8, &one, a, 10, zeros(48), 8, &zero, zeros(24), 4);
}

LEGAL(blocks_of_one_matrix) {
  float* const whole = zeros(64);
  cublasSgemm_v2(handle, N, N, 4, 4, 4, &one, whole + 4, 8, whole + 32, 8, &one, whole + 36, 8);
}

LEGAL(two_streams_write_every_other_element) {
  float* const x = zeros(8);
  const cudaStream_t streams[] = {new_stream(), new_stream()};
  for (const int first : {0, 1}) {
    cublasSetStream_v2(handle, streams[first]);
    cublasSscal_v2(handle, 4, &one, x + first, 2);
  }
  for (const cudaStream_t stream : streams) cudaStreamDestroy(stream);
}

LEGAL(host_uses_what_the_call_does_not) {
  float* const x = managed(8, 2);
  cublasSscal_v2(handle, 4, &x[0], x, 1);
  x[7] = 5;
  float sum = 0;
  cublasSasum_v2(handle, 8, x, 1, &sum);
  expect(sum == 4 * 4 + 3 * 2 + 5 && x[0] == 4);
}

LEGAL(host_reads_an_input_meanwhile) {
  float *const x = managed(8, 2), *const y = managed(8, 1);
  cublasSaxpy_v2(handle, 8, &one, x, 1, y, 1);
  expect(x[3] == 2);
  cudaDeviceSynchronize();
  expect(y[3] == 3);
}

LEGAL(sums_that_are_longer_than_a_slab) {
  constexpr int k = 20011;
  const Array a(f32, 3 * k, 1), b(f32, 2 * k, 2), c(f32, 6, 3);
  cublasSgemm_v2(handle, N, N, 3, 2, k, &one, a, 3, b, k, &zero, c, 3);
  const std::vector<double> as = a.values(), bs = b.values();
  std::vector<double> sums(6);
  for (int i = 0; i < 6 * k; ++i)
    sums[i / k] += as[i % k * 3 + i / k % 3] * bs[i / k / 3 * k + i % k];
  expect(c.values() == sums);
}

LEGAL(layout_in_the_programs_memory) {
  cublasLtMatrixLayoutOpaque_t layout;
  std::int64_t ld = 0;
  cublasLtMatrixLayoutInit_internal(&layout, sizeof layout, f32, 4, 4, 12);
  cublasLtMatrixLayoutGetAttribute(&layout, CUBLASLT_MATRIX_LAYOUT_LD, &ld, sizeof ld, nullptr);
  expect(ld == 12);
}

}  // namespace

int main(int, char** arguments) {
  cublasCreate_v2(&handle);
  scenarios.at(arguments[1])();
  cublasDestroy_v2(handle);
  for (void* buffer : buffers) cudaFree(buffer);
}
