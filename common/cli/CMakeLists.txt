# An object library, so that each command's file can register itself and tests can link the rest.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
# Only course-debugger has this command: see common/debugger.
list(FILTER sources EXCLUDE REGEX "/debug_command\\.cpp$")
add_library(cli OBJECT ${sources})
course_part(cli)
target_link_libraries(cli
  PUBLIC support toolchain ptx binary views CUDA::toolkit ${CMAKE_DL_LIBS}
  PRIVATE nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
set_target_properties(cli PROPERTIES UNITY_BUILD_BATCH_SIZE 12)
set_property(SOURCE places.cpp PROPERTY COMPILE_DEFINITIONS
  COURSE_CONFIGURED_ROOT="${PROJECT_SOURCE_DIR}")

add_executable(course main.cpp)
course_part(course)
target_link_libraries(course PRIVATE cli CLI11::CLI11)
target_compile_definitions(course PRIVATE COURSE_VERSION="${PROJECT_VERSION}")
