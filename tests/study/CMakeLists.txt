# These tests solve lessons, and a student's copy has no solutions.
if(EXISTS "${PROJECT_SOURCE_DIR}/solutions")
  course_tests(study support util nlohmann_json::nlohmann_json)
  add_dependencies(test-study course cudart checks-01 checks-02 checks-reverse)
endif()
