// Calls the driver API rightly and wrongly, and prints what comes back. `api NAME` runs one group,
// and `api --list` names them. The modules that it loads lie beside it.
#include <libgen.h>

#include "clusters.cuh"
#include "contexts.cuh"
#include "devices.cuh"
#include "memory.cuh"
#include "modules.cuh"
#include "work.cuh"

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)();
  } groups[] = {{"error-texts", error_texts},
                {"before-init", before_init},
                {"entry-points", entry_points},
                {"devices", devices},
                {"no-context", no_context},
                {"handles-without-context", handles_without_context},
                {"context-stack", context_stack},
                {"primary-context", primary_context},
                {"runtime-first", runtime_first},
                {"driver-first", driver_first},
                {"two-contexts", two_contexts},
                {"after-a-fault", after_a_fault},
                {"loading", loading},
                {"symbols", symbols},
                {"libraries", libraries},
                {"linking", linking},
                {"functions", functions},
                {"allocation", allocation},
                {"pools", pools},
                {"pointers", pointers},
                {"copies", copies},
                {"memsets", memsets},
                {"waits", waits},
                {"launches", launches},
                {"clusters", clusters},
                {"streams", streams},
                {"capture", capture},
                {"graphs", graphs}};
  if (argc != 2 || chdir(dirname(argv[0])) != 0) return 2;
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  for (const auto& group : groups) {
    if (std::strcmp(argv[1], "--list") == 0) std::puts(group.name);
    if (std::strcmp(argv[1], group.name) == 0) group.run();
  }
}
