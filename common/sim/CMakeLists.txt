# What code needs that includes the headers in this part's folders, as an observer does. Kernels see
# memory as bytes of any type, wrap round on overflow, and fuse only where they say so.
add_library(sim-internals INTERFACE)
target_compile_options(sim-internals INTERFACE -ffp-contract=off -fno-math-errno -fno-strict-aliasing
  -fwrapv -fno-trapping-math -fno-semantic-interposition -Wno-psabi
  $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>
  $<$<BOOL:${COURSE_CPU_LEVEL}>:-march=${COURSE_CPU_LEVEL}>)

option(COURSE_VERIFY_FAST_PATHS "Check the simulator's fast paths against slow twins as it runs" OFF)
target_compile_definitions(sim-internals INTERFACE
  $<$<OR:$<CONFIG:Debug>,$<BOOL:${COURSE_VERIFY_FAST_PATHS}>>:COURSE_VERIFY_FAST_PATHS>)

file(GLOB_RECURSE hot CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
file(GLOB cold CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" compile/*.cpp replay/*.cpp
  report/*.cpp)
list(REMOVE_ITEM hot ${cold})

# This code runs once for each kernel, launch or finding, so it is not worth the optimizer's time.
add_library(sim-cold OBJECT ${cold})
course_part(sim-cold)
target_link_libraries(sim-cold PRIVATE sim-internals ptx binary toolchain support fmt::fmt)
target_compile_options(sim-cold PRIVATE -Og)
set_target_properties(sim-cold PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

add_library(sim STATIC ${hot} $<TARGET_OBJECTS:sim-cold>)
course_part(sim)
target_link_libraries(sim PUBLIC ptx PRIVATE sim-internals binary toolchain support fmt::fmt Threads::Threads)
target_compile_options(sim PRIVATE -O2 $<$<CXX_COMPILER_ID:GNU>:-fpeel-loops>)

# Folders that call each other at every access share a unit, so that those calls can be inlined.
# Any other folder is a unit of its own.
set_target_properties(sim PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS hot)
  cmake_path(GET source PARENT_PATH folder)
  if(folder MATCHES "^(shadow|checks)$")
    set(folder checks)
  elseif(NOT folder OR folder MATCHES "^(program|machine|engine|observers|api)$")
    set(folder engine)
  elseif(folder STREQUAL "ops/memory")
    set(folder ops)
  endif()
  string(MAKE_C_IDENTIFIER "${folder}" unit)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${unit})
endforeach()
