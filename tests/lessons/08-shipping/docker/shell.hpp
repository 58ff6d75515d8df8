/// @file
/// Follows a shell script over a FileTree. A real shell would act on the grader's own machine.
#pragma once

#include "file_tree.hpp"

#include <fmt/format.h>

#include <utility>

namespace docker {

/// What a command inherits from the one that starts it.
struct Process {
  fs::path folder = "/";
  Variables environment;
  int depth = 0;  ///< How many commands it is nested in
  bool is_root = true;

  [[nodiscard]] Process child() const {
    if (depth > 100)
      throw BuildError("these commands nest too deeply, or start each other for ever.");
    return {folder, environment, depth + 1, is_root};
  }
};

struct Result {
  std::string failure;  ///< Why the command failed. Empty if it did not
  std::string output;

  [[nodiscard]] bool ok() const { return failure.empty(); }
};

/// A script that this shell cannot read.
struct SyntaxError : BuildError {
  using BuildError::BuildError;
};

inline bool is_assignment(std::string_view word) {
  const std::size_t end = end_of_name(word, 0);
  return end > 0 && word.substr(end).starts_with('=');
}

/// Runs a script as it parses it. Each rule takes `active`, which is false in a branch that is not
/// taken. `case`, `while` and `until` are passed over, and taken to succeed.
class Shell {
 public:
  using Launcher = std::function<Result(const Words& argv, const Process&)>;

  Shell(FileTree& files, Launcher launch, const Process& parent)
      : files_(files), launch_(std::move(launch)), state_{.process = parent.child()} {}

  void stop_on_error() { state_.stops_on_error = true; }

  Result run(const std::string& script) && {
    read_tokens(support::replace_all(script, "\\\n", ""));
    Result result = list(true);
    if (!peek().empty()) refuse();
    return result;
  }

 private:
  // What a subshell copies.
  struct State {
    Process process;
    Variables unexported;
    bool stops_on_error = false;
    bool exited = false;
  };

  void read_tokens(std::string_view script) {
    for (std::size_t at = 0, end = 0; at < script.size(); at = end) {
      const std::string_view rest = script.substr(at);
      if (rest.starts_with('#')) {
        end = std::min(script.find('\n', at), script.size());
        continue;
      }
      try {
        end = std::max(at + 1, end_of_word(script, at, " \t\n;&|()<>"));
      } catch (const BuildError& error) {
        throw SyntaxError(error.what());
      }
      for (const std::string_view symbol :
           {"&&", "||", ">>", ">&", "&>", "<<", "1>", "2>", "1>>", "2>>", "1>&", "2>&"}) {
        if (rest.starts_with(symbol)) end = at + symbol.size();
      }
      if (rest[0] != ' ' && rest[0] != '\t') tokens_.emplace_back(script.substr(at, end - at));
    }
  }

  [[nodiscard]] std::string peek() const { return next_ < tokens_.size() ? tokens_[next_] : ""; }

  [[noreturn]] void refuse() const {
    throw SyntaxError(peek().empty() ? "the command ends too soon."
                                     : fmt::format("the shell does not expect `{}` here.", peek()));
  }

  bool accept(std::string_view token) { return peek() == token && ++next_ > 0; }

  void expect(std::string_view token) {
    if (!accept(token)) refuse();
  }

  void skip_empty_lines() {
    while (peek() == "\n") ++next_;
  }

  [[nodiscard]] bool at_end_of_command() const {
    return is_one_of(peek(), {"", "\n", ";", "&", "&&", "||", "|", "(", ")"});
  }

  Result list(bool active, bool is_condition = false) {
    Result all;
    for (skip_empty_lines();
         !is_one_of(peek(), {"", ")", "}", "then", "elif", "else", "fi", "do", "done"});
         skip_empty_lines()) {
      const bool runs = active && !state_.exited;
      const Result last = and_or(runs, is_condition);
      if (runs) all = {last.failure, all.output + last.output};
      if (peek() == ";" || peek() == "&") ++next_;
    }
    return all;
  }

  Result and_or(bool active, bool is_condition) {
    Result result = pipeline(active);
    bool last_ran = active;
    while (peek() == "&&" || peek() == "||") {
      const bool needs_success = tokens_[next_++] == "&&";
      skip_empty_lines();
      last_ran = active && !state_.exited && result.ok() == needs_success;
      const Result next = pipeline(last_ran);
      if (last_ran) {
        // After `make || exit 1`, it is make's failure that explains the script's.
        const bool keeps_reason = !result.ok() && !next.ok();
        result = {keeps_reason ? result.failure : next.failure, result.output + next.output};
      }
    }
    if (last_ran && !result.ok() && state_.stops_on_error && !is_condition) state_.exited = true;
    return result;
  }

  Result pipeline(bool active) {
    const bool negated = accept("!");
    Result result = command(active);
    while (accept("|")) result = command(active);
    if (negated) result.failure = result.ok() ? "the command after ! succeeds." : "";
    return result;
  }

  Result command(bool active) {
    if (!is_one_of(peek(), {"(", "{", "if", "for", "while", "until", "case"})) {
      return simple_command(active);
    }
    state_.process = state_.process.child();
    Result result = compound_command(tokens_[next_++], active);
    --state_.process.depth;
    while (at_redirection()) next_ += 2;
    return result;
  }

