// The scenarios whose verdicts depend on the host's code, which are also built with -O2.
#pragma once

#include "expected_failures.cuh"
#include "host_memory.cuh"
#include "leaks.cuh"
#include "memset_values.cuh"
#include "timing.cuh"
