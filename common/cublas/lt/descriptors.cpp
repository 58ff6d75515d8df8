// Making and destroying descriptors, and their attributes.
#include "cublas/lt/descriptors.hpp"

#include "cublas/calls/call.hpp"
#include "device/base/handles.hpp"
#include "device/host/pageable.hpp"

#include <fmt/format.h>

#include <cstring>
#include <span>

namespace course::cublas {
namespace {

/// The descriptors of one kind. Those that cuBLASLt makes have handles, so that a stale one is
/// caught. Those in the program's own memory start with a mark.
template <class Handle, class Descriptor>
class Descriptors {
 public:
  Descriptors(const char* noun, std::uint64_t mark)
      : made_(noun, device::Error::invalid_value), mark_(mark) {}

  void create(Handle* handle, const Descriptor& initial) {
    Handle& variable = device::pointee(handle);
    variable = made_.add(std::make_shared<Descriptor>(initial));
  }

  void initialize(Handle memory, std::size_t bytes, const Descriptor& initial) const {
    static_assert(sizeof(Marked) <= sizeof *memory);
    device::require(bytes >= sizeof *memory, "The memory is too small for the descriptor.");
    new (&device::pointee(memory)) Marked{mark_, initial};
  }

  void destroy(Handle handle) {
    if (handle != nullptr) made_.remove(handle);
  }

  Descriptor& operator[](Handle handle) const {
    std::uint64_t mark = 0;
    const bool is_programs =
        device::read_if_readable(reinterpret_cast<std::uintptr_t>(handle), &mark, sizeof mark);
    return is_programs && mark == mark_ ? reinterpret_cast<Marked*>(handle)->descriptor
                                        : made_[handle];
  }

 private:
  struct Marked {
    std::uint64_t mark;
    Descriptor descriptor;
  };

