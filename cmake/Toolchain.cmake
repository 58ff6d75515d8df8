# Lets a plain `cmake --preset` use the toolchain that `make` would, and install it if need be.
option(COURSE_SETUP "Take the toolchain from scripts/course" OFF)

if(COURSE_SETUP)
  execute_process(COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/scripts/course" exec env
    OUTPUT_VARIABLE environment COMMAND_ERROR_IS_FATAL ANY)
  foreach(name IN ITEMS PATH CXX CXXFLAGS LDFLAGS LIBRARY_PATH CMAKE_PREFIX_PATH CUDAToolkit_ROOT
                        CUDA_PATH NVCC_CCBIN COURSE_ACTIVE COURSE_CPU_LEVEL)
    if("\n${environment}" MATCHES "\n${name}=([^\n]*)")
      set(ENV{${name}} "${CMAKE_MATCH_1}")
    else()
      unset(ENV{${name}})
    endif()
  endforeach()
endif()

set(COURSE_CPU_LEVEL "$ENV{COURSE_CPU_LEVEL}" CACHE STRING
  "What the simulator is compiled for: x86-64-v3, or empty for any processor")
