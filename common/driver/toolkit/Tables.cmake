# Tables read from the toolkit's stub of the driver and from its headers, so that they are right for
# every CUDA version.
file(MAKE_DIRECTORY "${generated}")

# write_table(FILE ROWS PATTERN REPLACEMENT): one line for each element of the list ROWS.
function(write_table file rows pattern replacement)
  list(TRANSFORM rows REPLACE "${pattern}" "${replacement}\n")
  string(JOIN "" table ${rows})
  file(CONFIGURE OUTPUT "${generated}/${file}" @ONLY CONTENT "@table@")
endfunction()

# The functions that it exports. The machine's own driver, if there is one, may have other ones.
cmake_path(GET CUDA_CUDART PARENT_PATH toolkit_libraries)
find_file(CUDA_DRIVER_STUB libcuda.so PATHS "${toolkit_libraries}" "${CUDAToolkit_LIBRARY_DIR}"
  PATH_SUFFIXES stubs NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
execute_process(COMMAND "${CMAKE_NM}" -D --defined-only "${CUDA_DRIVER_STUB}"
  OUTPUT_VARIABLE exported COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " cu[A-Z][A-Za-z0-9_]+" functions "${exported}")
write_table(driver_functions.inc "${functions}" "^ (.+)$" "DRIVER_FUNCTION(\\1)")

# The CUDA version that brought each form of a function. The names of their types tell it.
find_file(driver_header cuda.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE REQUIRED
  NO_CMAKE_FIND_ROOT_PATH)
cmake_path(GET driver_header PARENT_PATH headers)
file(GLOB typedef_headers "${headers}/cuda*Typedefs.h")
set(forms "")
foreach(header IN LISTS typedef_headers)
  file(READ "${header}" text)
  string(REGEX MATCHALL "\\*PFN_cu[A-Za-z0-9]+_v[0-9]+[_a-z]*" found "${text}")
  list(APPEND forms ${found})
endforeach()
list(REMOVE_DUPLICATES forms)
write_table(driver_forms.inc "${forms}" "^.PFN_(cu[A-Za-z0-9]+)_v([0-9]+)(.*)$"
  "{\"\\1\", \\2, \"\\3\"},")

# The names of its errors.
file(READ "${driver_header}" text)
string(REGEX MATCHALL "CUDA_(SUCCESS|ERROR_[A-Z0-9_]+) += [0-9]+" errors "${text}")
write_table(driver_errors.inc "${errors}" "^([A-Z0-9_]+) += ([0-9]+)$" "{\\2, \"\\1\"},")
