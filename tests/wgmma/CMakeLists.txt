course_tests(wgmma harness)
add_dependencies(test-wgmma driver)

cuda_test_program(wgmma optimized SOURCES scenarios.cu FLAGS -w -I.
  -arch=compute_90a -code=sm_90a,compute_90a)
cuda_test_program(wgmma debug SOURCES scenarios.cu FLAGS -w -arch=compute_90a -code=compute_90a -I. -G)
