// Passes a value from one stream to another, and then replays a graph.
// With any argument, it leaves out the wait between the streams.
#include <cstdio>

#include "course/cuda_check.hpp"

__global__ void add(int* total, int amount) { *total += amount; }

int main(int argc, char**) {
  const bool forget_the_wait = argc > 1;

  int* total = nullptr;
  CUDA_CHECK(cudaMallocHost(&total, sizeof(int)));
  *total = 100;
  int* device_total = nullptr;
  CUDA_CHECK(cudaMalloc(&device_total, sizeof(int)));

  cudaStream_t upload = nullptr;
  cudaStream_t work = nullptr;
  CUDA_CHECK(cudaStreamCreate(&upload));
  CUDA_CHECK(cudaStreamCreate(&work));
  cudaEvent_t arrived = nullptr;
  CUDA_CHECK(cudaEventCreate(&arrived));

  CUDA_CHECK(cudaMemcpyAsync(device_total, total, sizeof(int), cudaMemcpyHostToDevice, upload));
  CUDA_CHECK(cudaEventRecord(arrived, upload));
  if (!forget_the_wait) CUDA_CHECK(cudaStreamWaitEvent(work, arrived));

  add<<<1, 1, 0, work>>>(device_total, 5);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpyAsync(total, device_total, sizeof(int), cudaMemcpyDeviceToHost, work));
  CUDA_CHECK(cudaStreamSynchronize(work));
  printf("after the streams: %d\n", *total);

  cudaGraph_t graph = nullptr;
  CUDA_CHECK(cudaStreamBeginCapture(work, cudaStreamCaptureModeGlobal));
  add<<<1, 1, 0, work>>>(device_total, 1);   // Recorded, and not run
  add<<<1, 1, 0, work>>>(device_total, 10);  // Recorded, and not run
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaStreamEndCapture(work, &graph));

  cudaGraphExec_t executable = nullptr;
  CUDA_CHECK(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < 3; ++i) CUDA_CHECK(cudaGraphLaunch(executable, work));

  CUDA_CHECK(cudaMemcpyAsync(total, device_total, sizeof(int), cudaMemcpyDeviceToHost, work));
  CUDA_CHECK(cudaStreamSynchronize(work));
  printf("after the graph: %d\n", *total);

  CUDA_CHECK(cudaGraphExecDestroy(executable));
  CUDA_CHECK(cudaGraphDestroy(graph));
  CUDA_CHECK(cudaEventDestroy(arrived));
  CUDA_CHECK(cudaStreamDestroy(upload));
  CUDA_CHECK(cudaStreamDestroy(work));
  CUDA_CHECK(cudaFree(device_total));
  CUDA_CHECK(cudaFreeHost(total));
}
