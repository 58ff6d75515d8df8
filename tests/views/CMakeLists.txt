course_tests(views views)
