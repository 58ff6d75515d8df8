// Waits between streams, and between the branches of a graph.
#pragma once

#include "scenario.cuh"

#include <thread>

MISTAKE(consumer_runs_first, "missing-wait", "the kernel move reads memory that the kernel fill") {
  int* unwritten;
  cudaMalloc(&unwritten, bytes);
  Device out;
  Stream a, b;
  fill<<<1, n, 0, a>>>(unwritten, 1);      // here
  move<<<1, n, 0, b>>>(out.p, unwritten);  // here
  cudaStreamSynchronize(b);
  cudaFree(unwritten);
}

MISTAKE(copy_in_another_stream, "missing-wait", "reads memory that the copy writes") {
  Device in, out;
  Pinned host;
  Stream a, b;
  cudaMemcpyAsync(in.p, host.p, bytes, cudaMemcpyHostToDevice, a);  // here
  move<<<1, n, 0, b>>>(out.p, in.p);                                // here
}

MISTAKE(overwritten_while_read, "missing-wait",
        "the memset writes memory that the kernel move reads") {
  Device in, out;
  Stream a, b;
  move<<<1, n, 0, a>>>(out.p, in.p);   // here
  cudaMemsetAsync(in.p, 0, bytes, b);  // here
}

MISTAKE(memset_before_non_blocking_stream, "missing-wait", "non-blocking") {
  Device data;
  Stream a(cudaStreamNonBlocking);
  cudaMemset(data.p, 0, bytes);       // here
  increment<<<1, n, 0, a>>>(data.p);  // here
}

MISTAKE(wait_before_record, "missing-wait", "cudaStreamWaitEvent") {
  Device data;
  Stream a, b;
  Event done;
  fill<<<1, n, 0, a>>>(data.p, 1);  // here
  cudaStreamWaitEvent(b, done);
  cudaEventRecord(done, a);
  increment<<<1, n, 0, b>>>(data.p);  // here
}

MISTAKE(record_before_the_work, "missing-wait", "does not wait") {
  Device data;
  Stream a, b;
  Event done;
  cudaEventRecord(done, a);
  fill<<<1, n, 0, a>>>(data.p, 1);  // here
  cudaStreamWaitEvent(b, done);
  increment<<<1, n, 0, b>>>(data.p);  // here
}

MISTAKE(host_waits_too_late, "missing-wait", "does not wait") {
  Device data;
  Stream a, b;
  fill<<<1, n, 0, a>>>(data.p, 1);    // here
  increment<<<1, n, 0, b>>>(data.p);  // here
  cudaStreamSynchronize(a);
  cudaStreamSynchronize(b);
}

MISTAKE(pool_memory_in_another_stream, "missing-wait", "cudaMallocAsync allocates") {
  int* data;
  Stream a, b;
  cudaMallocAsync(&data, bytes, a);  // here
  fill<<<1, n, 0, b>>>(data, 1);     // here
  cudaDeviceSynchronize();
  cudaFreeAsync(data, a);
}

MISTAKE(freed_in_another_stream_while_in_use, "missing-wait", "cudaFreeAsync frees") {
  int* data;
  Stream a, b;
  cudaMallocAsync(&data, bytes, a);
  cudaStreamSynchronize(a);
  fill<<<1, n, 0, b>>>(data, 1);  // here
  cudaFreeAsync(data, a);         // here
  cudaStreamSynchronize(a);
}

MISTAKE(used_in_another_stream_after_its_free, "use-after-free", "has been freed") {
  int* data;
  Stream a, b;
  cudaMallocAsync(&data, bytes, a);
  cudaStreamSynchronize(a);
  cudaFreeAsync(data, a);  // here
  fill<<<1, n, 0, b>>>(data, 1);
  cudaStreamSynchronize(b);
}

__global__ void add_pairs(int* out, const int* a, const int* b) {
  out[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
}

MISTAKE(one_missing_wait_between_many_calls, "missing-wait", "add_pairs") {
  Device x, y, out;
  Pinned host, result;
  Stream copies, work;
  cudaMemcpyAsync(x.p, host.p, bytes, cudaMemcpyHostToDevice, copies);  // here
  cudaMemcpyAsync(y.p, host.p, bytes, cudaMemcpyHostToDevice, copies);
  add_pairs<<<1, n, 0, work>>>(out.p, x.p, y.p);  // here
  cudaMemcpyAsync(result.p, out.p, bytes, cudaMemcpyDeviceToHost, copies);
}

__constant__ int gain;
__global__ void amplify(int* data) { data[threadIdx.x] *= gain; }

MISTAKE(constant_changed_under_another_stream, "missing-wait", "variable gain") {
  Device data;
  Stream a, b;
  const int value = 2;
  amplify<<<1, n, 0, a>>>(data.p);                                                    // here
  cudaMemcpyToSymbolAsync(gain, &value, sizeof value, 0, cudaMemcpyHostToDevice, b);  // here
}

MISTAKE(graph_without_an_edge, "missing-wait", "dependency") {
  Device data;
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  cudaGraphCreate(&graph, 0);
  cudaMemsetParams clear{data.p, 0, 0, 4, n, 1};
  cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &clear);  // here
  void* arguments[] = {&data.p};
  cudaKernelNodeParams launch{reinterpret_cast<void*>(increment), 1, n, 0, arguments, nullptr};
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch);  // here
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, nullptr);
}

