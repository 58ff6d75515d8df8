file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(estimate STATIC ${sources})
course_part(estimate)
set_target_properties(estimate PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(estimate PRIVATE binary toolchain support)
# It runs for each timed launch.
target_compile_options(estimate PRIVATE -O1)
