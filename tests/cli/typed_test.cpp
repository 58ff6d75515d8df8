// Answers that were typed on other keyboards, or saved in other encodings.
#include "harness.hpp"

namespace course::test {
namespace {

/// A lesson's solution in a folder of its own, to be typed again in another way.
class Retyped {
 public:
  explicit Retyped(std::string id) : id_(std::move(id)) {
    fs::copy(cli::find_lesson(id_).solution_folder, folder_.path());
  }

  void edit(const std::string& file, const std::string& clean, const std::string& typed) const {
    const std::string text = support::read_file(folder_.path() / file);
    REQUIRE(support::contains(text, clean));
    support::write_file(folder_.path() / file, support::replace_all(text, clean, typed), false);
  }

  [[nodiscard]] support::Outcome grade(const Words& checks) const {
    Words arguments{"lesson", id_, "--from", folder_.path(), "--check"};
    arguments.insert(arguments.end(), checks.begin(), checks.end());
    auto outcome = run_course(arguments);
    outcome.out = unfolded(outcome.out + outcome.err);
    return outcome;
  }

 private:
  std::string id_;
  support::ScratchFolder folder_;
};

}  // namespace

TEST_CASE("A sheet and a list of architectures pass as other keyboards type them") {
  const Retyped answer("00");
  answer.edit("answers.txt", "= cicc", "=\u3000`cicc` # \x95\\");  // Shift-JIS ends in a backslash.
  answer.edit("answers.txt", "= ptxas", "＝ “ptxas”.\n\x95\\");
  answer.edit("answers.txt", "makes_fatbin = fatbinary", "\u200Bmakes_fatbin = fatbinary。＃ x");
  answer.edit("answers.txt", "= 890", "= ８９０");
  answer.edit("answers.txt", "= yes", "= 'Yes.'");
  answer.edit("architectures.txt", "\nsm_75\ncompute_75", "\n`sm_75`\u3000and compute_７５。＃ x");
  const auto outcome = answer.grade({"stages", "drivers", "architectures"});
  CHECK_THAT(outcome.out, ContainsSubstring("3 of 3 checks pass"));
}

TEST_CASE("What has no ASCII twin is named with its line") {
  const auto [file, clean, typed, place, cause] =
      GENERATE(table<std::string, std::string, std::string, std::string, std::string>({
          {"answers.txt", "= cicc", "= \u0441icc", "answers.txt:5:", "U+0441"},
          {"answers.txt", "= cicc",
           "=\x81\x40"
           "cicc",
           "answers.txt:5:", "Shift-JIS"},
          {"answers.txt", " = cicc",
           "\x81\x81"
           "cicc",
           "answers.txt:5:", "Shift-JIS"},
          {"answers.txt", " = cicc", ": cicc", "answers.txt:5:", "`makes_ptx = ...`"},
          {"answers.txt", "= cicc", std::string("= cicc\0", 7), "line 5", "NUL byte"},
          {"architectures.txt", "\nsm_75", "\nsm_75\x81\x40", "architectures.txt:3:", "Shift-JIS"},
      }));
  const Retyped answer("00");
  answer.edit(file, clean, typed);
  const auto outcome = answer.grade({"stages"});
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, ContainsSubstring(place) && ContainsSubstring(cause));
}

TEST_CASE("A Shift-JIS comment is named as the cause of a failure, and only then") {
  const std::string line = "  if (n == 0) return;";
  const Retyped answer("02");
  answer.edit("scale.cu", line, "  // \x89\xC2\x94\\\n" + line);
  CHECK_THAT(answer.grade({"empty"}).out,
             ContainsSubstring("scale.cu:20: this comment swallows the next line") &&
                 ContainsSubstring("21 | if (n == 0) return;") && ContainsSubstring("Shift-JIS"));
  answer.edit("scale.cu", "\x94\\\n", "\x94\\\n\n");
  CHECK_THAT(answer.grade({"empty"}).out,
             ContainsSubstring("1 of 1 check passes") && !ContainsSubstring("Shift-JIS"));
}

TEST_CASE("A build that fails on an invisible character names it first") {
  const Retyped answer("02");
  answer.edit("scale.cu", "if (n == 0) return;", "if (n\u200B == 0) return;");
  const std::string out = answer.grade({"empty"}).out;
  CHECK_THAT(out, ContainsSubstring("scale.cu:20: column 8 has an invisible zero-width space"));
  CHECK(out.find("U+200B") < out.find("error"));
}

}  // namespace course::test
