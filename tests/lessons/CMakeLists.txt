# Each lesson's checks are compiled once. `course` links them with whichever answer it grades.
function(add_lesson_test name label)
  add_test(NAME ${name} COMMAND course ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT COURSE_NO_BUILD=1)
endfunction()

file(GLOB manifests CONFIGURE_DEPENDS */lesson.toml)
file(GLOB all_sources CONFIGURE_DEPENDS */*checks.cpp)
foreach(manifest IN LISTS manifests)
  cmake_path(GET manifest PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  string(REGEX REPLACE "-.*" "" id "${name}")
  set(sources ${all_sources})
  list(FILTER sources INCLUDE REGEX "/${name}/[^/]*$")
  if(NOT sources)
    continue()
  endif()

  checks_program(${id} grading ${sources})
  target_include_directories(checks-${id} PRIVATE "${folder}/starter" "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(checks-${id} PRIVATE nlohmann_json::nlohmann_json)
  # Several files are compiled as one, which parses Catch2 once.
  if(NOT sources MATCHES ";")
    set_property(TARGET checks-${id} PROPERTY UNITY_BUILD OFF)
  endif()

  add_lesson_test(exercise-${id} exercises lesson ${id})
  # A student's copy has neither solutions nor known answers.
  if(EXISTS "${folder}/answers.toml")
    add_lesson_test(solution-${id} solutions solution ${id})
    add_lesson_test(answers-${id} course verify ${id} --jobs 1 --sample 2)
    add_lesson_test(all-answers-${id} slow verify ${id} --jobs 1)
    # Long tests start first, so that no core is left idle while the last one runs.
    set_property(TEST answers-${id} all-answers-${id} PROPERTY COST 1)
  else()
    add_lesson_test(starter-${id} course lesson ${id} --from "${folder}/starter")
    set_tests_properties(starter-${id} PROPERTIES PASS_REGULAR_EXPRESSION "FAIL.*checks pass")
  endif()
endforeach()
