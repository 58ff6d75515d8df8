// A weak definition of every function that the real driver exports. The linker prefers the
// simulated ones, so those that remain are exactly what is not simulated.
#include "driver/api/symbols.hpp"

#define DRIVER_FUNCTION(name) \
  extern "C" __attribute__((weak)) void name() { course::driver::end_at_function(#name); }
#include "driver_functions.inc"
#undef DRIVER_FUNCTION

void* course::driver::exported_function(std::string_view symbol) {
  static const struct {
    const char* symbol;
    void (*function)();
  } exports[] = {
#define DRIVER_FUNCTION(name) {#name, name},
#include "driver_functions.inc"
  };
  for (const auto& [name, function] : exports) {
    if (symbol == name) return reinterpret_cast<void*>(function);
  }
  return nullptr;
}
