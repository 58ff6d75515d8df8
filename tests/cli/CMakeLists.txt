course_tests(cli cli nlohmann_json::nlohmann_json)
add_dependencies(test-cli course cudart checks-00 checks-01 checks-02 checks-04 checks-twice hoard)
set_target_properties(test-cli PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

add_executable(hoard fixtures/hoard.cpp)
course_part(hoard)

# The checks of an exercise that is no lesson. With no answer linked in, they can only be listed.
add_executable(checks-twice fixtures/twice/checks.cpp)
course_part(checks-twice)
target_link_libraries(checks-twice PRIVATE grading)
target_link_options(checks-twice PRIVATE -no-pie LINKER:--unresolved-symbols=ignore-in-object-files)
target_compile_options(checks-twice PRIVATE -fPIC)
set_target_properties(checks-twice PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/checks"
  POSITION_INDEPENDENT_CODE OFF)
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/checks/twice-objects.txt"
  CONTENT "$<TARGET_OBJECTS:checks-twice>\n")
