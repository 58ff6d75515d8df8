#include "grading/check.hpp"

#include <algorithm>
#include <cstdio>
#include <exception>
#include <utility>

#include "grading/answer.hpp"
#include "grading/session.hpp"
#include "grading/simulator.hpp"
#include "support/text.hpp"
#include "views/finding.hpp"

namespace course::grading {
namespace {

// Read before the answer could change it.
const bool on_hardware = !session::setting(protocol::on_gpu).empty();

std::vector<std::string> case_names;

[[noreturn]] void fail_with_pictures(std::string text) {
  if (!on_hardware) text += views::explaining_notes(simulator().notes());
  for (const auto& draw : std::exchange(session::current().pictures, {})) {
    const std::string picture = draw();
    if (!picture.empty()) text += "\n\n" + picture;
  }
  session::end_with(protocol::Kind::failure, text);
}

}  // namespace

Check::Check() {
  session::restore_signal_handlers();
  session::current() = {};
  session::reseed("");
  if (on_gpu()) return;
  simulator().reset();
  simulator().set_profiling(false);
}

Check::~Check() {
  if (std::uncaught_exceptions() == 0) require_no_findings();
  session::save_signal_handlers();
}

void fail(const std::string& text) {
  const std::string finding = session::first_finding();
  fail_with_pictures(finding.empty() ? text : text + "\n\n" + finding);
}

void session::fail_unless_explained(const std::string& text) {
  const std::string finding = first_finding();
  if (finding.empty() && !on_hardware && current().wrong_output)
    send(protocol::Kind::wrong_output, current().wrong_output->encode());
  fail_with_pictures(finding.empty() ? text : finding);
}

void note(const std::string& text) { session::send(protocol::Kind::note, text); }

void show_on_failure(std::function<std::string()> draw) {
  session::current().pictures.push_back(std::move(draw));
}

std::string at_line(std::string_view file, int line, std::string_view message) {
  return views::at_location({answer_folder() / file, line}, message);
}

std::uint64_t seed() {
  return std::strtoull(session::setting(protocol::seed).c_str(), nullptr, 10);
}

bool on_gpu() { return on_hardware; }

bool begin_case(const std::string& name) {
  case_names.push_back(name);
  const std::string wanted = session::setting(protocol::only_case);
  if (!wanted.empty() && wanted != name) return false;
  session::send(protocol::Kind::entered_case, name);
  std::fputs(session::setting(protocol::case_separator).c_str(), stdout);
  session::reseed(name);
  return true;
}

void session::require_case_was_found() {
  const std::string wanted = setting(protocol::only_case);
  if (wanted.empty() || std::ranges::count(case_names, wanted) > 0) return;
  end_with(protocol::Kind::unknown_case, support::join(case_names, "\n"));
}

}  // namespace course::grading
