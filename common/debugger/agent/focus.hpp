/// @file
/// Changes the thread in focus.
///
/// On a GPU the other warps are usually at the breakpoint too. Here they run one after the other,
/// so the timeline moves to the moment at which the wanted thread makes the same pass through the
/// same instruction.
#pragma once

#include "debugger/agent/hit.hpp"

namespace course::debugger {

/// The thread that a move of the focus names. Throws Error if the launch has no such thread.
ThreadId wanted_thread(const Move& move, const ThreadId& focus, const sim::Launch& launch);

/// Moves to when `wanted` is where `focus` is now, unless that is before `earliest`. False if there
/// is no such moment, and the timeline is then where it was.
bool meet(Timeline& timeline, const ThreadId& focus, const ThreadId& wanted, Time earliest = 0);

/// With `in_place`, a thread that is under way is shown where it is. Throws Error if the thread
/// cannot be shown.
Hit change_focus(Timeline& timeline, const ThreadId& focus, const ThreadId& wanted, bool in_place);

}  // namespace course::debugger
