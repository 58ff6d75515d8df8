// Programs that have very many of one thing, to see that ten times as many take ten times as long.
//   many WHAT COUNT
// Each adds 1 to a total COUNT times, so its checksum is COUNT.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

__global__ void add_one(int* total) { atomicAdd(total, 1); }
__global__ void move_one(int* total, int* from) { atomicAdd(total, *from), *from = 0; }
__global__ void set_one(int* to) { *to = 1; }

void managed_buffers(int* total, int count) {
  std::vector<int*> buffers(count);
  for (int*& buffer : buffers) cudaMallocManaged(&buffer, sizeof(int)), *buffer = 1;
  for (int* buffer : buffers) move_one<<<1, 1>>>(total, buffer);
  for (int* buffer : buffers) cudaFree(buffer);
}

void pool_buffers(int* total, int count) {
  std::vector<int*> buffers(count);
  for (int*& buffer : buffers)
    cudaMallocAsync(&buffer, sizeof(int), nullptr), set_one<<<1, 1>>>(buffer);
  for (int* buffer : buffers) move_one<<<1, 1>>>(total, buffer), cudaFreeAsync(buffer, nullptr);
}

void device_buffers(int* total, int count) {
  std::vector<int*> buffers(count);
  for (int*& buffer : buffers) cudaMalloc(&buffer, sizeof(int)), set_one<<<1, 1>>>(buffer);
  for (int* buffer : buffers) move_one<<<1, 1>>>(total, buffer), cudaFree(buffer);
}

void run_graph(cudaGraph_t graph) {
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, nullptr);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

void long_graph(int* total, int count) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < count; ++i) add_one<<<1, 1, 0, cudaStreamPerThread>>>(total);
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  run_graph(graph);
}

void wide_graph(int* total, int count) {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  void* arguments[] = {&total};
  const cudaKernelNodeParams launch{reinterpret_cast<void*>(add_one), 1, 1, 0, arguments, nullptr};
  std::vector<cudaGraphNode_t> nodes(count);
  for (auto& node : nodes) cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch);
  cudaGraphNode_t join;
  cudaGraphAddEmptyNode(&join, graph, nodes.data(), nodes.size());
  run_graph(graph);
}

void streams(int* total, int count) {
  std::vector<cudaStream_t> all(count);
  for (auto& stream : all) cudaStreamCreate(&stream);
  for (auto stream : all) add_one<<<1, 1, 0, stream>>>(total);
  for (auto stream : all) cudaStreamSynchronize(stream), cudaStreamDestroy(stream);
}

/// Each stream waits for the one before it.
void events(int* total, int count) {
  std::vector<cudaEvent_t> all(count);
  for (int i = 0; i < count; ++i) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (i > 0) cudaStreamWaitEvent(stream, all[i - 1]);
    add_one<<<1, 1, 0, stream>>>(total);
    cudaEventCreate(&all[i]);
    cudaEventRecord(all[i], stream);
    cudaStreamDestroy(stream);
  }
  for (auto event : all) cudaEventSynchronize(event), cudaEventDestroy(event);
}

/// They alternate between two streams, with no wait.
void launches(int* total, int count) {
  cudaStream_t two[2];
  for (auto& stream : two) cudaStreamCreate(&stream);
  for (int i = 0; i < count; ++i) add_one<<<1, 1, 0, two[i % 2]>>>(total);
  for (auto stream : two) cudaStreamDestroy(stream);
}

/// One kernel, each of whose additions was inlined at the one before it.
void inlined(int* total, int count) {
  std::string ptx =
      ".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry chain(.param .u64 total) {\n"
      ".reg .b32 sum;\n.reg .b64 address;\n.loc 1 1 0\nmov.u32 sum, 0;\n";
  for (int line = 1; line <= count; ++line) {
    const std::string caller = line == 1 ? "1 1" : "2 " + std::to_string(line - 1);
    ptx += ".loc 2 " + std::to_string(line) + " 0, function_name name, inlined_at " + caller +
           " 0\nadd.s32 sum, sum, 1;\n";
  }
  ptx +=
      "ld.param.u64 address, [total];\nst.u32 [address], sum;\nret;\n}\n"
      ".file 1 \"chain.cu\"\n.file 2 \"/usr/include/chain.h\"\n"
      ".section .debug_str {\nname:\n.b8 102, 0\n}\n";
  cudaLibrary_t library;
  cudaKernel_t kernel;
  cudaLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0);
  cudaLibraryGetKernel(&kernel, library, "chain");
  void* arguments[] = {&total};
  cudaLaunchKernel(reinterpret_cast<const void*>(kernel), 1, 1, arguments, 0, nullptr);
}

int main(int argc, char** argv) {
  constexpr struct {
    const char* name;
    void (*run)(int*, int);
  } workloads[] = {
      {"managed", managed_buffers}, {"pooled", pool_buffers},   {"buffers", device_buffers},
      {"long-graph", long_graph},   {"wide-graph", wide_graph}, {"streams", streams},
      {"events", events},           {"launches", launches},     {"inlined", inlined}};
  const int count = argc == 3 ? std::atoi(argv[2]) : 0;
  for (const auto& [name, run] : workloads) {
    if (count < 1 || std::strcmp(name, argv[1]) != 0) continue;
    int *total, checksum = 0;
    cudaMalloc(&total, sizeof(int));
    set_one<<<1, 1>>>(total);  // loads the module
    cudaMemset(total, 0, sizeof(int));
    cudaDeviceSynchronize();
    const auto start = std::chrono::steady_clock::now();
    run(total, count);
    cudaDeviceSynchronize();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    cudaMemcpy(&checksum, total, sizeof checksum, cudaMemcpyDeviceToHost);
    cudaFree(total);
    std::printf("%s %d checksum %d seconds %.6f\n", name, count, checksum, time.count());
    return 0;
  }
  return 2;
}
