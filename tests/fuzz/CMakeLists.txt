add_library(fuzz-readers STATIC readers.cpp)
course_part(fuzz-readers)
target_include_directories(fuzz-readers PUBLIC ..)
target_link_libraries(fuzz-readers PUBLIC binary ptx)

# Only `scripts/course fuzz` builds these, since they need clang. The linter sees them all the same.
foreach(reader IN ITEMS device_code host_lines listing ptx)
  add_executable(fuzz-${reader} EXCLUDE_FROM_ALL entry.cpp)
  course_part(fuzz-${reader})
  set_target_properties(fuzz-${reader} PROPERTIES UNITY_BUILD OFF)
  target_compile_definitions(fuzz-${reader} PRIVATE COURSE_FUZZ_READER=read_${reader})
  target_link_libraries(fuzz-${reader} PRIVATE fuzz-readers)
  target_link_options(fuzz-${reader} PRIVATE -fsanitize=fuzzer)
endforeach()
