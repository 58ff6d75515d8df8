file(GLOB suites CONFIGURE_DEPENDS suites/*.cpp)
add_library(conformance STATIC forms.cpp operands.cpp recording.cpp suite.cpp ${suites})
course_part(conformance)
target_include_directories(conformance PUBLIC .)
target_link_libraries(conformance PUBLIC support toolchain)
set_target_properties(conformance PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(conformance PRIVATE -O0)

add_executable(conformance-record EXCLUDE_FROM_ALL record.cpp)
course_part(conformance-record)
target_link_libraries(conformance-record PRIVATE conformance CUDA::cudart_static)

add_library(conformance-simulated STATIC simulated.cpp)
course_part(conformance-simulated)
target_link_libraries(conformance-simulated PUBLIC conformance sim)

add_executable(conformance-compare EXCLUDE_FROM_ALL compare.cpp)
course_part(conformance-compare)
target_link_libraries(conformance-compare PRIVATE conformance-simulated)

course_tests(conformance conformance-simulated harness)
target_compile_options(test-conformance PRIVATE -O0)
target_compile_definitions(test-conformance PRIVATE
  COURSE_TOOLKIT="${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}")

# The programs that use Thrust and CUB take nvcc minutes, so Catch2 hides this case unless it is named.
add_test(NAME conformance-programs COMMAND test-conformance "[programs]"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(conformance-programs PROPERTIES LABELS slow COST 3)
