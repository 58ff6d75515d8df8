# The toolchain file of `scripts/course arm`, which builds the simulator for Arm on x86-64.
# Only fmt, zstd and lz4 are there for Arm, so a target that needs Catch2 does not link.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER "$ENV{COURSE_ARM_TOOLS}/bin/aarch64-conda-linux-gnu-g++")

set(fmt_DIR "$ENV{COURSE_ARM_LIBRARIES}/lib/cmake/fmt" CACHE PATH "")
foreach(name IN ITEMS zstd lz4)
  set(${name}_INCLUDE_DIR "$ENV{COURSE_ARM_LIBRARIES}/include" CACHE PATH "")
  set(${name}_LIBRARY "$ENV{COURSE_ARM_LIBRARIES}/lib/lib${name}.so" CACHE FILEPATH "")
endforeach()

# The toolkit is this machine's: its headers and its device code are the same on both processors.
set(CUDAToolkit_TARGET_DIR "$ENV{CUDAToolkit_ROOT}")

# The runtime's error texts come from a program that links NVIDIA's library, which is for x86-64.
# So they are copied from the ordinary build, and marked as up to date.
set(errors common/cudart/generated/cudart_errors.inc)
configure_file("$ENV{COURSE_NATIVE_BUILD}/${errors}" "${CMAKE_BINARY_DIR}/${errors}" COPYONLY)
load_cache("$ENV{COURSE_NATIVE_BUILD}" READ_WITH_PREFIX native_ cudart_errors_of)
set(CUDA_CUDART "${native_cudart_errors_of}" CACHE FILEPATH "")
set(cudart_errors_of "${native_cudart_errors_of}" CACHE INTERNAL "")
