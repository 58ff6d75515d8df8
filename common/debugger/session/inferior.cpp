#include "debugger/session/inferior.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <system_error>

namespace course::debugger {
namespace {

constexpr int poll_milliseconds = 20;

/// Ctrl-C is for the debugger. The terminal sends it to the program too, which inherits this mask.
class InterruptBlocked {
 public:
  InterruptBlocked() {
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, &before_);
  }
  InterruptBlocked(const InterruptBlocked&) = delete;
  InterruptBlocked& operator=(const InterruptBlocked&) = delete;
  ~InterruptBlocked() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// All that can be read at once.
std::string drained(support::Descriptor& descriptor) {
  constexpr std::size_t most = 1 << 20;
  std::string text;
  for (pollfd readable{descriptor.get(), POLLIN, 0};
       text.size() < most && poll(&readable, 1, 0) > 0;) {
    std::array<char, 4096> piece;
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor.get(), piece.data(), piece.size()));
    if (count <= 0) {
      descriptor.close();
      break;
    }
    text.append(piece.data(), static_cast<std::size_t>(count));
  }
  return text;
}

}  // namespace

Inferior::Inferior(support::Process process, const Traps& traps) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  socket_ = support::Descriptor(ends[0]);
  channel_ = Channel(ends[0], ends[0]);
  const support::Descriptor low(ends[1]);
  const support::Descriptor inherited(fcntl(low.get(), F_DUPFD, support::channel_descriptor + 1));
  process.environment[socket_variable] = std::to_string(inherited.get());
  send(traps);
  const InterruptBlocked blocked;
  child_.emplace(process);
}

std::optional<Reply> Inferior::poll_reply(int also,
                                          const std::function<void(std::string_view)>& print) {
  if (outcome_) return std::nullopt;
  auto message = channel_.receive(false);
  if (!message) {
    std::array<pollfd, 4> watched{{{channel_.is_closed() ? -1 : socket_.get(), POLLIN, 0},
                                   {child_->out.get(), POLLIN, 0},
                                   {child_->channel.get(), POLLIN, 0},
                                   {also, POLLIN, 0}}};
    poll(watched.data(), watched.size(), poll_milliseconds);
    message = channel_.receive(false);
  }
  if (const auto status = message ? std::nullopt : child_->poll_status()) {
    outcome_ = {.ending = WIFEXITED(*status) ? support::Ending::exited : support::Ending::signalled,
                .code = WIFEXITED(*status) ? WEXITSTATUS(*status) : WTERMSIG(*status)};
  }
  drained(child_->channel);  // A check's verdict is known already.
  if (const std::string output = drained(child_->out); !output.empty()) print(output);
  return message ? std::optional(decode_reply(*message)) : std::nullopt;
}

}  // namespace course::debugger
