// Handles and their modes, copies, streams and capture.
#pragma once

#include "show.hpp"

GROUP(handles) {
  for (const int status : {0, 1, 2, 3, 7, 8, 11, 13, 14, 15, 16}) {
    const auto known = static_cast<cublasStatus_t>(status);
    std::printf("%d: %s, %s; %s, %s\n", status, cublasGetStatusName(known),
                cublasGetStatusString(known), cublasLtGetStatusName(known),
                cublasLtGetStatusString(known));
  }
  int number = -1;
  SHOW(cublasGetVersion_v2(handle, &number), number / 10000);
  SHOW(cublasGetVersion_v2(nullptr, &number));
  SHOW(cublasGetVersion_v2(handle, nullptr));
  SHOW(cublasGetProperty(MAJOR_VERSION, &number), number);
  SHOW(cublasGetProperty(libraryPropertyType(3), &number));
  SHOW(cublasDestroy_v2(nullptr));

  cublasPointerMode_t pointers{};
  SHOW(cublasGetPointerMode_v2(handle, &pointers), pointers);
  SHOW(cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE));
  SHOW(cublasSetPointerMode_v2(handle, cublasPointerMode_t(2)));
  SHOW(cublasGetPointerMode_v2(handle, &pointers), pointers);
  SHOW(cublasSetPointerMode_v2(nullptr, CUBLAS_POINTER_MODE_HOST));
  SHOW(cublasGetPointerMode_v2(handle, nullptr));

  cublasMath_t math{};
  SHOW(cublasGetMathMode(handle, &math), math);
  for (const int mode : {1, 2, 3, 4, 5, 7, 8, 12, 16, 17, 18, 19, 32}) {
    const cublasStatus_t status = cublasSetMathMode(handle, cublasMath_t(mode));
    cublasGetMathMode(handle, &math);
    show("math mode " + std::to_string(mode), status, math);
  }
  cublasAtomicsMode_t atomics{};
  SHOW(cublasGetAtomicsMode(handle, &atomics), atomics);
  SHOW(cublasSetAtomicsMode(handle, CUBLAS_ATOMICS_ALLOWED));
  SHOW(cublasSetAtomicsMode(handle, cublasAtomicsMode_t(2)));
  SHOW(cublasGetAtomicsMode(handle, &atomics), atomics);
  SHOW(cublasGetSmCountTarget(handle, &number), number);
  SHOW(cublasSetSmCountTarget(handle, -1));
  SHOW(cublasSetSmCountTarget(handle, 100000));
  SHOW(cublasSetSmCountTarget(handle, 4));
  SHOW(cublasGetSmCountTarget(handle, &number), number);

  cudaStream_t stream = nullptr, current = nullptr;
  cudaStreamCreate(&stream);
  SHOW(cublasGetStream_v2(handle, &current), current == nullptr);
  SHOW(cublasSetStream_v2(handle, stream));
  SHOW(cublasGetStream_v2(handle, &current), current == stream);
  SHOW(cublasSetStream_v2(nullptr, stream));
  SHOW(cublasGetStream_v2(handle, nullptr));

  const Array workspace(f32, 1024, 0);
  SHOW(cublasSetWorkspace_v2(handle, workspace, 4096));
  SHOW(cublasSetWorkspace_v2(handle, workspace.at(4), 1024));
  SHOW(cublasSetWorkspace_v2(handle, workspace.at(4), 0));
  SHOW(cublasSetWorkspace_v2(handle, nullptr, 1024));
  SHOW(cublasSetWorkspace_v2(handle, nullptr, 0));
}

