#include "cli/teaching/roster.hpp"

#include <algorithm>
#include <map>

#include "cli/teaching/inventory.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

bool is_number(const std::string& field) {
  return !field.empty() && field.find_first_not_of("0123456789") == std::string::npos;
}

// Canvas names each file student_[LATE_]userid_fileid_name, so only its start is the student's.
std::string canvas_student(const std::string& file_name) {
  auto fields = support::split(file_name, '_');
  for (std::size_t user = 1; user + 2 < fields.size(); ++user) {
    if (!is_number(fields[user]) || !is_number(fields[user + 1])) continue;
    fields.resize(user + 1);
    if (user > 1 && support::lowercase(fields[user - 1]) == "late") fields.erase(fields.end() - 2);
    return support::join(fields, "_");
  }
  return "";
}

// Moodle puts "_assignsubmission_file_" after the student, and Blackboard "_attempt_" and a time.
std::string student_before_marker(const std::string& file_name) {
  const auto at = std::min(file_name.find("_assignsubmission_"), file_name.find("_attempt_20"));
  return at == std::string::npos ? "" : file_name.substr(0, at);
}

std::string without_separators(const std::string& text) {
  constexpr auto separators = " _-.";
  const auto first = text.find_first_not_of(separators);
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(separators) + 1 - first);
}

// "ada" for ada_scale.cu and for "scale - ada.cu". Empty if the name does not say.
std::string owner_of_loose_file(const std::string& file_name,
                                const std::optional<KnownFile>& known) {
  std::string owner = student_before_marker(file_name);
  if (owner.empty()) owner = canvas_student(file_name);
  if (!owner.empty() || !known) return owner;
  owner = without_separators(known->prefix);
  const bool is_second_copy = known->suffix.ends_with(')') || known->set_aside;
  return owner.empty() && !is_second_copy ? without_separators(known->suffix) : owner;
}

}  // namespace

Roster read_roster(const fs::path& folder, const CourseNames& names) {
  if (!fs::is_directory(folder)) {
    const bool is_archive = fs::exists(folder) && archive_stem(folder);
    throw std::runtime_error(folder.string() + " is not a folder" +
                             (is_archive ? ". Unpack it, and name the folder that it gives" : ""));
  }
  std::vector<fs::path> entries(fs::directory_iterator{folder}, {});
  std::ranges::sort(entries);

  Roster roster;
  std::map<std::string, std::vector<fs::path>> loose_files;
  std::size_t without_owner = 0;
  for (const auto& entry : entries) {
    const std::string name = entry.filename();
    if (is_left_by_a_tool(name)) continue;
    std::error_code unreadable;
    const auto known = names.recognize(name);
    if (fs::is_directory(entry, unreadable) || unreadable) {
      roster.students.push_back({name, {entry}});
    } else if (const std::string owner = owner_of_loose_file(name, known); !owner.empty()) {
      loose_files[owner].push_back(entry);
    } else if (const auto stem = archive_stem(name)) {
      roster.students.push_back({*stem, {entry}});
    } else if (known || entry.extension() == ".cu") {
      ++without_owner;
      roster.students.push_back(
          {name,
           {entry},
           {name + " lies loose in the class folder. Put it in its student's folder."}});
    } else {
      roster.left_out.push_back(name);
    }
  }
  for (auto& [owner, files] : loose_files) roster.students.push_back({owner, std::move(files)});
  if (roster.students.size() == without_owner) {
    throw std::runtime_error(folder.string() +
                             " must hold one folder for each student. For one, use --from");
  }
  std::ranges::stable_sort(roster.students, {}, &Student::name);
  return roster;
}

}  // namespace course::cli
