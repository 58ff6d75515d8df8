# Every verdict links an answer with this library, which is several times quicker if it is shared.
# A static Catch2 may not be fit to go into a shared library.
get_target_property(catch2_type Catch2::Catch2 TYPE)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(parts binary views ptx toolchain support)
if(catch2_type STREQUAL SHARED_LIBRARY)
  add_library(grading SHARED ${sources})
  list(JOIN parts "," parts)
  target_link_libraries(grading PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${parts}>")
  set_property(TARGET grading PROPERTY LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,${parts}")
  set(linked grading)
else()
  add_library(grading STATIC ${sources})
  target_link_libraries(grading PUBLIC ${parts})
  set(linked grading ${parts} compression::zstd compression::lz4)
endif()
course_part(grading)
set_target_properties(grading PROPERTIES UNITY_BUILD_BATCH_SIZE 0 OUTPUT_NAME course-grading)
# It goes over every element of every array at each verdict, as the drills' harness does.
target_compile_options(grading PRIVATE -O1 -fno-semantic-interposition)
target_link_libraries(grading PUBLIC Catch2::Catch2 fmt::fmt CUDA::cudart ${CMAKE_DL_LIBS})
target_link_options(grading INTERFACE LINKER:--wrap=main)

# The harness that all drills share. It is built when the first drill is graded.
get_target_property(grading_type grading TYPE)
string(REPLACE _LIBRARY "" grading_type ${grading_type})
file(GLOB drill_sources CONFIGURE_DEPENDS drill/*.cpp)
add_library(drill-harness ${grading_type} ${drill_sources})
course_part(drill-harness)
set_target_properties(drill-harness PROPERTIES UNITY_BUILD_BATCH_SIZE 0 OUTPUT_NAME course-drills)
target_compile_options(drill-harness PRIVATE -O1 -fno-semantic-interposition)
target_link_libraries(drill-harness PUBLIC grading)

# What `course` links an answer with, after the lesson's checks: one argument a line.
set(recipe -Wl,--wrap=main,--wrap=exit,--wrap=_Exit,--wrap=quick_exit
  -Wl,--wrap=abort,--wrap=__assert_fail,--wrap=raise,--wrap=kill)
foreach(library IN LISTS linked ITEMS Catch2::Catch2 fmt::fmt CUDA::cudart)
  list(APPEND recipe "$<TARGET_LINKER_FILE:${library}>"
    -Xlinker -rpath -Xlinker "$<TARGET_FILE_DIR:${library}>")
endforeach()
# LDFLAGS may name the newer libstdc++ that those libraries need.
separate_arguments(linker_flags UNIX_COMMAND "${CMAKE_EXE_LINKER_FLAGS}")
list(APPEND recipe ${linker_flags})
list(JOIN recipe "\n" recipe)
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/checks/libraries.txt"
  CONTENT "${recipe}\n-pthread\n-ldl\n")
