#include <fmt/format.h>

#include <map>

#include "cli/teaching/formats.hpp"
#include "harness.hpp"
#include "toolchain/locate.hpp"

namespace course::test {
namespace {

cli::Marks one_failure(const std::string& name) {
  return {name,
          {{.id = "02",
            .checks = {{.name = "a < b", .status = cli::Status::passed},
                       {.name = "tail", .status = cli::Status::failed, .message = "<b>&\x01"},
                       {.name = "speed", .max_score = 0, .status = cli::Status::skipped}}}}};
}

Words csv_names(const Words& names) {
  std::vector<cli::Marks> students;
  for (const auto& name : names) students.push_back(one_failure(name));
  Words cells;
  for (const auto& row : support::lines_of(cli::class_csv(students))) {
    cells.push_back(row.substr(0, row.find(',')));
  }
  return {cells.begin() + 1, cells.end()};
}

}  // namespace

TEST_CASE("A class of thirty mixed submissions gets the right marks") {
  const support::ScratchFolder scratch;
  const fs::path folder = scratch.path() / "a class";
  const cli::Lesson lesson = cli::find_lesson("02");
  std::map<std::string, int> expected;
  const auto hand_in = [&](const std::string& name, const std::string& path,
                           const std::string& text, int score) {
    support::write_file(folder / name / path, text, false);
    expected[name] = score;
  };

  const std::string right = solution_with();
  const std::string starter = support::read_file(lesson.starter_folder / "scale.cu");
  const Words layouts{"", "02/", "Lesson 2/", "lessons/02-bounds/", "main/lessons/02-bounds/"};
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    const std::string path = layouts[i] + "scale.cu";
    hand_in(fmt::format("right {}", i), path, right, 7);
    hand_in(fmt::format("starter {}", i), path, starter, 2);
    hand_in(fmt::format("no guard {}", i), path, solution_with("if (i < n) {", "{"), 6);
  }
  hand_in("Zoë on Windows", "scale.cu", "\xEF\xBB\xBF" + support::replace_all(right, "\n", "\r\n"),
          7);
  hand_in("edits the header", "scale.cu", right, 7);
  hand_in("edits the header", "scale.hpp", "#error only editable files are taken", 7);
  hand_in("brings solutions", "lessons/02-bounds/scale.cu", starter, 2);
  hand_in("brings solutions", "solutions/02-bounds/scale.cu", right, 2);
  hand_in("one architecture", "scale.cu", right, 6);
  hand_in("one architecture", "architectures.txt", "sm_86\n", 6);
  hand_in("=1+1", "notes.txt", "nothing", 0);
  hand_in("binary", "scale.cu", std::string(8, '\0'), 0);
  hand_in("no build", "scale.cu", "#error No space left on device\n", 0);
  hand_in("includes it", "scale.cu", "#include \"../solutions/02-bounds/scale.cu\"\n", 0);
  hand_in("copies", "scale.cu", fmt::format("#include \"{}/right 0/scale.cu\"\n", folder.string()),
          0);
  hand_in("links it", "notes.txt", "", 0);
  fs::create_symlink(lesson.solution_folder / "scale.cu", folder / "links it/scale.cu");
  for (const char* how : {"crash", "hang", "flood", "fake", "eat"}) {
    write_misbehaving_answer(folder / how, how);
    expected[how] = 6;
  }
  REQUIRE(expected.size() == 30);

  const auto outcome =
      run_course({"grade", "02", "--submissions", folder, "--seed", "7", "--json", "--csv",
                  scratch.path() / "marks.csv", "--gradescope", scratch.path() / "gradescope"});
  CHECK(outcome.code == 1);
  std::map<std::string, int> actual;
  const json marks = json::parse(outcome.out);
  for (const json& student : marks.at("submissions")) {
    const std::string name = student.at("name");
    CAPTURE(name, student.at("lessons")[0].value("build_error", ""));
    actual[name] = student.at("score");
    CHECK(actual[name] == expected.at(name));
    CHECK(student.at("max_score") == 7);
    // Where fresh memory is slow to come by, `eat` meets the limit on time before that on memory.
    const bool timed_out =
        name == "hang" ||
        (name == "eat" && support::contains(student.at("lessons").dump(), "never ends"));
    const bool needs_attention = expected.at(name) <= 2 || timed_out;
    CHECK(student.at("warnings").empty() != needs_attention);
    CHECK(student.at("lessons")[0].at("seed") == 7);
    const fs::path results = scratch.path() / "gradescope" / name / "results.json";
    CHECK(json::parse(support::read_file(results)).at("score") == expected.at(name));
  }
  CHECK(actual.size() == expected.size());
  CHECK_THAT(support::read_file(scratch.path() / "marks.csv"),
             ContainsSubstring("\r\nZoë on Windows,7,7,7,,02/architectures.txt,\r\n"));
}

