/// @file
/// The targets that make a drill's answer fast, beside those of grading/cost.hpp.
#pragma once

#include <string>
#include <vector>

#include "grading/cost.hpp"
#include "grading/drill/problem.hpp"

namespace course::grading::drill {

/// Counts for a Mark.
/// @{
double bytes_loaded(const Counters& c);    ///< From global memory, as whole sectors
double load_requests(const Counters& c);   ///< To global memory
double store_requests(const Counters& c);  ///< To global memory
double global_atomics(const Counters& c);  ///< Once for each thread
double all_atomics(const Counters& c);     ///< Those in shared memory too
double instructions(const Counters& c);    ///< Of PTX, once for each warp
double barriers(const Counters& c);        ///< Once for each warp
/// @}

/// The sectors of all loads, stores and atomics in global memory hold at most this many times
/// Problem::data_bytes(). Scattered accesses, repeated loads and further passes all count.
void require_traffic(const Cost& cost, const Problem& problem, double at_most,
                     const std::string& advice);

void require_few_launches(const Cost& cost, int at_most, const std::string& advice);
/// One kernel is all that is queued: there is no second one, and no copy or memset.
void require_one_operation(const Cost& cost, const std::string& advice);

/// The sm_86 SASS of a kernel that ran has such an instruction: "IDP.4A", "LDG.128". It could be in
/// code that never runs, so add a target that only its use can meet.
void require_in_sass(const Cost& cost, const std::string& pattern, const std::string& advice);
/// That of no kernel that ran has any of these.
void require_not_in_sass(const Cost& cost, const std::vector<std::string>& patterns,
                         const std::string& advice);

/// Opcodes that PTX and SASS spell alike, but for their case: "redux", "shfl".
struct Opcodes {
  std::string has, lacks;
};
/// The image that a GPU such as "sm_90" would load has one opcode and lacks the other, in the
/// kernel that ran first.
void require_code_for(const Cost& cost, const std::string& gpu, const Opcodes& opcodes,
                      const std::string& advice);

/// Each of these GPUs, such as "sm_89", finds a cubin, and need not compile PTX as it starts.
void require_cubins_for(const std::vector<std::string>& gpus);
/// The program holds at most this many cubins and PTX texts together.
void require_few_images(int at_most, const std::string& advice);

}  // namespace course::grading::drill
