/// @file
/// Where the CUDA toolkit, the host compiler and CMake are. A function that looks for a program
/// throws std::runtime_error if it finds none.
#pragma once

#include <filesystem>
#include <string>

namespace course::toolchain {

/// nvcc, ptxas, nvdisasm and so on: from PATH, or else from the toolkit that we were built with.
std::filesystem::path toolkit_program(const std::string& name);

/// The folder that holds cuda_runtime.h, for the host compiler.
std::filesystem::path toolkit_include_folder();

/// The folder that holds the real libcudart.
std::filesystem::path toolkit_library_folder();

/// The C++ compiler that nvcc uses: $NVCC_CCBIN, or else the one that we were built with.
std::filesystem::path host_compiler();

/// The CMake that we were built with.
std::filesystem::path cmake_program();

}  // namespace course::toolchain