  Result compound_command(const std::string& keyword, bool active) {
    if (keyword == "if") return if_command(active);
    if (keyword == "for") return for_command(active);
    if (keyword == "(" || keyword == "{") {
      const State outer = state_;
      Result result = list(active);
      expect(keyword == "(" ? ")" : "}");
      if (keyword == "(") state_ = outer;
      return result;
    }
    while (!accept(keyword == "case" ? "esac" : "done")) {
      if (peek().empty()) refuse();
      ++next_;
    }
    return {};
  }

  Result if_command(bool active) {
    Result result;
    do {
      const bool holds = list(active, true).ok() && active;
      expect("then");
      const Result branch = list(holds);
      if (holds) result = branch;
      active = active && !holds;
    } while (accept("elif"));
    if (accept("else")) {
      const Result branch = list(active);
      if (active) result = branch;
    }
    expect("fi");
    return result;
  }

  Result for_command(bool active) {
    const std::string name = peek();
    ++next_;
    expect("in");
    Words values;
    for (; !at_end_of_command(); ++next_) {
      if (active) add_fields(peek(), values);
    }
    accept(";");
    skip_empty_lines();
    expect("do");
    const std::size_t body = next_;
    Result result = list(false);
    for (const std::string& value : values) {
      assign(name + "=" + value);
      next_ = body;
      if (Result pass = list(true); result.ok() || !state_.exited) result = std::move(pass);
      if (state_.exited) break;
    }
    expect("done");
    return result;
  }

  [[nodiscard]] bool at_redirection() const {
    const std::string token = peek();
    return token.find_first_of("<>") < 2 && token.find_first_not_of("12<>&") == std::string::npos;
  }

  Result simple_command(bool active) {
    if (at_end_of_command()) refuse();
    Words assignments;
    Words argv;
    std::string redirection;
    fs::path output_file;
    for (; !at_end_of_command(); ++next_) {
      if (at_redirection()) {
        const std::string symbol = tokens_[next_++];
        if (!active || (symbol != ">" && symbol != ">>")) continue;
        redirection = symbol;
        output_file = resolve(state_.process.folder, expander().text(peek()));
      } else if (active && is_assignment(peek()) && (argv.empty() || argv[0] == "export")) {
        (argv.empty() ? assignments : argv).push_back(expander().text(peek()));
      } else if (active) {
        add_fields(peek(), argv);
      }
    }
    Result result = execute(assignments, argv);
    if (!redirection.empty() && !within(output_file, "/dev")) {
      const File* old = redirection == ">>" ? files_.find(output_file) : nullptr;
      File file = old != nullptr ? *old : File{.kind = File::Kind::written};
      file.text += std::exchange(result.output, {});
      files_.put(output_file, file);
    }
    return result;
  }

  Expander expander() {
    Variables variables = state_.process.environment;
    variables.insert(state_.unexported.begin(), state_.unexported.end());
    variables["PWD"] = state_.process.folder;
    return {variables, [this](const std::string& script) {
              if (script.starts_with('(')) return std::string("1");  // $((...)) is not worked out.
              Shell inner(files_, launch_, state_.process);
              inner.state_.unexported = state_.unexported;
              return std::move(inner).run(script).output;
            }};
  }

  void add_fields(const std::string& word, Words& argv) {
    for (const std::string& field : expander().fields(word)) {
      const bool is_pattern = field.find_first_of("*?") != std::string::npos;
      const auto paths = files_.matching(resolve(state_.process.folder, field));
      if (is_pattern && !paths.empty()) {
        argv.insert(argv.end(), paths.begin(), paths.end());
      } else {
        argv.push_back(field);
      }
    }
  }

  // A variable reaches the commands that the shell starts only once it is in the environment.
  void assign(const std::string& assignment) {
    const std::string name = assignment.substr(0, assignment.find('='));
    Variables& environment = state_.process.environment;
    (environment.contains(name) ? environment : state_.unexported)[name] =
        assignment.substr(name.size() + 1);
  }

  void export_variable(const std::string& word) {
    if (is_assignment(word)) assign(word);
    state_.process.environment.insert(state_.unexported.extract(word.substr(0, word.find('='))));
  }

  Result execute(const Words& assignments, Words argv) {
    if (argv.empty()) {
      for (const std::string& assignment : assignments) assign(assignment);
    } else if (argv[0] == "export") {
      for (const std::string& word : argv) export_variable(word);
    } else if (argv[0] == "unset") {
      for (const std::string& name : argv) {
        state_.process.environment.erase(name);
        state_.unexported.erase(name);
      }
    } else if (argv[0] == "set" && argv.size() > 1) {
      if (support::contains(argv[1], "e")) state_.stops_on_error = argv[1].starts_with('-');
    } else if (argv[0] == "cd") {
      const fs::path folder = resolve(state_.process.folder, argv.size() > 1 ? argv[1] : "/root");
      if (!files_.may_have(folder)) return {"there is no folder " + folder.string() + "."};
      state_.process.folder = folder;
    } else if (argv[0] == "exit") {
      state_.exited = true;
      if (argv.size() > 1 && argv[1] != "0") return {"the script exits with " + argv[1] + "."};
    } else {
      argv.insert(argv.begin(), assignments.begin(), assignments.end());
      argv.insert(argv.begin(), "env");
      return launch_(argv, state_.process);
    }
    return {};
  }

  FileTree& files_;
  Launcher launch_;
  State state_;
  Words tokens_;
  std::size_t next_ = 0;
};

}  // namespace docker
