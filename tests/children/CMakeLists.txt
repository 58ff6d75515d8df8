course_tests(children harness)
target_compile_options(test-children PRIVATE -O0)
target_compile_definitions(test-children PRIVATE COURSE_TOOLKIT_MAJOR=${CUDAToolkit_VERSION_MAJOR})
cuda_test_program(children cases SOURCES cases/cases.cu
  FLAGS -w -arch=sm_90 -rdc=true -DWITH_UNRECORDED)
