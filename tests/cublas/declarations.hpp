// The functions that the tests call. NVIDIA's headers declare them, if they are installed.
#pragma once

#if __has_include(<cublasLt.h>)
#include <cublasLt.h>
#else
#include "cublas/abi.hpp"

namespace signature {

using Status = cublasStatus_t;
using Handle = cublasHandle_t;
using Op = cublasOperation_t;
using Type = cudaDataType;
using Stride = long long;
using Layout = cublasLtMatrixLayout_t;

template <class... Arguments>
using Function = Status(Handle, Arguments...);
template <class T>
using Axpy = Function<int, const T*, const T*, int, T*, int>;
template <class T, class Alpha = T>
using Scal = Function<int, const Alpha*, T*, int>;
template <class T>
using Copy = Function<int, const T*, int, T*, int>;
template <class T>
using Swap = Function<int, T*, int, T*, int>;
template <class T>
using Rot = Function<int, T*, int, T*, int, const T*, const T*>;
template <class T>
using Dot = Function<int, const T*, int, const T*, int, T*>;
template <class T, class Result, class Int = int>
using Measure = Function<Int, const T*, Int, Result*>;
template <class T>
using Gemv = Function<Op, int, int, const T*, const T*, int, const T*, int, const T*, T*, int>;
template <class T>
using Ger = Function<int, int, const T*, const T*, int, const T*, int, T*, int>;
template <class T>
using Geam = Function<Op, Op, int, int, const T*, const T*, int, const T*, const T*, int, T*, int>;
template <class T, class Int = int>
using Gemm =
    Function<Op, Op, Int, Int, Int, const T*, const T*, Int, const T*, Int, const T*, T*, Int>;
template <class... Arguments>
using Product = Function<Op, Op, int, int, int, Arguments...>;
template <class T>
using Batched =
    Product<const T*, const T* const*, int, const T* const*, int, const T*, T* const*, int, int>;
template <class T>
using Strided =
    Product<const T*, const T*, int, Stride, const T*, int, Stride, const T*, T*, int, Stride, int>;

#define DECLARE_TYPE(letter, T)           \
  Axpy<T> cublas##letter##axpy_v2;        \
  Scal<T> cublas##letter##scal_v2;        \
  Copy<T> cublas##letter##copy_v2;        \
  Swap<T> cublas##letter##swap_v2;        \
  Gemv<T> cublas##letter##gemv_v2;        \
  Geam<T> cublas##letter##geam;           \
  Gemm<T> cublas##letter##gemm_v2;        \
  Batched<T> cublas##letter##gemmBatched; \
  Strided<T> cublas##letter##gemmStridedBatched

#define DECLARE_DESCRIPTOR(kind, Attribute)                                 \
  Status kind##Destroy(kind##_t);                                           \
  Status kind##SetAttribute(kind##_t, Attribute, const void*, std::size_t); \
  Status kind##GetAttribute(kind##_t, Attribute, void*, std::size_t, std::size_t*)

inline namespace functions {
extern "C" {

const char *cublasGetStatusName(Status), *cublasGetStatusString(Status);
const char *cublasLtGetStatusName(Status), *cublasLtGetStatusString(Status);
Status cublasCreate_v2(Handle*), cublasGetProperty(libraryPropertyType, int*);
Function<> cublasDestroy_v2;
Function<int*> cublasGetVersion_v2, cublasGetSmCountTarget;
Function<int> cublasSetSmCountTarget;
Function<cudaStream_t> cublasSetStream_v2;
Function<cudaStream_t*> cublasGetStream_v2;
Function<cublasPointerMode_t> cublasSetPointerMode_v2;
Function<cublasPointerMode_t*> cublasGetPointerMode_v2;
Function<cublasMath_t> cublasSetMathMode;
Function<cublasMath_t*> cublasGetMathMode;
Function<cublasAtomicsMode_t> cublasSetAtomicsMode;
Function<cublasAtomicsMode_t*> cublasGetAtomicsMode;
Function<void*, std::size_t> cublasSetWorkspace_v2;

using VectorCopy = Status(int, int, const void*, int, void*, int);
using MatrixCopy = Status(int, int, int, const void*, int, void*, int);
using QueuedVectorCopy = Status(int, int, const void*, int, void*, int, cudaStream_t);
using QueuedMatrixCopy = Status(int, int, int, const void*, int, void*, int, cudaStream_t);
VectorCopy cublasSetVector, cublasGetVector;
MatrixCopy cublasSetMatrix, cublasGetMatrix;
QueuedVectorCopy cublasSetVectorAsync, cublasGetVectorAsync;
QueuedMatrixCopy cublasSetMatrixAsync, cublasGetMatrixAsync;

DECLARE_TYPE(S, float);
DECLARE_TYPE(D, double);
DECLARE_TYPE(C, cuComplex);
DECLARE_TYPE(Z, cuDoubleComplex);
Scal<cuComplex, float> cublasCsscal_v2;
Rot<float> cublasSrot_v2;
Rot<double> cublasDrot_v2;
Dot<float> cublasSdot_v2;
Dot<double> cublasDdot_v2;
Dot<cuComplex> cublasCdotu_v2;
Dot<cuDoubleComplex> cublasZdotc_v2;
Measure<float, float> cublasSnrm2_v2, cublasSasum_v2;
Measure<double, double> cublasDnrm2_v2, cublasDasum_v2;
Measure<cuComplex, float> cublasScnrm2_v2, cublasScasum_v2;
Measure<cuDoubleComplex, double> cublasDznrm2_v2, cublasDzasum_v2;
Measure<float, int> cublasIsamax_v2, cublasIsamin_v2;
Measure<double, int> cublasIdamax_v2, cublasIdamin_v2;
Measure<cuComplex, int> cublasIcamax_v2, cublasIcamin_v2;
Measure<cuDoubleComplex, int> cublasIzamax_v2, cublasIzamin_v2;
Measure<float, std::int64_t, std::int64_t> cublasIsamax_v2_64;
Ger<float> cublasSger_v2;
Ger<double> cublasDger_v2;
Ger<cuComplex> cublasCgeru_v2;
Ger<cuDoubleComplex> cublasZgerc_v2;
Gemm<float, std::int64_t> cublasSgemm_v2_64;
Gemm<__half> cublasHgemm;
Batched<__half> cublasHgemmBatched;
Strided<__half> cublasHgemmStridedBatched;
Product<const float*, const void*, Type, int, const void*, Type, int, const float*, void*, Type,
        int>
    cublasSgemmEx;
Product<const void*, const void*, Type, int, const void*, Type, int, const void*, void*, Type, int,
        cublasComputeType_t, cublasGemmAlgo_t>
    cublasGemmEx;
Product<const void*, const void* const*, Type, int, const void* const*, Type, int, const void*,
        void* const*, Type, int, int, cublasComputeType_t, cublasGemmAlgo_t>
    cublasGemmBatchedEx;
Product<const void*, const void*, Type, int, Stride, const void*, Type, int, Stride, const void*,
        void*, Type, int, Stride, int, cublasComputeType_t, cublasGemmAlgo_t>
    cublasGemmStridedBatchedEx;
Function<float*, float*, float*, float*> cublasSrotg_v2;

Status cublasLtCreate(cublasLtHandle_t*);
Status cublasLtMatrixLayoutCreate(Layout*, Type, std::uint64_t, std::uint64_t, std::int64_t);
Status cublasLtMatrixLayoutInit_internal(Layout, std::size_t, Type, std::uint64_t, std::uint64_t,
                                         std::int64_t);
Status cublasLtMatmulDescCreate(cublasLtMatmulDesc_t*, cublasComputeType_t, Type);
Status cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t*);
DECLARE_DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t);
DECLARE_DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t);
DECLARE_DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t);
Status cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t, Layout, Layout,
                                      Layout, Layout, cublasLtMatmulPreference_t, int,
                                      cublasLtMatmulHeuristicResult_t*, int*);
Status cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t, const void*, const void*, Layout,
                      const void*, Layout, const void*, const void*, Layout, void*, Layout,
                      const cublasLtMatmulAlgo_t*, void*, std::size_t, cudaStream_t);

}  // extern "C"
}  // namespace functions
}  // namespace signature

using namespace signature::functions;
#endif
