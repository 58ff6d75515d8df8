/// @file
/// Answers the session's questions about a stopped kernel. These functions throw Error.
#pragma once

#include "debugger/agent/agent.hpp"

namespace course::debugger {

Answer answer_query(const Query& query, const Thread& thread, Agent& agent);

Frame describe_frame(const Thread& thread, const Activation& activation);

// These are in instructions.cpp.

/// "%r1 = 3, %r2 = 4": the results of the instruction at a pc, or else its sources.
std::string describe_operands(const Thread& thread, std::uint32_t pc, bool results);
/// The thread's next instruction, with what its sources hold.
std::string describe_instruction(const Thread& thread);
std::string list_registers(const Query& query, const Thread& thread);
std::string list_instructions(const Query& query, const Thread& thread);

// These are in tables.cpp.

std::string list_lanes(const Query& query, const Thread& thread, const History& history);
std::string list_kernels(const Thread& thread);
std::string list_blocks(const Thread& thread);
std::string list_threads(const Thread& thread);

}  // namespace course::debugger
