/// \file
/// The _ptsz and _ptds forms of a C API's functions, in which the null stream is the calling
/// thread's own, and other second names for a function.
#pragma once

namespace course::device {

/// `flag` gives the calling thread's variable that tells the API's calls which stream is meant.
template <auto function, bool& (*flag)()>
struct PerThread;

template <class Result, class... Arguments, Result (*function)(Arguments...), bool& (*flag)()>
struct PerThread<function, flag> {
  static Result call(Arguments... arguments) {
    flag() = true;
    const Result result = function(arguments...);
    flag() = false;
    return result;
  }
};

}  // namespace course::device

// Exports a function under the name `symbol`. An indirect function does that without repeating its
// parameters.
#define EXPORT_AS(symbol, ...)                                                        \
  extern "C" __attribute__((no_sanitize("address", "thread"))) auto find_##symbol() { \
    return &__VA_ARGS__;                                                              \
  }                                                                                   \
  decltype(__VA_ARGS__) exported_##symbol __asm__(#symbol)                            \
      __attribute__((ifunc("find"                                                     \
                           "_" #symbol)));
