# One shared library, so that every C API in a process meets the same device and signal handlers.
include(stand_in/StandIn.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/stand_in/[^/]+$")
add_library(device SHARED ${sources})
simulator_library(device "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# No program names it, so it lies where an installation keeps the libraries that ours need.
set_target_properties(device PROPERTIES
  OUTPUT_NAME course-device
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/course"
  UNITY_BUILD_BATCH_SIZE 0)
# The toolkit's occupancy calculator is the only header of NVIDIA's that the device includes.
target_include_directories(device SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
math(EXPR toolkit_version "${CUDAToolkit_VERSION_MAJOR} * 1000 + ${CUDAToolkit_VERSION_MINOR} * 10")
target_compile_definitions(device PRIVATE COURSE_TOOLKIT_VERSION=${toolkit_version})
target_link_libraries(device PRIVATE estimate sim binary toolchain support views rt)
