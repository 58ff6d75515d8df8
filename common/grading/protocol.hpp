/// @file
/// How `course` starts a program of checks, and how results come back. They travel on a
/// descriptor of their own, each marked with a one-time token, so no output can pass for them.
#pragma once

#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace course::grading::protocol {

/// Environment variables. Without `check`, the program lists its checks.
inline constexpr const char* token = "COURSE_CHECK_TOKEN";
inline constexpr const char* check = "COURSE_CHECK_ID";
inline constexpr const char* only_case = "COURSE_CHECK_CASE";
/// If set, each case starts by printing this, so that its output can be told from the others'.
inline constexpr const char* case_separator = "COURSE_CHECK_CASE_SEPARATOR";
inline constexpr const char* on_gpu = "COURSE_CHECK_ON_GPU";
inline constexpr const char* seed = "COURSE_CHECK_SEED";
inline constexpr const char* answer_folder = "COURSE_CHECK_ANSWER";
inline constexpr const char* checks_folder = "COURSE_CHECK_FIXTURES";
inline constexpr const char* cache_folder = "COURSE_CHECK_CACHE";
inline constexpr const char* toolchain = "COURSE_CHECK_TOOLCHAIN";
inline constexpr const char* simulator = "COURSE_CHECK_SIMULATOR";

enum class Kind : char {
  listed = 'L',         ///< A check's name, a line break, and its tags, one a line
  entered_case = 'C',   ///< The name of the case that starts
  note = 'N',           ///< Shown if the check passes
  failure = 'F',        ///< The first one counts
  wrong_output = 'W',   ///< A WrongOutput, just before the failure that it causes
  skip = 'S',           ///< The reason
  not_simulated = 'U',  ///< What a program run by the check needed
  unknown_case = '?',   ///< The names of the cases, none of which was the one asked for
  fault_hinted = 'H',   ///< A tool that the check ran spoke of a fault of the machine
  tool_killed = 'K',    ///< A tool that the check ran was killed from outside
  finished = 'D',       ///< The check ran to its end
};

struct Record {
  Kind kind;
  std::string text;
};

inline std::string encode(std::string_view secret, const Record& record) {
  return std::string(secret) + ' ' + static_cast<char>(record.kind) + ' ' +
         std::to_string(record.text.size()) + '\n' + record.text;
}

/// The records up to the first that is cut short or has the wrong token.
inline std::vector<Record> decode(std::string_view secret, const std::string& bytes) {
  std::vector<Record> records;
  std::istringstream stream(bytes);
  std::string mark;
  char kind = 0;
  std::size_t size = 0;
  while (stream >> mark >> kind >> size && mark == secret && size <= bytes.size()) {
    std::string text(size, '\0');
    if (!stream.ignore().read(text.data(), static_cast<std::streamsize>(size))) break;
    records.push_back({static_cast<Kind>(kind), std::move(text)});
  }
  return records;
}

}  // namespace course::grading::protocol
