#include "toolchain/headers.hpp"

#include <catch2/catch_test_macros.hpp>

namespace course::test {

TEST_CASE("The toolchain's headers are told from a user's, even in a folder named include") {
  for (const char* path : {"/usr/local/cuda/bin/../targets/x86_64-linux/include/cuda_fp16.hpp",
                           "/opt/cuda-13/include/cuda_runtime.h", "/usr/include/c++/12/vector",
                           "/tmp/tmpxft_0001-6_a.cudafe1.stub.c"}) {
    CAPTURE(path);
    CHECK(toolchain::is_system_header(path));
    CHECK_FALSE(toolchain::is_library_header(path));
  }
  CHECK(toolchain::is_library_header("/opt/cuda-13/include/cccl/thrust/sort.h"));
  CHECK(toolchain::is_system_header("/opt/cuda-13/include/cccl/thrust/sort.h"));
  CHECK_FALSE(toolchain::is_system_header("/home/ada/project/include/cuda_helpers.cuh"));
  CHECK_FALSE(toolchain::is_system_header("/home/ada/project/include/vector_add.cuh"));
}

}  // namespace course::test