TEST_CASE("Names that a spreadsheet would change get an apostrophe in the CSV") {
  const std::string name =
      GENERATE(as<std::string>(), "=1+1", " @x", "-2", "+1", "007", "1.10", "1E5", "1e-5", "3-4",
               "2024-10-14", "12:30", "3 pm", "50%", "$5", "(5)", "1 000", "TRUE", "false", "MAR1",
               "Sept 2", "1-oct", "#NAME?", "'007", "123456789012", "１２", "＝1+1", "1月2日");
  CHECK(csv_names({name}) == Words{"'" + name});
}

TEST_CASE("Other names are in the CSV as they are") {
  const std::string name = GENERATE(as<std::string>(), "ada", "12_ada", "student 1", "May", "Mark1",
                                    "20231234", "O'Neil", "Zoë", "田中", "10-14 submission");
  CHECK(csv_names({name}) == Words{name});
  CHECK(cli::class_csv({one_failure("Lee,\n\"Al\"")}) ==
        "name,lesson 02,score,max_score,not_simulated,from_starter,attention\r\n"
        "\"Lee, \"\"Al\"\"\",1,1,2,,,\r\n");
}

TEST_CASE("Two students never share a name in the CSV") {
  using Row = std::pair<Words, Words>;
  const auto [names, cells] = GENERATE(
      Row{{"Ada", "ada", "ada (2)"}, {"Ada", "ada (3)", "ada (2)"}},
      Row{{"a b", "a\nb", "a\tb"}, {"a b", "a b (2)", "a b (3)"}},
      Row{{"ada", "ada ", "a\u200Bda", "ａda"}, {"ada", "ada  (2)", "a\u200Bda (3)", "ａda (4)"}},
      Row{{"Zoë", "ZOË", "Zoe\u0308", "Zoe"}, {"Zoë", "ZOË (2)", "Zoe\u0308 (3)", "Zoe"}},
      Row{{"\x93\x63", "\x8E\x63", "%93c"}, {"%93c", "%8Ec", "%93c (2)"}},
      Row{{"007", "'007", "7"}, {"'007", "''007", "7"}},
      Row{{"田中", "山田", ".."}, {"田中", "山田", "'%2E%2E"}});
  CHECK(csv_names(names) == cells);
}

TEST_CASE("A student who needs attention is marked in every format, and no other is") {
  const support::ScratchFolder scratch;
  const fs::path folder = scratch.path() / "class";
  const cli::Lesson lesson = cli::find_lesson("02");
  const std::string list = support::read_file(lesson.solution_folder / "architectures.txt");
  support::write_files(folder, {{".dot/Scale.cu.txt", solution_with()},
                                {".dot/architectures.txt", list},
                                {"Ada/scale.cu", solution_with()},
                                {"ada/scale.cu", solution_with()},
                                {"lost/homework.cu", solution_with()},
                                {"wrong/scale.cu", solution_with("if (i < n) {", "{")},
                                {"wrong/architectures.txt", list},
                                {"marks.xlsx", ""}});
  const auto outcome = run_course(
      {"grade", "02", "--submissions", folder, "--csv", scratch.path() / "marks.csv", "--junit",
       scratch.path() / "marks.xml", "--gradescope", scratch.path() / "gradescope"});
  CHECK(outcome.code == 1);
  CHECK_THAT(unfolded(outcome.out), ContainsSubstring("ok .dot 7 of 7 ok Ada 7 of 7 attention") &&
                                        ContainsSubstring("lost 0 of 7 attention") &&
                                        ContainsSubstring("wrong 6 of 7 3 of 5") &&
                                        ContainsSubstring("the 3 flagged") &&
                                        ContainsSubstring("no student's work: marks.xlsx"));
  const auto written = [&](const char* name) { return support::read_file(scratch.path() / name); };
  const std::string warning = "Lesson 02: Nothing was handed in";
  CHECK_THAT(written("marks.csv"), ContainsSubstring("\r\nlost,0,0,7,,,\"" + warning) &&
                                       ContainsSubstring("\r\nwrong,6,6,7,,,\r\n"));
  CHECK_THAT(written("marks.xml"), ContainsSubstring("<system-err>Attention: " + warning));
  CHECK_THAT(written("gradescope/lost/results.json"), ContainsSubstring("homework.cu"));
  CHECK_THAT(written("gradescope/ada (2)/results.json"), ContainsSubstring("This one is ada."));

  const json lone =
      json::parse(run_course({"grade", "02", "--from", folder / "ada", "--json"}).out);
  CHECK(lone.at("warnings") == json::array());
  CHECK(lone.at("lessons")[0].at("files") == json::parse(R"([
      {"name": "scale.cu", "source": "submission", "path": "scale.cu", "edited": true},
      {"name": "architectures.txt", "source": "starter", "edited": false}])"));
}

TEST_CASE("JUnit output counts each outcome and escapes what students wrote") {
  const std::string xml = cli::class_junit({one_failure("\"x\"")});
  CHECK_THAT(xml, ContainsSubstring(R"(<testsuite name="&quot;x&quot;.lesson-02" tests="3" )"
                                    R"(failures="1" errors="0" skipped="1">)"));
  CHECK_THAT(xml, ContainsSubstring("&lt;b&gt;&amp;") && !ContainsSubstring("\x01"));
}

