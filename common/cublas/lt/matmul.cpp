// cuBLASLt's handle, its heuristic and its matmul.
#include "cublas/calls/arguments.hpp"
#include "cublas/calls/call.hpp"
#include "cublas/calls/context.hpp"
#include "cublas/calls/gemm_types.hpp"
#include "cublas/lt/epilogues.hpp"
#include "cublas/lt/plan.hpp"

#include <fmt/format.h>

using namespace course::cublas;
using course::device::pointee;
using course::device::require;

namespace {

/// The simulator has one algorithm. It remembers what the preference promised about A and B.
enum AlgorithmWord { mark_word, a_alignment_word, b_alignment_word };
constexpr std::uint64_t algorithm_mark = 0x6c74'616c'676f'0001;

bool is_multiple(const void* pointer, std::uint64_t bytes) {
  return reinterpret_cast<std::uintptr_t>(pointer) % bytes == 0;
}

/// The heuristic picks a kernel for tensor cores that loads 16 bytes at once, if it may.
void require_promised_alignment(const Operand& input, std::uint64_t promised) {
  constexpr Index widest_load = 16;
  if (promised < widest_load || input.ld * element_bytes(input.type) % widest_load != 0 ||
      is_multiple(input.pointer, widest_load)) {
    return;
  }
  fail_as_not_supported(
      fmt::format("The algorithm was chosen for {0} at a multiple of {1} bytes, and {0} is not "
                  "even at a multiple of 16.",
                  input.name, promised),
      fmt::format("Align it, or set CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_{}_BYTES in the preference.",
                  input.name));
}

void require_fitting_algorithm(const cublasLtMatmulAlgo_t& algorithm, const Product& product) {
  if (algorithm.data[mark_word] != algorithm_mark) {
    fail_as_not_supported("The algorithm did not come from cublasLtMatmulAlgoGetHeuristic.",
                          "Check that the heuristic found one, or pass a null pointer.");
  }
  if (!product.in_tf32 && element_bytes(product.a.type) != 2) return;
  require_promised_alignment(product.a, algorithm.data[a_alignment_word]);
  require_promised_alignment(product.b, algorithm.data[b_alignment_word]);
}

void require_matmul_pointers(const Product& product) {
  const Operand &c = *product.c, &d = product.d;
  require_pointers(product);
  if (product.beta.value && !product.beta.is_known_zero()) require_pointer(c);
  if (c.pointer == d.pointer && !c.has_layout_of(d)) {
    fail_as_invalid("C and D are the same memory, and have different layouts.",
                    "Pass one layout for both.");
  }
  require_epilogue_pointers(product);
  if (product.workspace.run_length == 0) return;
  require_pointer(product.workspace);
  require(is_multiple(product.workspace.pointer, 256),
          "The workspace must start at a multiple of 256 bytes.");
}

}  // namespace

extern "C" {

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return api(
      __func__,
      [&] { *handle = static_cast<cublasLtHandle_t>(create_context(handle, "cublasLtDestroy")); },
      CallKind::create);
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return api(__func__, [&] {
    require(handle != nullptr, "The handle is null.");
    destroy_context(handle);
  });
}

const char* cublasLtGetStatusName(cublasStatus_t status) { return status_name(status); }
const char* cublasLtGetStatusString(cublasStatus_t status) { return status_text(status); }
std::size_t cublasLtGetVersion() { return library_version(); }
std::size_t cublasLtGetCudartVersion() { return runtime_version(); }

cublasStatus_t cublasLtGetProperty(libraryPropertyType property, int* value) {
  return api(__func__, [&] { pointee(value) = library_property(property); });
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle,
                                              cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[],
                                              int* found) {
  return api(__func__, [&] {
    context_of(handle);
    const Preference& preferred = descriptor_at(preference);
    require(wanted > 0, "The number of algorithms to find must be positive.");
    cublasLtMatmulHeuristicResult_t& first = pointee(results);
    pointee(found) = 0;
    plan_product(descriptor_at(operation), {a, b, c, d}, preferred.workspace_bytes != 0);
    first = {.algo = {{algorithm_mark, preferred.a_alignment, preferred.b_alignment}},
             .wavesCount = 1};
    *found = 1;
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* algorithm, void* scratch,
                              std::size_t scratch_bytes, cudaStream_t stream) {
  return api(__func__, [&] {
    context_for_work(handle);
    const MatmulDescriptor& matmul = descriptor_at(operation);
    Product product =
        plan_product(matmul, {a_layout, b_layout, c_layout, d_layout}, scratch_bytes != 0);
    require(product.d.run_length != 0 && product.d.runs != 0 && product.d.count != 0,
            "D has no elements, so cuBLASLt launches a kernel with no blocks.",
            course::device::Error::invalid_configuration);
    product.stream = stream;
    product.a.pointer = a;
    product.b.pointer = b;
    product.c->pointer = c;
    product.d.pointer = d;
    product.workspace = workspace(scratch, scratch_bytes);
    const bool on_device = matmul.pointer_mode == CUBLASLT_POINTER_MODE_DEVICE;
    product.alpha = untyped_factor("alpha", matmul.scale, alpha, on_device);
    product.beta = untyped_factor("beta", matmul.scale, beta, on_device);
    require_matmul_pointers(product);
    require_supported_layout(product.a, product.b, product.d);
    if (algorithm != nullptr) require_fitting_algorithm(*algorithm, product);
    queue_product(product);
  });
}

}  // extern "C"
