/// @file
/// TEST_CASE_METHOD as checks use it. The order of a check's tags has a meaning: the first is its
/// id, and its machines are tried in the order in which they are named. Catch2 sorts the tags of a
/// test, so this macro declares the test to Catch2 and also keeps the tags as they were written.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <string_view>
#include <vector>

namespace course::grading {

struct Declaration {
  std::string_view name;
  std::string_view tags;  ///< "[tail][gpu]"
};

/// The checks of this program, in the order of its source.
std::vector<Declaration>& declared_checks();

}  // namespace course::grading

#undef TEST_CASE_METHOD
#define TEST_CASE_METHOD(fixture, name, tags) \
  COURSE_NUMBERED_CHECK(__COUNTER__, fixture, name, tags)

// This step expands __COUNTER__, which the next one pastes into names.
#define COURSE_NUMBERED_CHECK(number, fixture, name, tags) \
  COURSE_DECLARE_CHECK(number, fixture, name, tags)

#define COURSE_DECLARE_CHECK(number, fixture, name, tags)                    \
  namespace {                                                                \
  struct DeclaredCheck##number : fixture {                                   \
    void run_declared_check();                                               \
  };                                                                         \
  [[maybe_unused]] const bool is_declared_##number =                         \
      (::course::grading::declared_checks().push_back({name, tags}), true);  \
  }                                                                          \
  METHOD_AS_TEST_CASE(DeclaredCheck##number::run_declared_check, name, tags) \
  void DeclaredCheck##number::run_declared_check()
