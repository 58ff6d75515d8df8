add_test(NAME replay COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/replay_test.sh")
set_tests_properties(replay PROPERTIES LABELS course)

add_test(NAME replay-slow COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/replay_test.sh" slow)
set_tests_properties(replay-slow PROPERTIES LABELS slow)
