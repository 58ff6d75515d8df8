course_tests(device device binary harness)
set_target_properties(test-device PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(test-device PRIVATE -O0)

# A second C API, built as a real one would be, and a program that mixes it with the runtime API.
add_library(toy-api SHARED two_apis/toy_api.cpp)
stand_in_library(toy-api libcourse-toy-api.so "${CMAKE_CURRENT_SOURCE_DIR}/two_apis/toy_api.map")
add_executable(two-apis two_apis/program.cpp)
course_part(two-apis)
target_compile_options(two-apis PRIVATE -O0 -g1)
target_link_libraries(two-apis PRIVATE toy-api CUDA::cudart)
add_dependencies(test-device two-apis)
target_compile_definitions(test-device PRIVATE COURSE_TWO_APIS="$<TARGET_FILE:two-apis>")
