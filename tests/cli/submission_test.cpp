// Which of a student's files are graded. Nothing here is compiled, so any text stands for work.
#include "cli/teaching/submission.hpp"

#include <unistd.h>

#include "cli/teaching/roster.hpp"
#include "harness.hpp"
#include "toolchain/locate.hpp"

namespace course::test {
namespace {

const cli::CourseNames& course_names() {
  static const cli::CourseNames names;
  return names;
}

std::string starter_text(const std::string& id, const std::string& name) {
  return support::read_file(cli::find_lesson(id).starter_folder / name);
}

struct Student {
  void hand_in(const cli::Files& files) const { support::write_files(folder.path(), files); }

  // Moves what `entries` names into an archive.
  void pack(const std::string& archive, const Words& entries) const {
    Words argv{toolchain::cmake_program(), "-E", "tar", archive.ends_with("gz") ? "czf" : "cf",
               archive};
    if (support::lowercase(archive).ends_with(".zip")) argv.emplace_back("--format=zip");
    argv.insert(argv.end(), entries.begin(), entries.end());
    REQUIRE(support::run({.argv = argv, .folder = folder.path()}).ok());
    for (const auto& entry : entries) fs::remove_all(folder.path() / entry);
  }

  [[nodiscard]] cli::FoundAnswer answer_to(const std::string& id) const {
    const cli::Inventory inventory({folder.path()});
    return cli::find_answers({cli::find_lesson(id)}, inventory, course_names()).at(0);
  }

  [[nodiscard]] std::string unreadable() const {
    return support::join(cli::Inventory({folder.path()}).unreadable, " ");
  }

