#include "debugger/dap/adapter.hpp"

#include <sys/mman.h>

#include <cstdio>

#include "debugger/dap/editor_view.hpp"
#include "debugger/error.hpp"
#include "debugger/prompt/console.hpp"
#include "support/descriptor.hpp"
#include "support/files.hpp"
#include "support/scan.hpp"

namespace course::debugger {
namespace {

/// Thrown to leave, even while the program runs.
struct Disconnected {};

const std::map<std::string, Json (EditorView::*)(const Json&)> questions = {
    {"setBreakpoints", &EditorView::set_breakpoints},
    {"setFunctionBreakpoints", &EditorView::set_function_breakpoints},
    {"dataBreakpointInfo", &EditorView::data_breakpoint_info},
    {"setDataBreakpoints", &EditorView::set_data_breakpoints},
    {"threads", &EditorView::threads},
    {"stackTrace", &EditorView::stack_trace},
    {"scopes", &EditorView::scopes},
    {"variables", &EditorView::variables},
    {"evaluate", &EditorView::evaluate},
};

const std::map<std::string, Move> moves = {
    {"continue", {Move::Kind::resume}},     {"next", {Move::Kind::next}},
    {"stepIn", {Move::Kind::step}},         {"stepOut", {Move::Kind::finish}},
    {"stepBack", {Move::Kind::next, true}}, {"reverseContinue", {Move::Kind::resume, true}},
};

/// Sends what is written to stderr to the editor instead.
class ForwardedErrors {
 public:
  explicit ForwardedErrors(Connection& editor) : editor_(editor) {
    dup2(file_.get(), STDERR_FILENO);
  }
  ForwardedErrors(const ForwardedErrors&) = delete;
  ForwardedErrors& operator=(const ForwardedErrors&) = delete;
  ~ForwardedErrors() {
    dup2(original_.get(), STDERR_FILENO);
    std::string text(lseek(file_.get(), 0, SEEK_END), '\0');
    if (pread(file_.get(), text.data(), text.size(), 0) > 0) editor_.print(text, "stderr");
  }

 private:
  Connection& editor_;
  support::Descriptor file_{memfd_create("errors", MFD_CLOEXEC)}, original_{dup(STDERR_FILENO)};
};

const char* reason_for_editor(Stop::Reason reason) {
  switch (reason) {
    case Stop::Reason::breakpoint:
      return "breakpoint";
    case Stop::Reason::watchpoint:
      return "data breakpoint";
    case Stop::Reason::finding:
      return "exception";
    case Stop::Reason::interrupt:
      return "pause";
    default:
      return "step";
  }
}

class Adapter {
 public:
  explicit Adapter(const TargetBuilder& build) : build_(build) {}

  /// Handles the requests that have come. With `wait` it goes on until the editor leaves.
  void handle_requests(bool wait) {
    while (const auto request = editor_.receive(wait)) {
      try {
        handle(*request);
      } catch (const std::runtime_error& error) {
        editor_.refuse(*request, error.what());
      } catch (const Json::exception& error) {
        editor_.refuse(*request, std::string("The request is not valid: ") + error.what());
      }
    }
    if (editor_.is_closed()) throw Disconnected{};
  }

 private:
  void handle(const Json& request) {
    const std::string command = request["command"];
    const Json& arguments = request["arguments"];
    if (!session_ || !session_->is_running()) interrupt_requested = 0;
    if (command == "initialize") return editor_.respond(request, capabilities());
    if (command == "launch") return launch(request);
    if (command == "setExceptionBreakpoints") return editor_.respond(request);
    if (command == "disconnect") {
      editor_.respond(request);
      throw Disconnected{};
    }
    if (command == "configurationDone") {
      is_configured_ = true;
      editor_.respond(request);
      return start_if_ready();
    }
    if (!session_) throw Error("No program has been launched.");
    if (command == "pause") {
      interrupt_requested = 1;
      return editor_.respond(request);
    }
    if (command == "evaluate" && arguments.value("context", "") == "repl")
      return run_typed(request);
    if (const auto question = questions.find(command); question != questions.end())
      return editor_.respond(request, (*view_.*question->second)(arguments));
    if (!moves.contains(command)) throw Error("The debugger does not support `{}`.", command);
    make_move(request, moves.at(command));
  }

