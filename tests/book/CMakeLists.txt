course_tests(book book cli)

# The text quotes solutions and known answers, which a student's copy lacks.
if(EXISTS "${PROJECT_SOURCE_DIR}/solutions")
  file(GLOB lessons CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/tests/lessons"
    "${PROJECT_SOURCE_DIR}/tests/lessons/*/lesson.toml")
  foreach(source IN LISTS lessons ITEMS drills docs)
    string(REGEX REPLACE "-.*" "" part "${source}")
    set(label course)
    if(source IN_LIST lessons)
      lesson_test_label(label "${PROJECT_SOURCE_DIR}/tests/lessons/${source}")
    endif()
    add_test(NAME text-${part} COMMAND course-book check-text ${part})
    set_tests_properties(text-${part} PROPERTIES LABELS ${label} ENVIRONMENT COURSE_NO_BUILD=1)
  endforeach()
endif()
