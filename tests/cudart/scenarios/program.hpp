#pragma once

inline constexpr const char* scenarios_program = COURSE_TEST_PROGRAMS "/scenarios";
/// Has the scenarios of host_code.cuh, built with -O2.
inline constexpr const char* optimized_scenarios_program =
    COURSE_TEST_PROGRAMS "/optimized-scenarios";