  static Json capabilities() {
    return {{"supportsConfigurationDoneRequest", true}, {"supportsConditionalBreakpoints", true},
            {"supportsFunctionBreakpoints", true},      {"supportsDataBreakpoints", true},
            {"supportsEvaluateForHovers", true},        {"supportsStepBack", true}};
  }

  void launch(const Json& request) {
    if (session_) throw Error("A program has been launched already.");
    const Json& arguments = request["arguments"];
    LaunchRequest wanted{arguments.value("files", std::vector<std::string>{}),
                         arguments.value("args", std::vector<std::string>{}),
                         arguments.value("nvcc", ""), arguments.value("device", "")};
    if (arguments.contains("program"))
      wanted.files.insert(wanted.files.begin(), arguments["program"]);
    if (arguments.contains("lesson")) wanted.files = {arguments["lesson"]};
    if (arguments.contains("cwd"))
      std::filesystem::current_path(arguments["cwd"].get<std::string>());
    {
      const ForwardedErrors forwarded(editor_);
      Target target = build_(wanted);
      target.process.streams = support::Streams::merge;
      session_.emplace(std::move(target));
    }
    view_.emplace(*session_);
    console_.emplace(*session_, [this](std::string_view text) { typed_output_ += text; });
    session_->on_output = [this](std::string_view text) { editor_.print(text, "stdout"); };
    session_->on_event = [this](const Event& event) { announce(event); };
    session_->while_running = [this] { handle_requests(false); };
    session_->wakeup_descriptor = STDIN_FILENO;
    if (arguments.value("stopOnEntry", false)) session_->add_breakpoint({any_kernel}, "", true);
    if (session_->target.is_lesson()) editor_.print(session_->target.description + "\n");
    // Breakpoints can be placed only once the program is built.
    editor_.announce("initialized");
    editor_.respond(request);
    start_if_ready();
  }

  void start_if_ready() {
    if (session_ && is_configured_ && !std::exchange(has_started_, true)) tell_why(session_->run());
  }

  void make_move(const Json& request, const Move& move) {
    session_->require_can_move(move);
    if (const Stop* stop = session_->stop()) session_->frame = stop->level;
    editor_.respond(request, {{"allThreadsContinued", true}});
    tell_why(session_->move(move));
  }

  /// The debug console takes the prompt's commands, and expressions on their own.
  void run_typed(const Json& request) {
    if (session_->is_running()) throw Error("The program is running.");
    const Json& arguments = request["arguments"];
    const std::string line = arguments.at("expression");
    if (session_->stop() != nullptr) session_->frame = view_->level_in(arguments);
    try {
      return editor_.respond(request, view_->evaluate(arguments));
    } catch (const Error&) {
      if (!Console::names_command(line)) throw;
    }
    const bool has_worked = console_->execute(line);
    const std::string output(support::trim_view(std::exchange(typed_output_, "")));
    if (!has_worked) throw Error("{}", output);
    editor_.respond(request, {{"result", output}, {"variablesReference", 0}});
  }

  void tell_why(const Event& event) {
    const auto* stop = std::get_if<Stop>(&event);
    if (stop != nullptr && !stop->message.empty()) editor_.print(stop->message + "\n");
  }

  void announce(const Event& event) {
    view_->forget_references();
    if (const auto* exit = std::get_if<Exit>(&event)) {
      const bool was_signalled = exit->outcome.ending == support::Ending::signalled;
      editor_.announce("exited", {{"exitCode", exit->outcome.code + (was_signalled ? 128 : 0)}});
      return editor_.announce("terminated");
    }
    Json body{{"reason", "pause"}, {"threadId", focus_thread}, {"allThreadsStopped", true}};
    if (const auto* stop = std::get_if<Stop>(&event)) {
      body["reason"] = reason_for_editor(stop->reason);
      if (stop->number != 0) body["hitBreakpointIds"] = Json::array({stop->number});
      if (stop->reason == Stop::Reason::finding) body["text"] = stop->message;
    }
    editor_.announce("stopped", body);
  }

  const TargetBuilder& build_;
  Connection editor_;
  std::optional<Session> session_;
  std::optional<EditorView> view_;
  std::optional<Console> console_;
  std::string typed_output_;
  bool is_configured_ = false, has_started_ = false;
};

}  // namespace

void serve_editor(const TargetBuilder& build) {
  try {
    Adapter(build).handle_requests(true);
  } catch (const Disconnected&) {
    return;
  }
}

}  // namespace course::debugger
