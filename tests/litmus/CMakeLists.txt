course_tests(litmus harness sim)
cuda_test_program(litmus optimized SOURCES idioms.cu FLAGS -arch=compute_86 -std=c++17)
cuda_test_program(litmus debug SOURCES idioms.cu FLAGS -arch=compute_86 -std=c++17 -G)
