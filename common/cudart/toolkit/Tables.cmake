# Tables read from the toolkit's real runtime, so that they are right for every CUDA version.
file(MAKE_DIRECTORY "${generated}")
# What this does not name is exported with no version, as the device's file_calls.cpp needs.
file(CONFIGURE OUTPUT "${generated}/cudart.map" @ONLY CONTENT
  "@soname@ { global: cuda*; __cuda*; course_cudart_probe; local: _Z*; find_*; __wrap_*; };\n")

# The functions that it exports.
execute_process(COMMAND "${CMAKE_NM}" -D --defined-only "${CUDA_CUDART}"
  OUTPUT_VARIABLE exported COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " _*cuda[A-Za-z0-9_]+" functions "${exported}")
list(TRANSFORM functions REPLACE "^ (.+)$" "CUDART_FUNCTION(\\1)\n")
string(JOIN "" functions ${functions})
file(CONFIGURE OUTPUT "${generated}/cudart_functions.inc" @ONLY CONTENT "@functions@")

# The names and texts of its errors.
if(NOT EXISTS "${generated}/cudart_errors.inc" OR NOT cudart_errors_of STREQUAL CUDA_CUDART)
  try_run(listed compiled SOURCES "${CMAKE_CURRENT_LIST_DIR}/list_errors.cpp"
    LINK_LIBRARIES CUDA::cudart_static
    COMPILE_OUTPUT_VARIABLE log
    WORKING_DIRECTORY "${generated}"
    ARGS cudart_errors.inc)
  if(NOT compiled OR NOT listed EQUAL 0)
    message(FATAL_ERROR "Could not ask the CUDA runtime for its error texts.\n${log}")
  endif()
  set(cudart_errors_of "${CUDA_CUDART}" CACHE INTERNAL "")
endif()