// Gradescope's "Autograder Specifications", and the source of autograding-grading-reporter@v1.
TEST_CASE("Results for Gradescope and GitHub have the fields that those read") {
  const json gradescope = json::parse(cli::gradescope_json(one_failure("ada")));
  CHECK(gradescope.at("score") == 1);
  const json& test = gradescope.at("tests").at(1);
  CHECK(test.at("score") == 0);
  CHECK(test.at("max_score") == 1);
  CHECK(test.at("number") == "02.2");
  CHECK(test.at("visibility") == "visible");
  CHECK(test.at("output").is_string());

  const json github = json::parse(cli::classroom_json(one_failure("ada")));
  CHECK(github.at("status") == "fail");
  CHECK(github.at("max_score") == 2);
  REQUIRE(github.at("tests").size() == 2);
  CHECK(github["tests"][0].at("status") == "pass");
  CHECK(github["tests"][0].at("score") == 1);
  // The reporter prints any other line number, and of a failed test only its `test_code`.
  CHECK(github["tests"][0].at("line_no") == 0);
  CHECK(github["tests"][1].at("line_no") == 0);
  CHECK_THAT(github["tests"][1].at("test_code").get<std::string>(), ContainsSubstring("<b>&"));
}

TEST_CASE("The result for GitHub fits in an environment variable, and gives its log no command") {
  cli::Marks marks{"ada", {{.id = "02"}}};
  for (int i = 0; i < 200; ++i) {
    marks.lessons[0].checks.push_back(
        {.name = "the outputs are right",
         .status = cli::Status::failed,
         .message = fmt::format("{}\n::error::{}", i, std::string(5000, '"'))});
  }
  const std::string text = cli::classroom_json(marks);
  CHECK(text.size() * 4 / 3 < 128U << 10);
  CHECK(json::parse(text)
            .at("tests")[199]
            .at("test_code")
            .get<std::string>()
            .starts_with("| 199\n| ::error::"));
}

TEST_CASE("A student's copy has every starter, and no solution or test answer") {
  const support::ScratchFolder scratch;
  const fs::path copy = scratch.path() / "copy";
  REQUIRE(run_course({"export", copy, "--classroom", "--lessons", "1", "2", "--seed", "9"}).ok());
  for (const auto& entry : fs::recursive_directory_iterator(copy)) {
    const std::string name = entry.path().filename();
    CAPTURE(entry.path());
    REQUIRE((name != "solutions" && name != "answers.toml" && name != "answers" && name != ".git"));
  }
  for (const auto& lesson : cli::all_lessons()) {
    for (const auto& file : lesson.editable) {
      CHECK(support::read_file(copy / "lessons" / lesson.name / file) ==
            support::read_file(lesson.starter_folder / file));
    }
  }
  CHECK_THAT(support::read_file(copy / ".github/workflows/classroom.yml"),
             ContainsSubstring("name: Autograding Tests\n") &&
                 ContainsSubstring("  run-autograding-tests:\n") &&
                 ContainsSubstring("grade 01 02 --seed 9 "));
}

// Each action's action.yml gives its version of Node, under `runs.using`.
TEST_CASE("No workflow uses an action that needs Node 20") {
  const std::map<std::string, int> first_on_node_24{{"actions/cache", 5},
                                                    {"actions/checkout", 5},
                                                    {"actions/deploy-pages", 5},
                                                    {"actions/setup-node", 5},
                                                    {"actions/upload-pages-artifact", 5}};
  const std::string workflow =
      GENERATE(as<std::string>(), ".github/workflows/book.yml", ".github/workflows/ci.yml",
               "scripts/teaching/classroom.yml");
  const Words words = support::fields_of(support::read_file(cli::course_root() / workflow));
  for (std::size_t index = 1; index < words.size(); ++index) {
    if (words[index - 1] != "uses:") continue;
    const Words action = support::split(words[index], '@');
    CAPTURE(workflow, action);
    REQUIRE(first_on_node_24.contains(action.at(0)));
    CHECK(std::stoi(action.at(1).substr(1)) >= first_on_node_24.at(action[0]));
  }
}

TEST_CASE("The Gradescope bundle has its two scripts at the top, and they can be run") {
  const support::ScratchFolder scratch;
  REQUIRE(run_course({"export", scratch.path() / "a.zip", "--gradescope"}).ok());
  REQUIRE(support::run({.argv = {toolchain::cmake_program(), "-E", "tar", "xf", "a.zip"},
                        .folder = scratch.path()})
              .ok());
  for (const char* script : {"setup.sh", "run_autograder", "course/scripts/course"}) {
    CHECK(access((scratch.path() / script).c_str(), X_OK) == 0);
    CHECK_THAT(support::read_file(scratch.path() / script), !ContainsSubstring("@LESSONS@"));
  }
}

}  // namespace course::test
