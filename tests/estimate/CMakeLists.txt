course_tests(estimate harness toolchain)
cuda_test_program(estimate scenarios SOURCES scenarios.cu FLAGS -arch=compute_90)
target_compile_definitions(test-estimate PRIVATE COURSE_ROOT="${PROJECT_SOURCE_DIR}")

add_test(NAME estimate-held-out COMMAND test-estimate "[held-out]"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(estimate-held-out PROPERTIES LABELS slow)
