course_tests(binary binary fuzz-readers toolchain nlohmann_json::nlohmann_json)
target_sources(test-binary PRIVATE toolkit.cpp)
set_target_properties(test-binary PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(test-binary PRIVATE -O0)
target_compile_definitions(test-binary PRIVATE
  COURSE_PROGRAM="$<TARGET_FILE:course>"
  COURSE_TEST_PROGRAMS="${CMAKE_CURRENT_SOURCE_DIR}/programs")
add_dependencies(test-binary course)
