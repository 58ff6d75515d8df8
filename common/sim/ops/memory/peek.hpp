/// @file
/// What a program does with the values that it reads beside its atomics. A peek is a plain load
/// that only saves an atomic, as in `if (*left > 0) seat = atomicSub(left, 1)`.
#pragma once

#include "sim/compile/function_compiler.hpp"

namespace course::sim {

/// Whether a stale value would do no harm, because an atomic at the same address has the last word.
bool is_peek(const FunctionCompiler& compiler, const ptx::Instruction& load);

/// Whether the program may compare an atomic's result with something, as it does with a ticket to
/// learn whether it came last.
bool may_test_result(const FunctionCompiler& compiler, const ptx::Instruction& atomic);

}  // namespace course::sim
