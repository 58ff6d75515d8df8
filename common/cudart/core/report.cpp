#include "cudart/core/report.hpp"

#include "cudart/scope.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "views/finding.hpp"
#include "views/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

namespace course::cudart {
namespace {

using sim::FindingKind;

constexpr std::size_t max_findings = 100;
constexpr int exit_wrong = 1, exit_unsupported = 3;

/// Equal for findings that are one mistake: the same kind on the same lines.
std::string identity_of(const sim::Finding& finding) {
  std::string identity(sim::name(finding.kind));
  for (const auto& location : std::set(finding.locations.begin(), finding.locations.end())) {
    identity += fmt::format(" {}:{}", location.file, location.line);
  }
  return finding.locations.empty() ? identity + finding.message : identity;
}

Cause cause_of(FindingKind kind) {
  return kind == FindingKind::out_of_bounds     ? Cause::size
         : kind == FindingKind::use_after_free  ? Cause::lifetime
         : kind == FindingKind::invalid_pointer ? Cause::pointer
                                                : Cause::other;
}

[[noreturn]] void leave_process(int status) {
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace

std::string at(const sim::Location& location) {
  return location.line == 0 ? "" : " at " + sim::to_string(location);
}

Report::Report(const Settings& settings) : settings_(settings) { save("running"); }

bool Report::is_after_effect(const sim::Finding& finding) const {
  return (finding.kind == FindingKind::uninitialized && damage.data) ||
         damage.failed.contains(cause_of(finding.kind));
}

void Report::add(sim::Finding finding) {
  std::vector<sim::Location> known;
  for (auto& location : finding.locations) {
    if (location.line != 0 && std::ranges::count(known, location) == 0) known.push_back(location);
  }
  finding.locations = std::move(known);
  if (is_after_effect(finding) || findings_.size() == max_findings) return;
  if (!seen_.insert(identity_of(finding)).second) return;

  damage.data = damage.data || finding.kind == FindingKind::missing_wait ||
                finding.kind == FindingKind::invalid_pointer ||
                finding.kind == FindingKind::use_after_free;
  if (const Cause cause = cause_of(finding.kind); cause != Cause::other) damage.found.insert(cause);
  if (!settings_.quiet) print("\n" + views::describe(finding) + "\n");
  if (finding.locations.empty()) note("Build with nvcc -g -lineinfo to see the line.");
  findings_.push_back(std::move(finding));
  save("running");
  if (findings_.size() == max_findings) note("Further findings are not shown.");
}

void Report::note(const std::string& text) {
  if (!settings_.quiet && seen_.insert(text).second) print("note: " + text + "\n");
}

void Report::print(std::string_view text) {
  if (ftrylockfile(stdout) == 0) {
    std::fflush(stdout);
    funlockfile(stdout);
  }
  std::string safe = support::printable(text);
  if (isatty(STDERR_FILENO) != 0) safe = support::wrap(safe);
  std::fwrite(safe.data(), 1, safe.size(), stderr);
}

void Report::forget() {
  const bool had_findings = !findings_.empty();
  findings_.clear();
  seen_.clear();
  damage = {};
  if (had_findings) save("running");
}

int Report::close(int status) {
  save("exit");
  if (settings_.quiet || findings_.empty()) return status;
  print(fmt::format("\nThe simulator found {}.\n", support::counted(findings_.size(), "mistake")));
  return status == 0 ? exit_wrong : status;
}

void Report::end_at_finding() {
  save("finding");
  if (!settings_.quiet) print("\nThe program cannot go on from there.\n");
  leave_process(exit_wrong);
}

void Report::end_at(const sim::Finding& finding) {
  if (is_after_effect(finding)) {
    note(fmt::format("As a result, {}{}.", finding.message, at(finding.locations.at(0))));
  }
  add(finding);
  end_at_finding();
}

void Report::end_unsupported(const std::string& what) {
  save("unsupported", not_simulated(what));
  if (!settings_.quiet) print(fmt::format("\n{}\n{}\n", not_simulated(what), no_mistake_of_yours));
  leave_process(exit_unsupported);
}

void Report::end_stopped(const std::string& where, int signal) {
  save("stopped", where);
  if (!settings_.quiet) print("\n" + where + "\n");
  if (signal != 0) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    std::signal(signal, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(signal);
  }
  _exit(exit_wrong);
}

void Report::save(const std::string& ending, const std::string& message) {
  if (settings_.report_file.empty()) return;
  try {
    support::write_file(settings_.report_file, views::report_json(findings_, ending, message),
                        false);
  } catch (const std::exception& error) {
    if (seen_.insert("unsaved").second) {
      print(fmt::format("The simulator cannot save its report: {}\n", error.what()));
    }
  }
}

}  // namespace course::cudart
