# How the device, and each library that stands in for one of NVIDIA's, is compiled and linked.
include_guard(GLOBAL)
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ has_static_libstdcxx)

# simulator_library(TARGET VERSION_SCRIPT): a shared library that can be loaded into any program.
function(simulator_library target version_script)
  course_part(${target})
  set(own_library "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/own_library.cpp")
  target_sources(${target} PRIVATE "${own_library}")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS "${version_script}")
  # A learner waits for this to compile, and kernels, not calls, take the time when it runs.
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og> -fno-semantic-interposition)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE
    "LINKER:--version-script=${version_script}"
    LINKER:--wrap=__cxa_atexit
    LINKER:--exclude-libs,ALL
    LINKER:-Bsymbolic-functions
    LINKER:-z,nodelete)
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    # A caller can pass any int for an enum, and the API must read it to refuse it.
    target_compile_options(${target} PRIVATE -fno-sanitize=enum)
    return()
  endif()
  # The device exports only its own namespace, so a C API that reaches past it must fail to link.
  target_link_options(${target} PRIVATE LINKER:--no-undefined)
  # `make shell` preloads it into every program, and the system's own have the system's libstdc++,
  # which may be older than this compiler's.
  if(has_static_libstdcxx)
    target_link_options(${target} PRIVATE -static-libstdc++)
  endif()
endfunction()

# stand_in_library(TARGET SONAME VERSION_SCRIPT): a C API over the device, which the loader takes
# for NVIDIA's library of that name once it is preloaded. The version script must not hide the
# functions of file_calls.cpp, or give them a version.
function(stand_in_library target soname version_script)
  simulator_library(${target} "${version_script}")
  # Only a preloaded library comes before the C library, so the device cannot hold these itself.
  set(file_calls "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/file_calls.cpp")
  target_sources(${target} PRIVATE "${file_calls}")
  # They must not meet the C library's declarations in one translation unit.
  set_source_files_properties("${file_calls}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set(nvrtc_calls "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/nvrtc_calls.cpp")
  # Its dlsym must end in a tail call, in every kind of build.
  set_source_files_properties("${nvrtc_calls}" PROPERTIES COMPILE_OPTIONS -O2)
  set(other_calls "${nvrtc_calls}")
  # A sanitizer has its own malloc, which must stay the only one, and which reads the clock.
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    list(APPEND other_calls "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/clock_calls.cpp"
      "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/heap_calls.cpp")
  endif()
  target_sources(${target} PRIVATE ${other_calls})
  set_source_files_properties(${other_calls} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME course-${target} NO_SONAME ON)
  target_link_options(${target} PRIVATE "LINKER:-soname,${soname}")
  target_link_libraries(${target} PRIVATE device)
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endfunction()

# tool_library(TARGET SOURCE...): lib/course/libcourse-TARGET.so, which holds a Tool. See
# device/base/tool.hpp.
function(tool_library target)
  add_library(${target} MODULE ${ARGN})
  simulator_library(${target} "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/tool.map")
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME course-${target}
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/course")
  target_link_libraries(${target} PRIVATE device sim sim-internals)
endfunction()

# on_demand_stand_in(TARGET SONAME VERSION_SCRIPT): a C API over the device that only the programs
# which ask for it load. It is lib/simulated/SONAME, a folder that comes first on the loader's path
# in a simulated run. The link beside it, as libcuda.so for libcuda.so.1, is for -l and dlopen.
function(on_demand_stand_in target soname version_script)
  simulator_library(${target} "${version_script}")
  set(folder "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/simulated")
  string(REGEX MATCH "^lib(.+)\\.so\\.([0-9]+)$" whole "${soname}")
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME "${CMAKE_MATCH_1}"
    SOVERSION "${CMAKE_MATCH_2}"
    LIBRARY_OUTPUT_DIRECTORY "${folder}")
  target_link_libraries(${target} PRIVATE device)
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  # To preload it takes a name that no folder of NVIDIA's has.
  file(MAKE_DIRECTORY "${folder}")
  file(CREATE_LINK "${soname}" "${folder}/libcourse-${soname}" SYMBOLIC)
  install(FILES "${folder}/libcourse-${soname}" DESTINATION lib/simulated)
  set_property(GLOBAL APPEND PROPERTY ON_DEMAND_STAND_INS ${target})
endfunction()
