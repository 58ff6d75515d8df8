// A weak definition of every function that NVIDIA's library exports. The linker prefers the
// simulated ones, so those that remain are exactly what is not simulated.
namespace course::cublas {
[[noreturn]] void end_at_function(const char* symbol);
}

#define CUBLAS_FUNCTION(name) \
  extern "C" __attribute__((weak)) void name() { course::cublas::end_at_function(#name); }
#include "functions.inc"