GROUP(copies) {
  const Array x(f32, 12, 1), y(f32, 12, 2);
  const float in[12] = {10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21};
  float out[12] = {};
  const auto arrived = [&] { return std::vector<double>(out, out + 12); };
  SHOW(cublasSetVector(4, 4, in, 1, x, 1), x);
  SHOW(cublasSetVector(4, 4, in, 2, x, 3), x);
  SHOW(cublasGetVector(4, 4, x, 3, out, 2), arrived());
  SHOW(cublasSetMatrix(2, 3, 4, in, 3, y, 4), y);
  SHOW(cublasGetMatrix(3, 2, 4, y, 4, out, 5), arrived());
  SHOW(cublasSetVectorAsync(3, 8, in, 2, x, 1, nullptr), x);
  SHOW(cublasGetVectorAsync(12, 4, x, 1, out, 1, nullptr), cudaDeviceSynchronize());
  show("the vector", arrived());
  SHOW(cublasSetMatrixAsync(3, 2, 4, in, 6, y, 3, nullptr), y);
  SHOW(cublasGetMatrixAsync(4, 3, 4, y, 4, out, 4, nullptr), cudaDeviceSynchronize());
  show("the matrix", arrived());

  SHOW(cublasSetVector(0, 4, nullptr, 1, nullptr, 1));
  SHOW(cublasSetVector(0, 0, in, 0, x, 0));
  SHOW(cublasSetVector(-1, 4, in, 1, x, 1));
  SHOW(cublasSetVector(4, 0, in, 1, x, 1));
  SHOW(cublasSetVector(4, 4, in, 0, x, 1));
  SHOW(cublasSetVector(4, 4, in, 1, x, -1));
  SHOW(cublasGetVector(4, 4, x, 0, out, 1));
  SHOW(cublasSetMatrix(0, 3, 4, in, 1, x, 1));
  SHOW(cublasSetMatrix(0, 3, 4, in, 0, x, 0));
  SHOW(cublasSetMatrix(-1, 3, 4, in, 3, x, 3));
  SHOW(cublasSetMatrix(3, -1, 4, in, 3, x, 3));
  SHOW(cublasSetMatrix(3, 3, 0, in, 3, x, 3));
  SHOW(cublasSetMatrix(3, 3, 4, in, 0, x, 3));
  SHOW(cublasSetMatrix(3, 3, 4, in, 2, x, 3));
  SHOW(cublasSetMatrix(3, 1, 4, in, 1, x, 1));
  SHOW(cublasGetMatrix(3, 3, 4, x, 2, out, 3));
  SHOW(cublasSetVector(4, 4, in, 1, nullptr, 1));
  SHOW(cublasGetVector(4, 4, x, 1, nullptr, 1));
  SHOW(cublasSetVector(4, 4, x, 1, out, 1));
  SHOW(cublasGetVector(4, 4, in, 1, x, 1));
  SHOW(cublasSetVector(4, 4, in, 1, out, 1));
  SHOW(cublasSetVector(4, 4, y, 1, x, 1), x);
  SHOW(cublasSetVector(12, 4, in, 1, x.at(1), 1));
  SHOW(cublasGetMatrix(3, 4, 4, x, 4, out, 3));
  SHOW(cudaGetLastError());
}

GROUP(capture) {
  const Array a(f32, 12, 1), b(f32, 12, 2), c(f32, 9, 3), sum(f32, 1, 4);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  cublasSetStream_v2(handle, stream);
  float alpha = 2;
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  SHOW(cublasSgemm_v2(handle, N, N, 3, 3, 4, &alpha, a, 3, b, 4, &one, c, 3));
  SHOW(cublasSaxpy_v2(handle, -1, &alpha, a, 1, b, 1));
  SHOW(cublasSgemm_v2(handle, N, N, 3, 3, 4, &alpha, a, 1, b, 4, &one, c, 3));
  cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE);
  SHOW(cublasSasum_v2(handle, 9, c, 1, sum));
  SHOW(cudaStreamEndCapture(stream, &graph), c, sum);
  alpha = 100;
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, graph, 0);
  SHOW(cudaGraphLaunch(executable, stream), c, sum);
  SHOW(cudaGraphLaunch(executable, stream), c, sum);

  cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_HOST);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  SHOW(cublasSasum_v2(handle, 9, c, 1, &alpha));
  SHOW(cudaStreamEndCapture(stream, &graph));

  cublasSetStream_v2(handle, nullptr);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  SHOW(cublasSscal_v2(handle, 9, &two, c, 1));
  SHOW(cudaStreamEndCapture(stream, &graph));

  cublasHandle_t second = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  SHOW(cublasCreate_v2(&second));
  SHOW(cudaStreamEndCapture(stream, &graph));
}

GROUP(after_a_fault) {
  const Array a(f32, 16, 1), b(f32, 16, 2);
  float host[16] = {};
  SHOW(cublasSgemm_v2(handle, N, N, 4, 4, 4, &one, a, 4, b, 4, &zero, reinterpret_cast<float*>(64),
                      4));
  SHOW(cudaDeviceSynchronize());
  SHOW(cublasSscal_v2(handle, 16, &two, a, 1));
  SHOW(cublasSgemm_v2(handle, N, N, 4, 4, 4, &one, a, 4, a, 4, &zero, b, 4));
  SHOW(cublasSdot_v2(handle, 16, a, 1, b, 1, host));
  SHOW(cublasGetVector(16, 4, a, 1, host, 1));
  SHOW(cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_HOST));
  cublasHandle_t second = nullptr;
  SHOW(cublasCreate_v2(&second));
  SHOW(cublasDestroy_v2(handle));
}
