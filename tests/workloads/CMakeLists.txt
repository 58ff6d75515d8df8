course_tests(workloads harness)
# As C++20, <chrono> takes nvcc twice as long as all the rest.
cuda_test_program(workloads simulated SOURCES workloads.cu FLAGS -arch=compute_75 -std=c++17)
cuda_test_program(workloads scattered SOURCES scattered.cu FLAGS -arch=compute_75 -std=c++17)
cuda_test_program(workloads many SOURCES many.cu FLAGS -arch=compute_75 -std=c++17)

add_executable(workloads-native workloads-native.cpp)
course_part(workloads-native)
add_dependencies(test-workloads workloads-native)
target_compile_definitions(test-workloads PRIVATE
  COURSE_NATIVE_TWIN="$<TARGET_FILE:workloads-native>")
