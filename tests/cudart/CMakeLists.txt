course_tests(cudart harness sim binary)
set_target_properties(test-cudart PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(test-cudart PRIVATE -O0)
target_compile_definitions(test-cudart PRIVATE
  COURSE_SIMULATOR="$<TARGET_FILE:cudart>"
  COURSE_REAL_RUNTIME="${CUDA_CUDART}"
  COURSE_DRIVER="$<TARGET_FILE:driver>"
  COURSE_REAL_DRIVER="${CUDA_DRIVER_STUB}"
  COURSE_TOOLKIT_MAJOR=${CUDAToolkit_VERSION_MAJOR})
add_dependencies(test-cudart driver)

cuda_test_program(cudart api SOURCES conformance/api.cu FLAGS -arch=sm_90)
cuda_test_program(cudart kernels-sm_90 SOURCES conformance/kernels/kernels.cu FLAGS -w -arch=sm_90)
cuda_test_program(cudart kernels-jit SOURCES conformance/kernels/kernels.cu
  FLAGS -w -DONLY_RESOURCES -arch=sm_75)
cuda_test_program(cudart kernels-debug SOURCES conformance/kernels/kernels.cu
  FLAGS -w -DONLY_RESOURCES -arch=sm_90 -G)
cuda_test_program(cudart scenarios SOURCES scenarios/scenarios.cu FLAGS -w -arch=sm_86 -Xcompiler=-g2)
cuda_test_program(cudart optimized-scenarios SOURCES scenarios/scenarios.cu
  FLAGS -w -arch=compute_86 -O2 -Xcompiler=-g2 -DONLY_HOST_CODE)
cuda_test_program(cudart linked SOURCES linking/main.cu linking/other.cu
  FLAGS -rdc=true --default-stream=per-thread
    -gencode=arch=compute_75,code=sm_86 -gencode=arch=compute_89,code=compute_89)
cuda_test_program(cudart library SOURCES linking/library.cu FLAGS "-I${PROJECT_SOURCE_DIR}/common")
cuda_test_program(cudart late_copies SOURCES late_copies/late_copies.cu FLAGS -arch=compute_75)

set(shared -shared -Xcompiler=-fPIC -arch=compute_86)
cuda_test_program(cudart kernels SOURCES interpreted/kernels.cu FLAGS ${shared})
cuda_test_program(cudart kernels-without-lines SOURCES interpreted/kernels.cu
  FLAGS ${shared} -Xlinker=--strip-debug)
add_executable(interpreter interpreted/interpreter.cpp)
target_compile_options(interpreter PRIVATE -O0 -g1)
target_link_libraries(interpreter PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(test-cudart interpreter)
add_dependencies(programs-cudart interpreter)
target_compile_definitions(test-cudart PRIVATE COURSE_INTERPRETER="$<TARGET_FILE:interpreter>")
