// Copies that run off the host's variables, and graphs that keep the addresses of dead ones.
#pragma once

#include "scenario.cuh"

#include <memory>
#include <thread>
#include <vector>

MISTAKE(copy_has_the_size_of_a_pointer, "out-of-bounds", "the local variable host has 4") {
  Device data;
  int host = 0;
  cudaMemcpy(&host, data.p, sizeof data.p, cudaMemcpyDeviceToHost);  // here
}

__noinline__ inline void download(void* host, const Device& data, size_t size) {
  cudaMemcpy(host, data.p, size, cudaMemcpyDeviceToHost);
}

MISTAKE(helper_runs_off_its_callers_array, "out-of-bounds", "rows has 40") {
  Device data;
  int before[n] = {}, rows[4][5], after[n] = {};
  download(before, data, bytes);
  download(after, data, bytes);
  download(rows[2], data, 11 * sizeof(int));
}

struct Summary {
  int id, bins[4];
  int count;
  double mean;
  int last, pad;
};

MISTAKE(copy_runs_off_the_last_member, "out-of-bounds", "summary has 4") {
  Device data;
  Summary summary;
  cudaMemcpy(&summary.pad, data.p, sizeof data.p, cudaMemcpyDeviceToHost);  // here
}

MISTAKE(copy_ends_in_the_middle_of_the_next_member, "out-of-bounds", "the member count has 4") {
  Device data;
  static Summary summaries[2];
  cudaMemcpy(&summaries[1].count, data.p, sizeof data.p, cudaMemcpyDeviceToHost);  // here
}

NOTE(copy_covers_the_next_member_too, "api-misuse", "the member bins has 16") {
  Device data;
  Summary summary;
  cudaMemcpy(summary.bins, data.p, 5 * sizeof(int), cudaMemcpyDeviceToHost);  // here
}

QUIET(copies_cover_structs_and_their_parts) {
  Device data;
  Summary summaries[3];
  download(summaries, data, sizeof summaries);
  download(&summaries[1].id, data, 2 * sizeof(Summary));
  download(&summaries[1].id, data, 5 * sizeof(int));
  download(&summaries[1].bins[1], data, 3 * sizeof(int));
  download(&summaries[1].mean, data, sizeof(double) + 2 * sizeof(int));
  cudaMemcpy2D(&summaries[0].count, sizeof(Summary), data.p, 4, 4, 3, cudaMemcpyDeviceToHost);
}

QUIET(variables_of_two_scopes_share_a_place) {
  Device data;
  {
    int small[16];
    download(small, data, sizeof small);
  }
  {
    int large[n];
    download(large, data, sizeof large);
  }
}

