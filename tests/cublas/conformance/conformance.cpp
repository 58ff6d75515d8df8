// Calls cuBLAS rightly and wrongly, and prints what each call gives. record.sh runs it on a GPU.
#include "handles.hpp"
#include "level1.hpp"
#include "lt.hpp"
#include "matrices.hpp"

int main(int count, char** arguments) {
  if (count != 2) {
    for (const auto& [name, group] : groups) std::puts(name.c_str());
    return 0;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (cublasCreate_v2(&handle) != CUBLAS_STATUS_SUCCESS) return 1;
  groups.at(arguments[1])();
}
