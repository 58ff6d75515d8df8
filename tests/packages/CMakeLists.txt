# These fetch Python, PyTorch and NVRTC, which the first `make` does not install.
add_executable(test-packages nvrtc_test.cpp python_test.cpp toolkit_test.cpp)
course_part(test-packages)
target_include_directories(test-packages PRIVATE ../cli)
target_link_libraries(test-packages PRIVATE Catch2::Catch2WithMain cli nlohmann_json::nlohmann_json)
add_dependencies(test-packages course-run)
catch_discover_tests(test-packages TEST_PREFIX "packages: "
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  PROPERTIES LABELS slow ENVIRONMENT COURSE_NO_BUILD=1)
