# The library that stands in for libcudart: same SONAME, same symbols, same symbol version.
include(../device/stand_in/StandIn.cmake)
set(soname "libcudart.so.${CUDAToolkit_VERSION_MAJOR}")
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
include(toolkit/Tables.cmake)

file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
add_library(cudart SHARED ${sources})
stand_in_library(cudart "${soname}" "${generated}/cudart.map")
# For a program that opens the runtime by this name, as a script may with ctypes.
file(MAKE_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
file(CREATE_LINK libcourse-cudart.so "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcudart.so" SYMBOLIC)
set_target_properties(cudart PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
# Its weak functions must not meet the real ones in one translation unit.
set_source_files_properties(api/not_simulated.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(cudart PRIVATE "${generated}")
target_compile_options(cudart PRIVATE -Wno-deprecated-declarations)
