# How each part of common/ and its tests are compiled.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The linker does not escape spaces in its list of inputs, and ninja would link again every time.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# A learner waits for the first build, and most of that is spent parsing library headers.
option(CMAKE_UNITY_BUILD "Compile several files of a part together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 8)
option(COURSE_WERROR "Treat compiler warnings as errors" OFF)

# course_part(TARGET): the include root and warnings that all our code shares.
function(course_part target)
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/common")
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
    $<$<BOOL:${COURSE_WERROR}>:-Werror>)
endfunction()

# course_tests(PART LIBRARY...): one Catch2 program from the *_test.cpp files in this folder. CTest
# lists each of its cases as "PART: name".
include(Catch)
function(course_tests part)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(test-${part} ${sources})
  course_part(test-${part})
  target_link_libraries(test-${part} PRIVATE Catch2::Catch2WithMain ${ARGN})
  # Catch2 exits with 4 if a case is skipped.
  catch_discover_tests(test-${part} TEST_PREFIX "${part}: "
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    PROPERTIES LABELS course ENVIRONMENT COURSE_NO_BUILD=1 SKIP_RETURN_CODE 4)
endfunction()

# lesson_test_label(VARIABLE MANIFEST): `course`, or `slow` for a lesson that needs a package which
# the first `make` does not install.
function(lesson_test_label variable manifest)
  file(STRINGS "${manifest}" fetches REGEX "^needs *=.*(nvrtc|pytorch)")
  if(fetches)
    set(${variable} slow PARENT_SCOPE)
  else()
    set(${variable} course PARENT_SCOPE)
  endif()
endfunction()
