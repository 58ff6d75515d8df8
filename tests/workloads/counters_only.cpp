// Linked into a workload, this makes the simulator keep a profile's counters, but estimate no time.
#include "cudart/probe.hpp"

[[gnu::constructor]] static void keep_counters() { course::cudart::probe()->set_profiling(true); }
