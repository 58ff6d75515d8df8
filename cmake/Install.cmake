# `cmake --install` and CPack: `course run`, `inspect` and `explain` with the simulator.
# The libraries that they need go in a folder of their own, where they hide none of the system's.

# install_with_libraries(TARGET FOLDER RPATH)
function(install_with_libraries target folder rpath)
  # Otherwise CMake pads the search path of what it builds with empty entries, and to the loader an
  # empty entry is the working directory.
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "${rpath}" BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} RUNTIME_DEPENDENCY_SET libraries DESTINATION ${folder})
  # The compiler and LDFLAGS add folders of this machine, which could come first. CMake keeps those.
  install(CODE "file(RPATH_SET NEW_RPATH [[${rpath}]]
    FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\")")
endfunction()

install_with_libraries(course bin "$ORIGIN/../lib/course")
install_with_libraries(cudart lib "$ORIGIN/course")
foreach(stand_in IN LISTS on_demand_stand_ins)
  install_with_libraries(${stand_in} lib/simulated "$ORIGIN/../course")
endforeach()
install_with_libraries(device lib/course "$ORIGIN/")
install_with_libraries(cublas-core lib/course "$ORIGIN/")
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/course
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
install(DIRECTORY common/course DESTINATION include)
install(FILES LICENSE DESTINATION share/doc/kernel-to-cubin)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "kernel-to-cubin-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
