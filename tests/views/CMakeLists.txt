course_tests(views views sim)
