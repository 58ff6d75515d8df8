course_tests(grading cli nlohmann_json::nlohmann_json)
add_dependencies(test-grading course cudart checks-00 checks-01 checks-02 checks-04)
set_tests_properties(grading PROPERTIES ENVIRONMENT COURSE_NO_BUILD=1)
set_target_properties(test-grading PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
