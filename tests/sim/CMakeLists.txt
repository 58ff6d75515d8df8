course_tests(sim harness sim sim-internals)
add_dependencies(test-sim driver)  # It encodes the tensor maps.

# programs.cu includes this list twice. Each whole program gets a namespace, as each shape has.
file(GLOB shapes CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" shapes/*.cuh)
file(GLOB whole CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" mistakes/*.cu innocent/*.cu)
set(list "")
foreach(file IN LISTS shapes)
  string(APPEND list "#include \"${file}\"\n")
endforeach()
foreach(file IN LISTS whole)
  string(MAKE_C_IDENTIFIER "${file}" space)
  string(APPEND list "namespace ${space} {\n#include \"${file}\"\n"
    "const bool added = add_program(\"${file}\", fixed, main);\n}\n")
endforeach()
file(CONFIGURE OUTPUT program_list.inc CONTENT "${list}")

set(flags -w -arch=compute_75 -I. "-I${CMAKE_CURRENT_BINARY_DIR}")
# As `run` does, so that a member that the host has not set can be seen.
list(APPEND flags -Xcompiler=-ftrivial-auto-var-init=pattern)
cuda_test_program(sim optimized SOURCES programs.cu FLAGS ${flags})
cuda_test_program(sim debug SOURCES programs.cu FLAGS ${flags} -G)
cuda_test_program(sim clusters-optimized SOURCES cluster_programs.cu FLAGS -w -arch=compute_90)
cuda_test_program(sim clusters-debug SOURCES cluster_programs.cu FLAGS -w -arch=compute_90 -G)
cuda_test_program(sim tma-optimized SOURCES tma_programs.cu FLAGS -w -arch=compute_90)
cuda_test_program(sim tma-debug SOURCES tma_programs.cu FLAGS -w -arch=compute_90 -G)
cuda_test_program(sim endless SOURCES endless.cu FLAGS -arch=compute_75)
