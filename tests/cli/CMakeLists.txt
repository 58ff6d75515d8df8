course_tests(cli cli nlohmann_json::nlohmann_json)
add_dependencies(test-cli course-run checks-00 checks-01 checks-02 checks-04 checks-twice hoard)
set_target_properties(test-cli PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

add_executable(hoard fixtures/hoard.cpp)
course_part(hoard)

# The checks of an exercise that is no lesson.
checks_program(twice grading fixtures/twice/checks.cpp)

# Makes `course` believe that the machine has a GPU.
add_library(mock-driver SHARED fixtures/mock_driver.cpp)
course_part(mock-driver)
target_link_libraries(mock-driver PRIVATE CUDA::toolkit)
set_target_properties(mock-driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/mock-driver")
add_dependencies(test-cli mock-driver)
target_compile_definitions(test-cli PRIVATE
  COURSE_MOCK_DRIVER_FOLDER="$<TARGET_FILE_DIR:mock-driver>")
