course_tests(cublas harness)
target_compile_options(test-cublas PRIVATE -O0)

# cublas_program(NAME SOURCE): host code that is linked as a program that uses cuBLAS is.
function(cublas_program name source)
  add_executable(${name} ${source})
  course_part(${name})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE cublas cublasLt CUDA::cudart)
  add_dependencies(test-cublas ${name})
endfunction()

cublas_program(cublas-conformance conformance/conformance.cpp)
cublas_program(cublas-scenarios scenarios.cpp)
target_compile_options(cublas-scenarios PRIVATE -g2)
target_compile_definitions(test-cublas PRIVATE
  COURSE_CONFORMANCE="$<TARGET_FILE:cublas-conformance>"
  COURSE_SCENARIOS="$<TARGET_FILE:cublas-scenarios>"
  COURSE_TOOLKIT_MAJOR=${CUDAToolkit_VERSION_MAJOR})

add_test(NAME cublas-abi COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/abi_test.sh"
  "${CMAKE_CXX_COMPILER}" "$<TARGET_FILE_DIR:cublas>" "${PROJECT_BINARY_DIR}/cublas"
  "$<JOIN:$<TARGET_PROPERTY:cublas,INCLUDE_DIRECTORIES>,:>")
set_tests_properties(cublas-abi PROPERTIES LABELS slow SKIP_RETURN_CODE 4)
