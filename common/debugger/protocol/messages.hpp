/// @file
/// What the debugger's session says to its agent in the simulated program, and what comes back.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "debugger/symbols/where.hpp"
#include "model/location.hpp"

namespace course::debugger {

/// The environment variable that names the descriptor of the agent's socket.
inline constexpr const char* socket_variable = "COURSE_DEBUGGER_SOCKET";

struct Trap {
  int number = 0;
  Where where;
  std::string condition;
};

/// Replaces the enabled breakpoints, and says which watchpoints are enabled. It has no answer.
struct Traps {
  std::vector<Trap> breakpoints;
  std::vector<int> watchpoints;
};

/// Asks a running kernel to stop, or takes that back.
struct Interrupt {
  bool wanted = true;
};

/// Lets a stopped kernel go on. The next Stop, or the end of the program, is the answer.
struct Move {
  enum class Kind : std::uint8_t {
    resume,
    next,
    step,
    until,    ///< Like `next`, but it does not go back in a loop
    advance,  ///< To `where`, or until the function returns
    finish,
    next_instruction,
    step_instruction,
    focus,
  };
  Kind kind = Kind::resume;
  bool backwards = false;
  int frame = 0;
  Where where;
  /// For `focus`. What is empty or -1 stays as it is.
  std::vector<std::uint32_t> block, thread;
  int warp = -1, lane = -1;
  int history = 0;  ///< For `finish`: the number that a returned value gets
};

/// A question to a stopped kernel.
struct Query {
  enum class Kind : std::uint8_t {
    print,     ///< Keeps the value as `$number`
    evaluate,  ///< Gives one variable
    children,  ///< The members or elements of the expression
    whatis,
    ptype,
    examine,  ///< `number` units of `unit` bytes
    locals,
    arguments,
    frames,
    lanes,
    who,
    watch,  ///< Becomes watchpoint `number`. The format is 'w', 'r' or 'a'
    registers,
    disassemble,
    kernels,
    blocks,
    threads,
  };
  Kind kind = Kind::print;
  std::string expression;
  char format = 0;
  int number = 0, unit = 0;
  int frame = 0;
  int history = 0;  ///< How many values have been printed
};

using Request = std::variant<Traps, Interrupt, Move, Query>;

struct Frame {
  std::string function;
  std::string shape;      ///< For a kernel: "<<<(4,1,1),(64,1,1)>>>"
  std::string arguments;  ///< "in=0x7f00, n=256"
  model::Location location;
  bool is_system = false;
};

struct NamedValue {
  std::string name, value, type;
  std::string expression;  ///< It gives this value again
  bool has_children = false;
};

struct Answer {
  std::string error;
  std::string text;
  std::vector<NamedValue> values;
  std::vector<Frame> frames;
};

struct Focus {
  int kernel = 0;  ///< Launches are numbered from 0
  model::Dim3 block, thread;
  unsigned warp = 0, lane = 0;

  bool operator==(const Focus&) const = default;
};

struct Stop {
  enum class Reason : std::uint8_t {
    step,
    breakpoint,
    watchpoint,
    finding,
    interrupt,
    focus,
    refusal,  ///< The move was not made, and `message` says why
    notice,   ///< It ended in another way, which `message` describes
  };
  Reason reason = Reason::step;
  int number = 0;  ///< Of the breakpoint or watchpoint
  std::string message;
  std::vector<int> expired;  ///< Watchpoints whose block or function has ended

  Focus focus;
  Frame frame;    ///< The innermost that is in the program's own source
  int level = 0;  ///< That frame's number
  bool in_new_frame = true;
  std::string instruction;
  std::string returned;  ///< After `finish`
};

using Reply = std::variant<Answer, Stop>;

}  // namespace course::debugger
