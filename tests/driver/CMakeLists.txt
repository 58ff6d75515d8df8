course_tests(driver harness binary)
set_target_properties(test-driver PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(test-driver PRIVATE -O0)
target_compile_definitions(test-driver PRIVATE
  COURSE_TOOLKIT_MAJOR=${CUDAToolkit_VERSION_MAJOR}
  COURSE_FORMS="$<TARGET_FILE:driver-forms>")
add_dependencies(test-driver driver driver-forms)

foreach(kind ptx cubin fatbin)
  cuda_test_program(driver kernels.${kind} SOURCES conformance/kernels.cu
    FLAGS -arch=sm_90 -${kind})
endforeach()
cuda_test_program(driver kernels-sm_80.cubin SOURCES conformance/kernels.cu
  FLAGS -arch=sm_80 -cubin)

# They are linked with the toolkit's stub, as they would be for a GPU.
cmake_path(GET CUDA_DRIVER_STUB PARENT_PATH stubs)
set(flags -w -arch=compute_90 "-L${stubs}" -lcuda -ldl)
cuda_test_program(driver api SOURCES conformance/api.cu FLAGS ${flags})
cuda_test_program(driver scenarios SOURCES scenarios/scenarios.cu FLAGS ${flags})
cuda_test_program(driver tensor-copies SOURCES tensor_maps/copies.cu
  FLAGS -w -gencode=arch=compute_90a,code=compute_90a "-L${stubs}" -lcuda)

add_executable(driver-forms forms/forms.cpp)
target_compile_options(driver-forms PRIVATE -O0 -g1)
target_include_directories(driver-forms SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(driver-forms PRIVATE ${CMAKE_DL_LIBS})
