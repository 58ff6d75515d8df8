# A drill's checks are built when it is first graded. `make test` builds and tries only a sample.
file(GLOB drills CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */drill.toml)
list(TRANSFORM drills REPLACE "/.*" "")
if(NOT drills)
  return()
endif()

# The sample is one drill, and moves on whenever a drill is added or removed.
string(MD5 digest "${drills}")
string(SUBSTRING ${digest} 0 6 digest)
list(LENGTH drills count)
math(EXPR place "0x${digest} % ${count}")
list(GET drills ${place} sampled)

foreach(name IN LISTS drills)
  if(NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${name}/checks.cpp")
    continue()
  endif()
  checks_program(${name} drill-harness ${name}/checks.cpp)
  # `lint` reads all drills as one file.
  set_target_properties(checks-${name} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  if(NOT name STREQUAL sampled)
    set_property(TARGET checks-${name} PROPERTY EXCLUDE_FROM_ALL ON)
  endif()

  # A student's copy has no known answers.
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${name}/answers.toml")
    add_test(NAME drill-${name} COMMAND course verify ${name} --jobs 1)
    set_property(TEST drill-${name} PROPERTY LABELS slow)
    if(name STREQUAL sampled)
      add_test(NAME drill-sample COMMAND course verify ${name} --jobs 1 --sample 1)
      set_tests_properties(drill-sample PROPERTIES LABELS course ENVIRONMENT COURSE_NO_BUILD=1)
    endif()
  endif()
endforeach()
