# checks_program(ID LIBRARY SOURCE...): the target checks-ID, which has an exercise's checks and no
# answer, so that it can only list them. `course` links the files that ID-objects.txt names with
# whichever answer it grades.
function(checks_program id library)
  add_executable(checks-${id} ${ARGN})
  course_part(checks-${id})
  target_link_libraries(checks-${id} PRIVATE ${library})
  target_link_options(checks-${id} PRIVATE -no-pie LINKER:--unresolved-symbols=ignore-in-object-files)
  # A check works out its reference on the CPU at each verdict, and is compiled only once.
  target_compile_options(checks-${id} PRIVATE -fPIC -O1)
  set_target_properties(checks-${id} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/checks"
    POSITION_INDEPENDENT_CODE OFF)
  set(files "$<JOIN:$<TARGET_OBJECTS:checks-${id}>,\n>\n")
  # libraries.txt names `grading` itself.
  if(NOT library STREQUAL grading)
    string(APPEND files "$<TARGET_LINKER_FILE:${library}>\n")
  endif()
  file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/checks/${id}-objects.txt" CONTENT "${files}")
endfunction()
