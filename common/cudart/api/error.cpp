// Error handling.
#include "cudart/api/call.hpp"
#include "cudart/api/not_simulated.hpp"
#include "cudart/scope.hpp"

#include <algorithm>

using namespace course::cudart;
using namespace course::device;

namespace {

struct ErrorText {
  int code;
  const char* name;
  const char* text;
};

const ErrorText& text_of(cudaError_t error) {
  static constexpr ErrorText unknown{-1, "unrecognized error code", "unrecognized error code"};
  static constexpr ErrorText texts[] = {
#include "cudart_errors.inc"
  };
  const auto* found = std::ranges::find(texts, error, &ErrorText::code);
  return found == std::end(texts) ? unknown : *found;
}

cudaError_t last_error(const char* name, bool clears) {
  return api(
      name,
      [&] {
        this_call().result = Error(runtime_thread.last_error);
        if (clears) runtime_thread.last_error = cudaSuccess;
      },
      Needs::nothing);
}

}  // namespace

void course::cudart::end_at_function(const char* function) {
  const std::string call = function + at(CallSite::here().location());
  const auto feature = feature_of(function);
  the_device().lock.lock();
  the_device().report.end_unsupported(feature ? std::string(*feature) + " (" + call + ")" : call);
}

const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).text; }
cudaError_t cudaGetLastError() { return last_error(__func__, true); }
cudaError_t cudaPeekAtLastError() { return last_error(__func__, false); }
