/// @file
/// The environment variables that the simulator reads when a program starts. All are optional.
#pragma once

namespace course::model::env {

/// The simulated GPU: "sm_90", "RTX 3090". "none" is a machine with no GPU.
inline constexpr const char* gpu = "COURSE_SIM_GPU";
/// The newest CUDA that the simulated driver supports, as nvidia-smi shows it: "12.4".
inline constexpr const char* driver = "COURSE_SIM_DRIVER";
/// The simulated GPU's memory in bytes, or with a suffix: "512M", "2G".
inline constexpr const char* memory = "COURSE_SIM_MEMORY";
/// A file to keep the JSON report in. It is whole and current however the program ends.
inline constexpr const char* report = "COURSE_SIM_REPORT";
/// Seeds the virtual clock.
inline constexpr const char* seed = "COURSE_SIM_SEED";
/// How many cores run a kernel's blocks.
inline constexpr const char* cores = "COURSE_SIM_CORES";
/// "1" counts sectors, bank conflicts and the rest for each source line.
inline constexpr const char* profile = "COURSE_SIM_PROFILE";
/// Seconds after which the program is stopped as SIGTERM stops it.
inline constexpr const char* time_limit = "COURSE_SIM_TIME_LIMIT";
/// Seconds after which something else will stop the program. A run that needs longer says so early.
inline constexpr const char* time_allowed = "COURSE_SIM_TIME_ALLOWED";
/// "0" simulates every launch, even one that repeats an earlier launch exactly.
inline constexpr const char* replay = "COURSE_SIM_REPLAY";
/// "1" prints no findings and leaves the exit code alone, for a program that uses probe().
inline constexpr const char* quiet = "COURSE_SIM_QUIET";
/// "1" says on stderr which image each module loads, and why.
inline constexpr const char* show_images = "COURSE_SIM_SHOW_IMAGES";
/// The library of a tool, such as the debugger, to load. The program's children do not inherit it.
inline constexpr const char* tool = "COURSE_SIM_TOOL";

}  // namespace course::model::env
