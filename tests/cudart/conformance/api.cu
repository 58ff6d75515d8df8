// Calls the runtime API rightly and wrongly, and prints what comes back.
#include "cluster_rules.cuh"
#include "device.cuh"
#include "device_rules.cuh"
#include "execution.cuh"
#include "graph_rules.cuh"
#include "graphs.cuh"
#include "launch_rules.cuh"
#include "memory.cuh"
#include "memory_rules.cuh"

int main(int argc, char** argv) {
  const Group groups[] = {{"error-texts", error_texts},
                          {"attributes", attributes},
                          {"properties", properties},
                          {"devices", devices},
                          {"allocation", allocation},
                          {"copies", copies},
                          {"symbols", symbols},
                          {"pools", pools},
                          {"hints", hints},
                          {"launches", launches},
                          {"streams", streams},
                          {"waits", waits},
                          {"lost-output", lost_output},
                          {"printing", printing},
                          {"null-store", null_store},
                          {"misaligned-store", misaligned_store},
                          {"trap", trapped},
                          {"assert", asserted},
                          {"capture", capture},
                          {"graphs", graphs},
                          {"limit-rules", limit_rules},
                          {"device-rules", device_rules},
                          {"stream-rules", stream_rules},
                          {"allocation-rules", allocation_rules},
                          {"copy-rules", copy_rules},
                          {"pool-rules", pool_rules},
                          {"hint-rules", hint_rules},
                          {"launch-rules", launch_rules},
                          {"cluster-launches", clusters::launches},
                          {"cluster-attributes", clusters::function_attributes},
                          {"cluster-occupancy", clusters::occupancy},
                          {"cluster-nodes", clusters::graph_nodes},
                          {"library-rules", library_rules},
                          {"capture-rules", capture_rules},
                          {"node-rules", node_rules},
                          {"executable-rules", executable_rules}};
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  for (const Group& group : groups) {
    if (argc < 2 || std::strcmp(argv[1], "--list") == 0) {
      std::puts(group.name);
    } else if (std::strcmp(argv[1], group.name) == 0) {
      group.run();
    }
  }
}
