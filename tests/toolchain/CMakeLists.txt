course_tests(toolchain toolchain)