MISTAKE(kernel_spins_for_another_stream, "sync", "The kernel fill at stream_waits.cuh") {
  Device flag;
  Stream a, b;
  spin_until_set<<<1, 1, 0, a>>>(flag.p);
  fill<<<1, 1, 0, b>>>(flag.p, 1);
}

__global__ void fill_every_other(int* out, int start) { out[2 * threadIdx.x + start] = start; }
__global__ void count_atomically(int* total) { atomicAdd(total, 1); }

LEGAL(streams_share_a_buffer_but_no_byte) {
  Device data;
  Stream a, b;
  fill_every_other<<<1, n / 2, 0, a>>>(data.p, 0);
  fill_every_other<<<1, n / 2, 0, b>>>(data.p, 1);
  cudaDeviceSynchronize();
  cudaMemset2DAsync(data.p, 8, 0, 4, n / 2, a);
  cudaMemset2DAsync(data.p + 1, 8, 0, 4, n / 2, b);
}

LEGAL(streams_read_together_and_add_atomically) {
  Device in, out_a, out_b, total;
  Stream a, b;
  move<<<1, n, 0, a>>>(out_a.p, in.p);
  move<<<1, n, 0, b>>>(out_b.p, in.p);
  count_atomically<<<1, n, 0, a>>>(total.p);
  count_atomically<<<1, n, 0, b>>>(total.p);
  EXPECT(total.first() == 2 * n);
}

LEGAL(default_stream_orders_blocking_streams) {
  Device data, other;
  Stream b;
  {
    Stream destroyed;
    fill<<<1, n, 0, destroyed>>>(data.p, 1);
  }
  increment<<<1, n>>>(other.p);
  increment<<<1, n, 0, b>>>(data.p);
  EXPECT(data.first() == 2);
}

LEGAL(host_waits_between_streams) {
  Device data;
  Stream a(cudaStreamNonBlocking), b(cudaStreamNonBlocking);
  fill<<<1, n, 0, a>>>(data.p, 1);
  while (cudaStreamQuery(a) == cudaErrorNotReady) continue;
  increment<<<1, n, 0, b>>>(data.p);
  cudaStreamSynchronize(b);
  EXPECT(data.first() == 2);
}

LEGAL(one_event_passes_work_back_and_forth_past_a_full_queue) {
  Device data;
  Stream streams[2];
  Event turn;
  for (int i = 0; i < 1000; ++i) {
    cudaStreamWaitEvent(streams[i % 2], turn);
    increment<<<1, 1, 0, streams[i % 2]>>>(data.p);
    cudaEventRecord(turn, streams[i % 2]);
  }
  EXPECT(data.first() == 1000);
}

LEGAL(captured_allocation_is_used_by_each_launch) {
  Device out;
  Stream a;
  int* scratch;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&scratch, bytes, a);
  move<<<1, n, 0, a>>>(scratch, out.p);
  move<<<1, n, 0, a>>>(out.p, scratch);
  cudaFreeAsync(scratch, a);
  cudaStreamEndCapture(a, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(executable, a);
  EXPECT(out.first() == 6);
}

LEGAL(host_threads_each_have_a_stream) {
  const auto work = [] {
    Device data;
    Pinned host;
    for (int i = 0; i < 50; ++i) {
      host.p[0] = i;
      cudaMemcpyAsync(data.p, host.p, bytes, cudaMemcpyHostToDevice, cudaStreamPerThread);
      increment<<<1, n, 0, cudaStreamPerThread>>>(data.p);
      cudaMemcpyAsync(host.p, data.p, bytes, cudaMemcpyDeviceToHost, cudaStreamPerThread);
      cudaStreamSynchronize(cudaStreamPerThread);
      EXPECT(host.p[0] == i + 1);
    }
  };
  std::thread threads[] = {std::thread(work), std::thread(work), std::thread(work)};
  for (std::thread& thread : threads) thread.join();
}
