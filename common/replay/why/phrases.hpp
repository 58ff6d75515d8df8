/// @file
/// What an answer calls threads, elements and the origins of values.
#pragma once

#include <string>
#include <vector>

#include "replay/why/value_graph.hpp"

namespace course::replay {

/// "5", or "(1, 2)" in a shape of several dimensions.
std::string position_name(std::uint64_t index, const model::Dim3& shape);

/// "thread 5 of block 1"
std::string thread_name(const Thread& thread);

/// "launch 2 (scale)"
std::string launch_name(const LaunchRecord& launch);

/// "in[0] to in[99] and in[200]", or "b[5], b[69] ... b[4037]". It sorts the indices, and drops
/// those that repeat.
std::string elements_name(const Array& array, std::vector<std::int64_t>& indices);

/// Where a thread has an operand from: "in[5]", "line 12", "line 12 in thread 21", "threadIdx.x".
std::string input_name(const ValueGraph& graph, const Value& input, const Value& user);

/// How bytes came to be in memory, as a participle: "copied from the host at a.cu:20".
std::string how_written(const ValueGraph& graph, const Value& writer);

}  // namespace course::replay
