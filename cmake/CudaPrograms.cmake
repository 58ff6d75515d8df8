# cuda_test_program(PART NAME SOURCES file... FLAGS flag...): a program that the tests of PART run on
# the simulator. They find it in the folder that COURSE_TEST_PROGRAMS names.
function(cuda_test_program part name)
  cmake_parse_arguments(PARSE_ARGV 2 "" "" "" "SOURCES;FLAGS")
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS *.cu *.cuh)
  set(common "${PROJECT_SOURCE_DIR}/common")
  file(GLOB probe_headers "${common}/cudart/probe.hpp" "${common}/device/work/traced_call.hpp"
    "${common}/sim/*.hpp" "${common}/model/*.hpp")
  file(REAL_PATH "${CUDAToolkit_NVCC_EXECUTABLE}" nvcc)
  set(program "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  if(NOT "-G" IN_LIST _FLAGS)
    list(APPEND _FLAGS -lineinfo)
  endif()
  if(NOT _FLAGS MATCHES "-std=")
    list(APPEND _FLAGS -std=c++20)
  endif()
  add_custom_command(OUTPUT "${program}"
    COMMAND "${nvcc}" -ccbin "${CMAKE_CXX_COMPILER}" -Xcompiler=-g1 -cudart=shared
      ${_FLAGS} ${_SOURCES} -o "${program}"
    DEPENDS ${inputs} ${probe_headers}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)
  target_sources(test-${part} PRIVATE "${program}")
  # The build for Arm has no Catch2, and makes only these.
  if(NOT TARGET programs-${part})
    add_custom_target(programs-${part})
  endif()
  target_sources(programs-${part} PRIVATE "${program}")
  target_compile_definitions(test-${part} PRIVATE
    COURSE_TEST_PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
