cmake_minimum_required(VERSION 3.25)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/cmake")
include(Toolchain)
project(kernel_to_cubin VERSION 0.1.0 LANGUAGES CXX)

include(Dependencies)
include(Parts)
include(Checks)
include(CudaPrograms)
include(TestEnvironment)
enable_testing()

# Every folder under common/ and tests/ that has a CMakeLists.txt is one part of the build.
file(GLOB parts CONFIGURE_DEPENDS common/*/CMakeLists.txt tests/*/CMakeLists.txt)
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()

get_property(on_demand_stand_ins GLOBAL PROPERTY ON_DEMAND_STAND_INS)
include(Install)

# What scripts/course builds before it starts the command line tool.
add_custom_target(course-run)
add_dependencies(course-run course cudart ${on_demand_stand_ins})
add_custom_target(course-tools)
add_dependencies(course-tools course-run grading)
