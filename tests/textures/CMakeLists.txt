course_tests(textures harness)
target_compile_options(test-textures PRIVATE -O0)
target_compile_definitions(test-textures PRIVATE COURSE_TOOLKIT_MAJOR=${CUDAToolkit_VERSION_MAJOR})

cuda_test_program(textures calls SOURCES calls.cu FLAGS -w -arch=compute_75)
# Its inputs must be the same on every processor, so the host fuses no multiply with an add.
cuda_test_program(textures fetches SOURCES fetches.cu
  FLAGS -arch=compute_75 -Xcompiler=-ffp-contract=off)
cuda_test_program(textures surfaces SOURCES surfaces.cu FLAGS -arch=compute_75)
