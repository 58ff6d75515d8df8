# The library that stands in for the driver, libcuda.so.1.
include(../device/stand_in/StandIn.cmake)
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
include(toolkit/Tables.cmake)

file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
add_library(driver SHARED ${sources})
on_demand_stand_in(driver libcuda.so.1 "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(driver PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
# Its weak functions must not meet the real ones in one translation unit.
set_source_files_properties(api/symbols.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The runtime's table has the texts of errors.
target_include_directories(driver PRIVATE
  "${generated}" "${PROJECT_BINARY_DIR}/common/cudart/generated")
target_compile_options(driver PRIVATE -Wno-deprecated-declarations)
