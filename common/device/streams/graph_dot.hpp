/// \file
/// Draws a graph in Graphviz's DOT language.
#pragma once

#include "device/streams/graph.hpp"

namespace course::device {

/// Throws Failure if the file cannot be written.
void write_dot_file(const Graph& graph, const char* path);

}  // namespace course::device
