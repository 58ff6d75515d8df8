course_tests(support support)
