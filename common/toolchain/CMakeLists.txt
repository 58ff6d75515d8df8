file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(toolchain STATIC ${sources})
course_part(toolchain)
target_link_libraries(toolchain PUBLIC support)
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
target_compile_definitions(toolchain PRIVATE
  COURSE_CONFIGURED_CMAKE="${CMAKE_COMMAND}"
  COURSE_CONFIGURED_TOOLKIT="${toolkit_bin}"
  COURSE_CONFIGURED_CUDA_INCLUDE="${cuda_include}"
  COURSE_CONFIGURED_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}"
  COURSE_CONFIGURED_CXX="${CMAKE_CXX_COMPILER}")
