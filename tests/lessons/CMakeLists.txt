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

  # With no answer linked in, this program can only list the checks.
  add_executable(checks-${id} ${sources})
  course_part(checks-${id})
  target_include_directories(checks-${id} PRIVATE "${folder}/starter" "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(checks-${id} PRIVATE grading nlohmann_json::nlohmann_json)
  target_link_options(checks-${id} PRIVATE -no-pie LINKER:--unresolved-symbols=ignore-in-object-files)
  target_compile_options(checks-${id} PRIVATE -fPIC)
  set_target_properties(checks-${id} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/checks"
    POSITION_INDEPENDENT_CODE OFF)
  # Several files are compiled as one, which parses Catch2 once.
  if(NOT sources MATCHES ";")
    set_property(TARGET checks-${id} PROPERTY UNITY_BUILD OFF)
  endif()
  file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/checks/${id}-objects.txt"
    CONTENT "$<JOIN:$<TARGET_OBJECTS:checks-${id}>,\n>\n")

  lesson_test_label(label "${manifest}")
  add_lesson_test(exercise-${id} exercises lesson ${id})
  # A student's copy has neither solutions nor known answers.
  if(EXISTS "${folder}/answers.toml")
    add_lesson_test(solution-${id} solutions solution ${id})
    if(label STREQUAL slow)
      set_property(TEST solution-${id} APPEND PROPERTY LABELS slow)
    endif()
    add_lesson_test(answers-${id} ${label} verify ${id} --jobs 1 --sample 2)
    add_lesson_test(all-answers-${id} slow verify ${id} --jobs 1)
    # Long tests start first, so that no core is left idle while the last one runs.
    set_property(TEST answers-${id} all-answers-${id} PROPERTY COST 1)
  else()
    add_lesson_test(starter-${id} ${label} lesson ${id} --from "${folder}/starter")
    set_tests_properties(starter-${id} PROPERTIES PASS_REGULAR_EXPRESSION "FAIL.*checks pass")
  endif()
endforeach()
