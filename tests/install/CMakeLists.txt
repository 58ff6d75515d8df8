add_test(NAME install COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh"
  "${CMAKE_CPACK_COMMAND}" "${CMAKE_COMMAND}")
add_test(NAME clone COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/clone_test.sh")
set_tests_properties(install clone PROPERTIES LABELS course SKIP_RETURN_CODE 77)
