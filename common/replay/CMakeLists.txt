# The tool behind `course trace` and `course why`. The first of those commands builds it.
include(../device/stand_in/StandIn.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
tool_library(replay ${sources})
target_link_libraries(replay PRIVATE binary support fmt::fmt nlohmann_json::nlohmann_json)

# The files that need JSON share a unit, so that its header is parsed once.
set_target_properties(replay PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  set(unit recording)
  if(source MATCHES "/(trace/[a-z_]+|tool|surveyor|investigator)\\.cpp$")
    set(unit tools)
  elseif(source MATCHES "/(value_graph|wgmma_operands|evaluation|formula|slice|phrases|answer)\\.cpp$")
    set(unit answer)
  endif()
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${unit})
endforeach()
