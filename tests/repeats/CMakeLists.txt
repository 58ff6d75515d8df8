course_tests(repeats harness sim sim-internals)
target_compile_options(test-repeats PRIVATE -O0)
cuda_test_program(repeats repeats SOURCES repeats.cu FLAGS -arch=compute_75 -std=c++17)