  support::ScratchFolder folder;
};

std::string clues_of(const cli::FoundAnswer& found) { return support::join(found.clues, " "); }

}  // namespace

TEST_CASE_METHOD(Student, "An answer is found in a folder of any name and depth") {
  const std::string path = GENERATE(as<std::string>(), "", "12_ada/", "10-14 submission/", "05/",
                                    "2024-10-14/", ".work/", "Copy of homework/", "solutions/",
                                    "a/b/c/d/e/f/g/h/lessons/00-toolchain/", "build/");
  hand_in(
      {{path + "report.cu", "a"}, {path + "answers.txt", "b"}, {path + "architectures.txt", "c"}});
  const auto found = answer_to("00");
  CAPTURE(path);
  CHECK(found.answer.files.at("report.cu") == "a");
  CHECK(found.answer.files.at("answers.txt") == "b");
  CHECK(found.answer.files.at("architectures.txt") == "c");
  CHECK(found.guesses.empty());
  CHECK(found.clues.empty());
}

TEST_CASE_METHOD(Student, "A file is found under the name that an editor or a download gave it") {
  using Row = std::tuple<std::string, std::string, std::string>;
  const auto [id, name, typed] = GENERATE(
      Row{"00", "answers.txt", "Answers.txt"}, Row{"00", "answers.txt", "answers.txt.txt"},
      Row{"00", "answers.txt", "ANSWERS"}, Row{"00", "answers.txt", "answer.txt"},
      Row{"00", "answers.txt", "ａnswers．txt"}, Row{"02", "scale.cu", "scale.cu.txt"},
      Row{"02", "scale.cu", "scale.cu.cu"}, Row{"02", "scale.cu", "scale (1).cu"},
      Row{"02", "scale.cu", "scale-2.CU"}, Row{"02", "scale.cu", ".scale.cu"},
      Row{"02", "scale.cu", "scale copy.cu"}, Row{"02", "scale.cu", "sum_LATE_123_456_scale-1.cu"},
      Row{"09", "add_bias.cu", "ada_add_bias.cu"}, Row{"08", "Dockerfile", "dockerfile.txt"},
      Row{"08", "Makefile", "makefile"});
  hand_in({{typed, "work"}});
  const auto found = answer_to(id);
  CAPTURE(typed);
  CHECK(found.answer.files.at(name) == "work");
  CHECK(found.guesses.empty());
}

TEST_CASE_METHOD(Student, "What tools leave, and the course's own files, are never the answer") {
  const std::string path =
      GENERATE(as<std::string>(), "._scale.cu", "__MACOSX/w/scale.cu", ".scale.cu.swp",
               "scale.cu.o", "scale", "scale.hpp", "rescale.cu", "scale.cu:Zone.Identifier",
               "solutions/02-bounds/scale.cu", "tests/lessons/02-bounds/starter/scale.cu",
               ".course/backups/02/scale.cu", "architectures.txt");
  hand_in({{path, "work"}});
  CAPTURE(path);
  CHECK_THAT(clues_of(answer_to("02")), ContainsSubstring("Nothing was handed in"));
}

TEST_CASE_METHOD(Student, "The work is graded and not its backup, which is named for a low mark") {
  const std::string work = GENERATE(as<std::string>(), "scale.cu", "lessons/02-bounds/scale.cu");
  const std::string backup =
      GENERATE(as<std::string>(), "backup/02-bounds/scale.cu", "OLD/scale.cu",
               "02-bounds - Copy/scale.cu", "MyBackup/scale.cu", ".history/scale.cu",
               "コピー/scale.cu", "scale.cu~", "scale.cu.bak", "scale_old.cu");
  hand_in({{work, "work"}, {backup, "earlier"}});
  const auto found = answer_to("02");
  CAPTURE(work, backup);
  CHECK(found.answer.files.at("scale.cu") == "work");
  CHECK(found.guesses.empty());
  CHECK_THAT(clues_of(found), ContainsSubstring(backup));
}

TEST_CASE_METHOD(Student, "An edited copy is graded and not an untouched or empty file") {
  const std::string copy = GENERATE(as<std::string>(), "mine/scale.cu", "02/scale (1).cu");
  hand_in({{"02/scale.cu", GENERATE(starter_text("02", "scale.cu"), "")}, {copy, "work"}});
  const auto found = answer_to("02");
  CHECK(found.origins.at(0).path == copy);
  CHECK(found.guesses.empty());
}

TEST_CASE_METHOD(Student, "A choice between two versions is reported, and does not mix them") {
  const std::string starter = starter_text("02", "scale.cu");
  const std::string list = starter_text("02", "architectures.txt");
  const cli::Files files = GENERATE_REF(
      cli::Files{
          {"v1/scale.cu", "other"}, {"v1/architectures.txt", "sm_75"}, {"v2/scale.cu", "work"}},
      cli::Files{{"scale.cu", "work"}, {"scale (1).cu", "other"}},
      cli::Files{{"scale.cu", "work"}, {"Scale.cu", "other"}},
      cli::Files{{"scale.cu", starter}, {"backup/scale.cu", "work"}});
  hand_in(files);
  const auto found = answer_to("02");
  CHECK(found.answer.files.at("scale.cu") == "work");
  CHECK(found.answer.files.at("architectures.txt") == list);
  CHECK(found.guesses.size() == 1);
}

TEST_CASE_METHOD(Student, "Files of one answer are gathered from several folders") {
  hand_in({{"code/report.cu", "a"}, {"answers.txt", "b"}, {"same/report.cu", "a"}});
  const auto found = answer_to("00");
  CHECK(found.answer.files.at("answers.txt") == "b");
  CHECK(found.guesses.empty());
  CHECK(found.origins.at(1).path.empty());
}

TEST_CASE_METHOD(Student,
                 "A file with no work in it is a warning only if it may have cost points") {
  const auto warnings = [&](cli::Status architectures, cli::Status outputs) {
    const cli::ExerciseResult result{.checks = {{.id = "architectures", .status = architectures},
                                                {.id = "outputs", .status = outputs}}};
    return support::join(answer_to("00").warnings(cli::find_lesson("00"), result), " ");
  };
  using enum cli::Status;
  hand_in({{"report.cu", "a"}});
  CHECK(warnings(passed, passed).empty());
  CHECK_THAT(warnings(passed, failed), ContainsSubstring("taken from the starter: answers.txt."));
  hand_in({{"answers.txt", starter_text("00", "answers.txt")}});
  CHECK_THAT(warnings(passed, failed), ContainsSubstring("as in the starter: answers.txt."));
  hand_in({{"answers.txt", "\n"}});
  CHECK_THAT(warnings(passed, failed), ContainsSubstring("answers.txt is empty"));
  hand_in({{"answers.txt", "b"}});
  CHECK(warnings(passed, failed).empty());
  CHECK_THAT(warnings(failed, passed), ContainsSubstring("the starter: architectures.txt."));
  CHECK_THAT(warnings(passed, not_simulated), ContainsSubstring("not simulated"));
}

TEST_CASE_METHOD(Student, "A name that several lessons use goes to the lesson that it lies with") {
  hand_in({{"first/report.cu", "a"},
           {"second/blend.cu", "b"},
           {"second/answers.txt", "05"},
           {"Lesson 6/answers.txt", "06"},
           {"third/wrappers.cuh", "c"},
           {"third/kernels.cu", "07"}});
  CHECK(answer_to("00").answer.files.at("answers.txt") == starter_text("00", "answers.txt"));
  CHECK(answer_to("05").answer.files.at("answers.txt") == "05");
  CHECK(answer_to("06").answer.files.at("answers.txt") == "06");
  CHECK_FALSE(answer_to("04").answer.problem.empty());
  hand_in({{"second/report.cu", "a"}});
  CHECK_THAT(clues_of(answer_to("05")), ContainsSubstring("may be meant for another lesson"));
}

TEST_CASE_METHOD(Student, "An untouched checkout gives every lesson its starter") {
  const fs::path copy = folder.path() / "course-main";
  REQUIRE(run_course({"export", copy}).ok());
  fs::copy(cli::course_root() / "solutions", copy / "solutions", fs::copy_options::recursive);
  if (GENERATE(false, true)) pack("course.zip", {"course-main"});
  const auto lessons = cli::all_lessons();
  const auto answers = cli::find_answers(lessons, cli::Inventory({folder.path()}), course_names());
  for (std::size_t index = 0; index < lessons.size(); ++index) {
    CHECK(answers[index].guesses.empty());
    CHECK_THAT(clues_of(answers[index]), Catch::Matchers::Equals(""));
    for (const auto& origin : answers[index].origins) {
      CHECK(
          origin.path.ends_with("course-main/lessons/" + lessons[index].name + "/" + origin.name));
      CHECK_FALSE(origin.edited);
    }
  }
}

TEST_CASE_METHOD(Student, "Work under a name of the student's own is named for a low mark") {
  hand_in({{"report.cu", starter_text("00", "report.cu")},
           {"homework.cu", "a"},
           {"answers.docx", "b"},
           {"photo.png", "c"}});
  CHECK_THAT(clues_of(answer_to("00")),
             ContainsSubstring("answers.docx and homework.cu") && !ContainsSubstring("photo"));
}

TEST_CASE_METHOD(Student, "A link is followed only to another file that was handed in") {
  hand_in({{"mine.txt", "work"}});
  fs::create_symlink("mine.txt", folder.path() / "scale.cu");
  fs::create_directory_symlink(".", folder.path() / "loop");
  CHECK(answer_to("02").answer.files.at("scale.cu") == "work");
  hand_in({{"solutions/01-first-kernel/add.cu", "the course's"}});
  fs::create_symlink("solutions/01-first-kernel/add.cu", folder.path() / "add.cu");
  CHECK_THAT(clues_of(answer_to("01")),
             ContainsSubstring("add.cu is a link") && ContainsSubstring("loop is a link"));
}

TEST_CASE_METHOD(Student, "A folder or a file that cannot be read is reported") {
  hand_in({{"ada/closed/scale.cu", "work"}, {"bob/scale.cu", "work"}, {"cy/scale.cu", "work"}});
  const Words closed{"ada/closed", "bob/scale.cu", "cy"};
  auto grading = course_process({"grade", "02", "--submissions", folder.path()});
  if (geteuid() == 0) {
    const Words without_privilege{"env", "setpriv",
                                  "--bounding-set=-dac_override,-dac_read_search"};
    if (!support::run(started_by(without_privilege, {.argv = {"true"}})).ok()) {
      SKIP("Root can read every file, and `setpriv` cannot take that right away here.");
    }
    grading = started_by(without_privilege, grading);
  }
  for (const auto& path : closed) fs::permissions(folder.path() / path, fs::perms::none);
  const auto outcome = support::run(grading);
  for (const auto& path : closed) fs::permissions(folder.path() / path, fs::perms::owner_all);
  CHECK_THAT(unfolded(outcome.out),
             ContainsSubstring("folder closed cannot be read") &&
                 ContainsSubstring("cannot read scale.cu: Permission denied") &&
                 ContainsSubstring("folder cy cannot be read"));
}

TEST_CASE_METHOD(Student, "An answer is found in an archive, and in one inside another") {
  hand_in({{"宿題/scale.cu", "work"}});
  pack("inner.tar.gz", {"宿題"});
  pack("outer.ZIP", {"inner.tar.gz"});
  const auto found = answer_to("02");
  CHECK(found.origins.at(0).path == "outer.ZIP/inner.tar.gz/宿題/scale.cu");
  CHECK(found.answer.files.at("scale.cu") == "work");
}

TEST_CASE_METHOD(Student, "An answer is found in a zip whose names are in a code page of Windows") {
  hand_in({{"NAME/scale.cu", "work"}});
  pack("work.zip", {"NAME"});
  const fs::path zip = folder.path() / "work.zip";
  if (!support::run({.argv = {toolchain::cmake_program(), "-E", "tar", "tf", zip,
                              "--cmake-tar-encoding=CP437"}})
           .ok()) {
    SKIP("Only CMake 4.4 and later can be told how an archive's names are encoded.");
  }
  const std::string homework_in_shift_jis = "\x8F\x68\x91\xE8";
  support::write_file(zip,
                      support::replace_all(support::read_file(zip), "NAME", homework_in_shift_jis));
  CHECK(answer_to("02").answer.files.at("scale.cu") == "work");
}

TEST_CASE_METHOD(Student, "An archive that is damaged, too large or unsafe is reported") {
  hand_in({{"damaged.zip", "no archive"}, {"w/scale.cu", "work"}, {"large", ""}});
  fs::create_directory_symlink(folder.path(), folder.path() / "w/link");
  pack("link.tar", {"w"});
  fs::resize_file(folder.path() / "large", 257U << 20);
  pack("large.tgz", {"large"});
  fs::copy(fixture("leads-outside.zip"), folder.path());
  CHECK_THAT(unreadable(),
             ContainsSubstring("damaged.zip was not unpacked, since it is damaged") &&
                 ContainsSubstring("link.tar was not unpacked, since it holds a link") &&
                 ContainsSubstring("the limit of 256 MiB") && ContainsSubstring("leads outside"));
}

TEST_CASE_METHOD(Student, "The loose files of a download are gathered by student") {
  using Row = std::tuple<std::string, std::string, std::string>;
  const auto [name, source, other] = GENERATE(
      Row{"de_la_cruz_12", "de_la_cruz_12_345_scale-1.cu", "de_la_cruz_LATE_12_346_notes.pdf"},
      Row{"Ada L_12", "Ada L_12_assignsubmission_file_scale.cu",
          "Ada L_12_assignsubmission_onlinetext_a.html"},
      Row{"HW1_ada", "HW1_ada_attempt_2025-10-14-09-30-00_scale.cu",
          "HW1_ada_attempt_2025-10-14-09-30-00.txt"},
      Row{"Ada L", "scale - Ada L.cu", "architectures - Ada L.txt"});
  hand_in({{source, "work"}, {other, ""}});
  const cli::Roster roster = cli::read_roster(folder.path(), course_names());
  REQUIRE(roster.students.size() == 1);
  CHECK(roster.students[0].name == name);
  CHECK(roster.students[0].entries.size() == 2);
  const cli::Inventory inventory(roster.students[0].entries);
  const auto found = cli::find_answers({cli::find_lesson("02")}, inventory, course_names());
  CHECK(found.at(0).answer.files.at("scale.cu") == "work");
}

TEST_CASE_METHOD(Student, "Every folder, archive and named file in a class is some student's") {
  hand_in({{".ada/scale.cu", ""},
           {"bob.tar.gz", ""},
           {"cy_12_345_scale.cu", ""},
           {"cy_LATE_12_346_architectures.txt", ""},
           {"di_13_347_essay.pdf", ""},
           {"ed-scale.cu", ""},
           {"scale.cu", ""},
           {"marks.csv", ""},
           {".git/HEAD", ""},
           {"__MACOSX/._bob", ""},
           {"._bob.zip", ""}});
  fs::create_symlink("nowhere", folder.path() / "flo");
  const cli::Roster roster = cli::read_roster(folder.path(), course_names());
  Words names;
  for (const auto& student : roster.students) names.push_back(student.name);
  REQUIRE(names == Words{".ada", "bob", "cy_12", "di_13", "ed", "flo", "scale.cu"});
  CHECK(roster.students[2].entries.size() == 2);
  CHECK(roster.students[6].warnings.size() == 1);
  CHECK(roster.left_out == Words{"marks.csv"});
}

}  // namespace course::test
