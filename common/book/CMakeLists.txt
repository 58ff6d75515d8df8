# `course` with the commands for authors added. A learner's first build does without them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(book OBJECT ${sources})
course_part(book)
target_link_libraries(book PUBLIC cli)
target_compile_definitions(book PRIVATE
  COURSE_CUDA_VERSION="${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}")

add_executable(course-book $<TARGET_OBJECTS:course>)
target_link_libraries(course-book PRIVATE book cli)
