course_tests(estimate harness toolchain)
cuda_test_program(estimate scenarios SOURCES scenarios.cu FLAGS -arch=compute_90)
target_compile_definitions(test-estimate PRIVATE COURSE_ROOT="${PROJECT_SOURCE_DIR}"
  COURSE_SIMULATOR="$<TARGET_FILE:cudart>")

foreach(tag held-out mechanisms)
  add_test(NAME estimate-${tag} COMMAND test-estimate "[${tag}]"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(estimate-${tag} PROPERTIES LABELS slow)
endforeach()