  device::Handles<Handle, Descriptor> made_;
  std::uint64_t mark_;
};

constexpr std::uint64_t first_mark = 0x6c74'6465'7363'0001;
Descriptors<cublasLtMatrixLayout_t, Layout> layouts("matrix layout", first_mark);
Descriptors<cublasLtMatmulDesc_t, MatmulDescriptor> matmuls("matmul descriptor", first_mark + 1);
Descriptors<cublasLtMatmulPreference_t, Preference> preferences("preference", first_mark + 2);

using Bytes = std::span<std::byte>;

Bytes bytes_of(auto& member) { return std::as_writable_bytes(std::span(&member, 1)); }

[[noreturn]] void fail_for_attribute(unsigned attribute) {
  fail_as_invalid(fmt::format("The descriptor has no attribute {}.", attribute));
}

#define ATTRIBUTE(name, member) \
  case CUBLASLT_##name:         \
    return bytes_of(descriptor.member)

Bytes attribute_of(Layout& descriptor, cublasLtMatrixLayoutAttribute_t attribute) {
  switch (attribute) {
    ATTRIBUTE(MATRIX_LAYOUT_TYPE, type);
    ATTRIBUTE(MATRIX_LAYOUT_ORDER, order);
    ATTRIBUTE(MATRIX_LAYOUT_ROWS, rows);
    ATTRIBUTE(MATRIX_LAYOUT_COLS, columns);
    ATTRIBUTE(MATRIX_LAYOUT_LD, ld);
    ATTRIBUTE(MATRIX_LAYOUT_BATCH_COUNT, count);
    ATTRIBUTE(MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, stride);
    ATTRIBUTE(MATRIX_LAYOUT_PLANE_OFFSET, plane_offset);
    ATTRIBUTE(MATRIX_LAYOUT_BATCH_MODE, batch_mode);
  }
  fail_for_attribute(attribute);
}

Bytes attribute_of(MatmulDescriptor& descriptor, cublasLtMatmulDescAttributes_t attribute) {
  switch (attribute) {
    ATTRIBUTE(MATMUL_DESC_COMPUTE_TYPE, compute);
    ATTRIBUTE(MATMUL_DESC_SCALE_TYPE, scale);
    ATTRIBUTE(MATMUL_DESC_POINTER_MODE, pointer_mode);
    ATTRIBUTE(MATMUL_DESC_TRANSA, transa);
    ATTRIBUTE(MATMUL_DESC_TRANSB, transb);
    ATTRIBUTE(MATMUL_DESC_TRANSC, transc);
    ATTRIBUTE(MATMUL_DESC_FILL_MODE, fill_mode);
    ATTRIBUTE(MATMUL_DESC_EPILOGUE, epilogue);
    ATTRIBUTE(MATMUL_DESC_BIAS_POINTER, bias);
    ATTRIBUTE(MATMUL_DESC_BIAS_BATCH_STRIDE, bias_stride);
    ATTRIBUTE(MATMUL_DESC_BIAS_DATA_TYPE, bias_type);
    ATTRIBUTE(MATMUL_DESC_EPILOGUE_AUX_POINTER, aux);
    ATTRIBUTE(MATMUL_DESC_EPILOGUE_AUX_LD, aux_ld);
    ATTRIBUTE(MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, aux_stride);
    ATTRIBUTE(MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, aux_type);
    ATTRIBUTE(MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE, alpha_stride);
    ATTRIBUTE(MATMUL_DESC_SM_COUNT_TARGET, multiprocessors);
    ATTRIBUTE(MATMUL_DESC_FAST_ACCUM, accumulates_fast);
    ATTRIBUTE(MATMUL_DESC_EMULATION_DESCRIPTOR, emulation);
    ATTRIBUTE(MATMUL_DESC_A_SCALE_POINTER, scale_pointers[0]);
    ATTRIBUTE(MATMUL_DESC_B_SCALE_POINTER, scale_pointers[1]);
    ATTRIBUTE(MATMUL_DESC_C_SCALE_POINTER, scale_pointers[2]);
    ATTRIBUTE(MATMUL_DESC_D_SCALE_POINTER, scale_pointers[3]);
    ATTRIBUTE(MATMUL_DESC_D_OUT_SCALE_POINTER, scale_pointers[4]);
    ATTRIBUTE(MATMUL_DESC_AMAX_D_POINTER, scale_pointers[5]);
    ATTRIBUTE(MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER, scale_pointers[6]);
    ATTRIBUTE(MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER, scale_pointers[7]);
    ATTRIBUTE(MATMUL_DESC_A_SCALE_MODE, scale_modes[0]);
    ATTRIBUTE(MATMUL_DESC_B_SCALE_MODE, scale_modes[1]);
    ATTRIBUTE(MATMUL_DESC_C_SCALE_MODE, scale_modes[2]);
    ATTRIBUTE(MATMUL_DESC_D_SCALE_MODE, scale_modes[3]);
    ATTRIBUTE(MATMUL_DESC_D_OUT_SCALE_MODE, scale_modes[4]);
    ATTRIBUTE(MATMUL_DESC_EPILOGUE_AUX_SCALE_MODE, scale_modes[5]);
  }
  fail_for_attribute(attribute);
}

Bytes attribute_of(Preference& descriptor, cublasLtMatmulPreferenceAttributes_t attribute) {
  switch (attribute) {
    ATTRIBUTE(MATMUL_PREF_SEARCH_MODE, search_mode);
    ATTRIBUTE(MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
    ATTRIBUTE(MATMUL_PREF_REDUCTION_SCHEME_MASK, reduction_schemes);
    ATTRIBUTE(MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, a_alignment);
    ATTRIBUTE(MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, b_alignment);
    ATTRIBUTE(MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, c_alignment);
    ATTRIBUTE(MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, d_alignment);
    ATTRIBUTE(MATMUL_PREF_MAX_WAVES_COUNT, max_waves);
    ATTRIBUTE(MATMUL_PREF_IMPL_MASK, implementations);
  }
  fail_for_attribute(attribute);
}

#undef ATTRIBUTE

void require_fitting_buffer(Bytes attribute, const void* buffer, std::size_t bytes) {
  if (bytes != attribute.size()) {
    fail_as_invalid(
        fmt::format("The attribute has {} bytes, and the call says {}.", attribute.size(), bytes),
        fmt::format("Use a variable of {} bits.", 8 * attribute.size()));
  }
  if (buffer == nullptr) device::fail_for_null_argument();
  if (!device::is_mapped(reinterpret_cast<std::uintptr_t>(buffer))) {
    fail_as_invalid("Nothing is at the address of the value.", "Pass the address of a variable.");
  }
}

void set_attribute(Bytes attribute, const void* from, std::size_t bytes) {
  require_fitting_buffer(attribute, from, bytes);
  if (is_device_memory(from)) {
    report_mistake(
        {sim::FindingKind::invalid_pointer,
         fmt::format("{} reads the attribute's value on the host, but that is device memory",
                     call_name()),
         {},
         "",
         "If the attribute is a pointer, pass the address of that pointer: &bias, not bias."},
        true);
  }
  std::memcpy(attribute.data(), from, bytes);
}

void get_attribute(Bytes attribute, void* to, std::size_t bytes, std::size_t* written) {
  if (bytes == 0) {
    device::pointee(written) = attribute.size();
    return;
  }
  require_fitting_buffer(attribute, to, bytes);
  std::memcpy(to, attribute.data(), bytes);
  device::store_if_wanted(written, bytes);
}

}  // namespace

Layout& descriptor_at(cublasLtMatrixLayout_t handle) { return layouts[handle]; }
MatmulDescriptor& descriptor_at(cublasLtMatmulDesc_t handle) { return matmuls[handle]; }
Preference& descriptor_at(cublasLtMatmulPreference_t handle) { return preferences[handle]; }

extern "C" {

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type,
                                          std::uint64_t rows, std::uint64_t columns,
                                          std::int64_t ld) {
  return api(__func__,
             [&] { layouts.create(layout, {type, CUBLASLT_ORDER_COL, rows, columns, ld}); });
}

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t layout, std::size_t bytes,
                                                 cudaDataType type, std::uint64_t rows,
                                                 std::uint64_t columns, std::int64_t ld) {
  return api(__func__, [&] {
    layouts.initialize(layout, bytes, {type, CUBLASLT_ORDER_COL, rows, columns, ld});
  });
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* matmul, cublasComputeType_t compute,
                                        cudaDataType scale) {
  return api(__func__, [&] { matmuls.create(matmul, {compute, scale}); });
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t matmul, std::size_t bytes,
                                               cublasComputeType_t compute, cudaDataType scale) {
  return api(__func__, [&] { matmuls.initialize(matmul, bytes, {compute, scale}); });
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return api(__func__, [&] { preferences.create(preference, {}); });
}

cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t preference,
                                                     std::size_t bytes) {
  return api(__func__, [&] { preferences.initialize(preference, bytes, {}); });
}

#define COMMON_FUNCTIONS(kind, Attribute, table)                                             \
  cublasStatus_t kind##Destroy(kind##_t handle) {                                            \
    return api(__func__, [&] { table.destroy(handle); });                                    \
  }                                                                                          \
  cublasStatus_t kind##SetAttribute(kind##_t handle, Attribute attribute, const void* from,  \
                                    std::size_t bytes) {                                     \
    return api(__func__,                                                                     \
               [&] { set_attribute(attribute_of(table[handle], attribute), from, bytes); }); \
  }                                                                                          \
  cublasStatus_t kind##GetAttribute(kind##_t handle, Attribute attribute, void* to,          \
                                    std::size_t bytes, std::size_t* written) {               \
    return api(__func__, [&] {                                                               \
      get_attribute(attribute_of(table[handle], attribute), to, bytes, written);             \
    });                                                                                      \
  }
COMMON_FUNCTIONS(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t, layouts)
COMMON_FUNCTIONS(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t, matmuls)
COMMON_FUNCTIONS(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t, preferences)

}  // extern "C"

}  // namespace course::cublas
