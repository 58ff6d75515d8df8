course_tests(ptx ptx fuzz-readers support)
