#include "grading/session.hpp"

#include <unistd.h>

#include <array>
#include <csignal>

#include "support/descriptor.hpp"
#include "support/process.hpp"

namespace course::grading::session {
namespace {

constexpr std::array handled_signals{SIGINT, SIGILL, SIGFPE, SIGSEGV, SIGTERM, SIGABRT};
std::array<struct sigaction, handled_signals.size()> saved_actions;
stack_t saved_stack;

std::string take_token() {
  std::string token = setting(protocol::token);
  unsetenv(protocol::token);
  return token;
}

// Taken as this library loads, which is before any of the answer's code runs.
const std::string secret_token = take_token();

}  // namespace

CaseState& current() {
  static CaseState state;
  return state;
}

std::string setting(const char* name) { return support::environment_variable(name).value_or(""); }

void send(protocol::Kind kind, const std::string& text) {
  support::write_all(support::channel_descriptor, protocol::encode(secret_token, {kind, text}));
}

void end_with(protocol::Kind kind, const std::string& text) {
  if (kind != protocol::Kind::finished) send(kind, text);
  send(protocol::Kind::finished, "");
  _exit(0);
}

void save_signal_handlers() {
  for (std::size_t i = 0; i < handled_signals.size(); ++i) {
    sigaction(handled_signals[i], nullptr, &saved_actions[i]);
  }
  sigaltstack(nullptr, &saved_stack);
}

void restore_signal_handlers() {
  for (std::size_t i = 0; i < handled_signals.size(); ++i) {
    sigaction(handled_signals[i], &saved_actions[i], nullptr);
  }
  sigaltstack(&saved_stack, nullptr);
}

}  // namespace course::grading::session
