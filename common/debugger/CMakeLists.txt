# The debugger needs two libraries that the first `make` does not install. `scripts/course debug`
# fetches them, and leaves a link to them in the build folder.
set(libraries "${CMAKE_BINARY_DIR}/debugger-libraries")
file(GLOB is_installed CONFIGURE_DEPENDS "${libraries}/include/dwarf.h")
if(NOT is_installed)
  return()
endif()
file(REAL_PATH "${libraries}" libraries)
include(../device/stand_in/StandIn.cmake)

# debugger_sources(TARGET FOLDER...): each folder is one translation unit.
function(debugger_sources target)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  target_include_directories(${target} SYSTEM PRIVATE "${libraries}/include")
endfunction()

# What the session and the agent both use. A breakpoint's condition runs for every thread.
add_library(debugger-core STATIC)
course_part(debugger-core)
debugger_sources(debugger-core symbols values protocol)
target_compile_options(debugger-core PRIVATE -Og)
target_link_libraries(debugger-core PUBLIC support ptx binary toolchain views
  PRIVATE nlohmann_json::nlohmann_json "${libraries}/lib/libdw.so" "${libraries}/lib/libelf.so")

tool_library(debugger-agent)
debugger_sources(debugger-agent kernel agent)
target_link_libraries(debugger-agent PRIVATE debugger-core)

# `course` with one more command, so that the first `make` need not compile any of this.
add_executable(course-debugger ../cli/debug/debug_command.cpp $<TARGET_OBJECTS:course>)
course_part(course-debugger)
debugger_sources(course-debugger session prompt dap)
target_link_libraries(course-debugger PRIVATE cli debugger-core nlohmann_json::nlohmann_json
  "${libraries}/lib/libedit.so")
add_dependencies(course-debugger course-run debugger-agent)