MISTAKE(copy_from_inside_a_block_runs_one_element_over, "out-of-bounds", "has 400") {
  // needs glibc's malloc
  Device data;
  std::vector<int> host(100'000);
  cudaMemcpy(data.p, &host[99'900], 404, cudaMemcpyHostToDevice);  // here
}

MISTAKE(copy_overruns_a_block_of_another_thread, "out-of-bounds", "has 4") {
  // needs glibc's malloc
  Device data;
  std::unique_ptr<int> host;
  std::jthread([&] { host = std::make_unique<int>(); });
  cudaMemcpy(host.get(), data.p, sizeof host, cudaMemcpyDeviceToHost);  // here
}

QUIET(copies_fill_blocks_of_every_size_exactly) {
  Device data(4 << 20);
  void* grown = nullptr;
  for (size_t size = 1; size <= 4 << 20; size = size * 3 / 2 + 1) {
    grown = std::realloc(grown, size);
    void* const zeros = std::calloc(size, 1);
    char* const aligned = new (std::align_val_t{256}) char[size];
    for (void* block : {grown, zeros, static_cast<void*>(aligned)}) {
      download(block, data, size);
      download(static_cast<char*>(block) + size / 2, data, size - size / 2);
    }
    std::free(zeros);
    operator delete[](aligned, std::align_val_t{256});
  }
  std::free(grown);
}

/// Captures from its construction until end().
struct Capture {
  Capture() { cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal); }
  cudaGraphExec_t end() {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    return executable;
  }
  Stream stream;
};

MISTAKE(graph_copies_from_a_dead_vector, "use-after-free", "which was freed") {
  // needs glibc's malloc
  Device data;
  Capture capture;
  {
    const std::vector<int> shape = {6, 7};
    cudaMemcpyAsync(data.p, shape.data(), 8, cudaMemcpyHostToDevice, capture.stream);  // here
  }
  const std::vector<int> in_its_place = {1, 2};
  sink = in_its_place[sink];
  cudaGraphLaunch(capture.end(), capture.stream);  // here
}

__noinline__ inline void capture_upload(int* data, cudaStream_t stream) {
  const int value = sink;
  cudaMemcpyAsync(data, &value, sizeof value, cudaMemcpyHostToDevice, stream);
}

MISTAKE(graph_copies_from_a_dead_frame, "use-after-free", "value, whose function has returned") {
  Device data;
  Capture capture;
  capture_upload(data.p, capture.stream);
  cudaGraphLaunch(capture.end(), capture.stream);  // here
}

MISTAKE(graph_copies_to_a_variable_out_of_scope, "use-after-free", "whose scope has ended") {
  Device data;
  Capture capture;
  {
    int total;
    cudaMemcpyAsync(&total, data.p, sizeof total, cudaMemcpyDeviceToHost, capture.stream);  // here
  }
  cudaGraphLaunch(capture.end(), capture.stream);  // here
  sink = 0;
}

inline void count_call(void* calls) { ++*static_cast<int*>(calls); }

MISTAKE(host_node_keeps_deleted_data, "use-after-free", "The host function") {
  // needs glibc's malloc
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  cudaGraphCreate(&graph, 0);
  int* const calls = new int(0);
  const cudaHostNodeParams call{count_call, calls};
  cudaGraphAddHostNode(&node, graph, nullptr, 0, &call);  // here
  cudaGraphInstantiate(&executable, graph);
  delete calls;                          // here
  cudaGraphLaunch(executable, nullptr);  // here
  cudaDeviceSynchronize();
}

MISTAKE(host_nodes_data_dies_before_the_graph_has_run, "use-after-free", "Wait for the graph") {
  // needs glibc's malloc
  Capture capture;
  {
    const auto calls = std::make_unique<int>();
    cudaLaunchHostFunc(capture.stream, count_call, calls.get());  // here
    cudaGraphLaunch(capture.end(), capture.stream);               // here
  }
  cudaDeviceSynchronize();
}

QUIET(launch_of_a_graph_waits_for_its_pageable_copies) {
  Device data;
  Capture capture;
  {
    std::vector<int> in(n, 1), out(n);
    cudaMemcpyAsync(data.p, in.data(), bytes, cudaMemcpyHostToDevice, capture.stream);
    cudaMemcpyAsync(out.data(), data.p, bytes, cudaMemcpyDeviceToHost, capture.stream);
    const cudaGraphExec_t executable = capture.end();
    in[0] = 2;
    cudaGraphLaunch(executable, capture.stream);
    EXPECT(out[0] == 2);
  }
  cudaDeviceSynchronize();
}

__noinline__ inline void launch_and_wait(cudaGraphExec_t executable) {
  cudaGraphLaunch(executable, nullptr);
  cudaDeviceSynchronize();
}

QUIET(graph_uses_host_memory_that_lives) {
  Device data;
  for (int round = 0; round < 2; ++round) {
    Capture capture;
    std::vector<int> in(n);
    int out = 0, calls = 0;
    cudaMemcpyAsync(data.p, in.data(), bytes, cudaMemcpyHostToDevice, capture.stream);
    cudaMemcpyAsync(&out, data.p, sizeof out, cudaMemcpyDeviceToHost, capture.stream);
    cudaLaunchHostFunc(capture.stream, count_call, &calls);
    const cudaGraphExec_t executable = capture.end();
    const std::vector<int> moved = (in[0] = 5, std::move(in));
    launch_and_wait(executable);
    std::jthread(launch_and_wait, executable);
    EXPECT(out == 5 && calls == 2);
  }
}

QUIET(node_gets_a_new_address_before_the_launch) {
  Device data;
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  constexpr auto upload = cudaMemcpyHostToDevice;
  cudaGraphCreate(&graph, 0);
  auto host = std::make_unique<int>(1);
  cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, data.p, host.get(), sizeof(int), upload);
  cudaGraphInstantiate(&executable, graph);
  for (int value = 2; value < 5; ++value) {
    host = std::make_unique<int>(value);
    cudaGraphExecMemcpyNodeSetParams1D(executable, node, data.p, host.get(), sizeof(int), upload);
    launch_and_wait(executable);
    EXPECT(data.first() == value);
  }
}

QUIET(host_node_frees_its_own_data) {
  Capture capture;
  cudaLaunchHostFunc(capture.stream, std::free, std::malloc(4));
  launch_and_wait(capture.end());
}

MISTAKE(graph_is_replayed_after_its_buffer_is_replaced, "use-after-free", "capture the graph") {
  Device data;
  Capture capture;
  increment<<<1, n, 0, capture.stream>>>(data.p);  // here
  const cudaGraphExec_t executable = capture.end();
  cudaGraphLaunch(executable, capture.stream);
  cudaFree(data.p);  // here
  cudaMalloc(&data.p, 2 * bytes);
  cudaGraphLaunch(executable, capture.stream);  // here
}

MISTAKE(graph_copies_from_freed_pinned_memory, "use-after-free", "capture the graph") {
  Device data;
  int* host;
  cudaMallocHost(&host, bytes);
  Capture capture;
  cudaMemcpyAsync(data.p, host, bytes, cudaMemcpyHostToDevice, capture.stream);  // here
  const cudaGraphExec_t executable = capture.end();
  cudaFreeHost(host);                           // here
  cudaGraphLaunch(executable, capture.stream);  // here
}
