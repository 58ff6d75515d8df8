// Stands for an interpreter that has line numbers: it uses no CUDA, and loads a library by name.
#include <dlfcn.h>

int main(int argc, char** argv) {
  void* const library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (library == nullptr) return 2;
  const auto function = reinterpret_cast<void (*)()>(dlsym(library, "lose_a_buffer"));
  for (int i = 0; i < 4; ++i) function();
}
