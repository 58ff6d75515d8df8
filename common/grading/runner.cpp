// The main() of every program of checks: lists them, or runs one and reports through the channel.
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_case_info.hpp>
#include <catch2/interfaces/catch_interfaces_registry_hub.hpp>
#include <catch2/interfaces/catch_interfaces_testcase.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <cstdio>

#include "grading/declaration.hpp"
#include "grading/session.hpp"
#include "support/text.hpp"

namespace course::grading {
namespace {

std::string assertion_text(const Catch::AssertionStats& stats) {
  const Catch::AssertionResult& result = stats.assertionResult;
  std::vector<std::string> lines;
  for (const auto& info : stats.infoMessages) lines.push_back(info.message);
  if (result.getResultType() == Catch::ResultWas::ThrewException) {
    return "An exception was thrown: " + std::string(result.getMessage());
  }
  if (!session::current().mismatch.empty()) {
    lines.insert(lines.begin(), session::current().mismatch);
  } else if (result.hasExpression()) {
    lines.push_back("This must hold: " + result.getExpression());
    lines.push_back("With the values: " + result.getExpandedExpression().substr(0, 400));
  }
  return support::join(lines, "\n");
}

// Turns the first failed assertion into the check's verdict.
class VerdictListener : public Catch::EventListenerBase {
 public:
  using EventListenerBase::EventListenerBase;

  void testCasePartialStarting(const Catch::TestCaseInfo& /*info*/, uint64_t /*part*/) override {
    session::save_signal_handlers();
  }
  void testCasePartialEnded(const Catch::TestCaseStats& /*stats*/, uint64_t /*part*/) override {
    session::restore_signal_handlers();
  }

  void assertionEnded(const Catch::AssertionStats& stats) override {
    const Catch::AssertionResult& result = stats.assertionResult;
    if (result.getResultType() == Catch::ResultWas::ExplicitSkip) {
      session::end_with(protocol::Kind::skip, std::string(result.getMessage()));
    }
    if (!result.isOk()) session::fail_unless_explained(assertion_text(stats));
  }
};

CATCH_REGISTER_LISTENER(VerdictListener)

// Returns the program's exit status.
int list_checks() {
  const auto& tests = Catch::getRegistryHub().getTestCaseRegistry().getAllTests();
  if (tests.size() != declared_checks().size()) {
    std::puts("Every check must be a TEST_CASE_METHOD, below an #include of grading/check.hpp.");
    return 1;
  }
  for (const auto& [name, tags] : declared_checks()) {
    session::send(protocol::Kind::listed,
                  std::string(name) + "\n" + support::join(support::fields_of(tags, "[]"), "\n"));
  }
  return 0;
}

[[noreturn]] void run_check(const std::string& id) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // So that a crash does not swallow what was printed.
  Catch::Session catch2;
  catch2.configData().testsOrTags = {"[" + id + "]"};
  catch2.configData().defaultOutputFilename = "/dev/null";
  if (catch2.run() != 0) {
    session::end_with(protocol::Kind::failure, "The check `" + id + "` did not run.");
  }
  session::require_case_was_found();
  session::end_with(protocol::Kind::finished, "");
}

}  // namespace

std::vector<Declaration>& declared_checks() {
  static std::vector<Declaration> checks;
  return checks;
}

}  // namespace course::grading

// Programs are linked with --wrap=main, so an answer may keep a main() of its own for experiments.
extern "C" int __wrap_main() {
  using namespace course::grading;
  const std::string id = session::setting(protocol::check);
  if (!id.empty()) run_check(id);
  return list_checks();
}
