add_test(NAME layers COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/layers_test.sh")
set_tests_properties(layers PROPERTIES LABELS course)
