# The libraries that stand in for libcublas and libcublasLt: same SONAMEs, same symbols, same symbol
# versions. What they share is a third library, so that each accepts the other's handles.
include(../device/stand_in/StandIn.cmake)

# The arithmetic is the only part whose speed matters.
file(GLOB compute CONFIGURE_DEPENDS compute/*.cpp)
add_library(cublas-compute OBJECT ${compute})
course_part(cublas-compute)
target_link_libraries(cublas-compute PRIVATE sim-internals support)
target_include_directories(cublas-compute SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(cublas-compute PRIVATE -O2)
set_source_files_properties(compute/multiply.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

file(GLOB shared CONFIGURE_DEPENDS operands/*.cpp calls/*.cpp)
add_library(cublas-core SHARED ${shared} $<TARGET_OBJECTS:cublas-compute>)
simulator_library(cublas-core "${CMAKE_CURRENT_SOURCE_DIR}/exports/core.map")
set_target_properties(cublas-core PROPERTIES
  OUTPUT_NAME course-cublas
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/course"
  UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(cublas-core SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cublas-core PRIVATE device support)

# Its weak functions must not meet the real ones in one translation unit.
set_source_files_properties(exports/not_simulated.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-O0;-g0")

# cublas_stand_in(NAME FOLDER): libNAME.so, from the files in FOLDER and the list exports/NAME.txt.
function(cublas_stand_in name folder)
  set(soname "lib${name}.so.${CUDAToolkit_VERSION_MAJOR}")
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated/${name}")
  file(CONFIGURE OUTPUT "${generated}/exports.map" @ONLY CONTENT
    "@soname@ { global: cublas*; local: *; };\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS exports/${name}.txt)
  file(READ exports/${name}.txt names)
  string(REGEX REPLACE "([A-Za-z0-9_]+)[ \n]" "CUBLAS_FUNCTION(\\1)\n" functions "${names}")
  file(CONFIGURE OUTPUT "${generated}/functions.inc" @ONLY CONTENT "@functions@")

  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} SHARED ${sources} exports/not_simulated.cpp)
  on_demand_stand_in(${name} "${soname}" "${generated}/exports.map")
  target_include_directories(${name} PRIVATE "${generated}")
  target_link_libraries(${name} PRIVATE cublas-core fmt::fmt)
endfunction()

cublas_stand_in(cublas blas)
cublas_stand_in(cublasLt lt)
