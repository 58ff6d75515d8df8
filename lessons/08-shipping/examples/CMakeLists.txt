# cmake -S . -B out/cmake && cmake --build out/cmake
cmake_minimum_required(VERSION 3.25)

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75 86-real 89-virtual)
endif()

project(hello LANGUAGES CXX CUDA)
set(CMAKE_CUDA_STANDARD 17)

add_executable(hello hello.cu)
