#include "sim/children/failed_calls.hpp"

#include <fmt/format.h>

#include "sim/report/draft.hpp"

namespace course::sim {

void FailedCalls::add(const Actor& caller, std::string subject, CallFailure failure,
                      bool may_be_handled) {
  const std::pair key(caller.site, failure.code);
  Entry& entry =
      entries_.try_emplace(key, caller, std::move(subject), std::move(failure), may_be_handled)
          .first->second;
  entry.threads.emplace(caller.block, caller.thread);
  entry.unchecked.emplace(caller.block, caller.thread);
}

void FailedCalls::set_last_error(const Actor& caller, RuntimeError error) {
  last_errors_[{caller.block, caller.thread}] = error;
}

RuntimeError FailedCalls::ask_for_last_error(const Actor& caller, bool clears) {
  const auto found = last_errors_.find({caller.block, caller.thread});
  if (found == last_errors_.end()) return RuntimeError::none;
  for (auto& [key, entry] : entries_) entry.unchecked.erase(found->first);
  const RuntimeError error = found->second;
  if (clears) last_errors_.erase(found);
  return error;
}

std::size_t FailedCalls::threads_with(RuntimeError code, bool only_unchecked) const {
  std::size_t threads = 0;
  for (const auto& [key, entry] : entries_) {
    if (entry.failure.code == code)
      threads += (only_unchecked ? entry.unchecked : entry.threads).size();
  }
  return threads;
}

std::vector<model::Diagnostic> FailedCalls::diagnostics(const Launch& launch,
                                                        RuntimeServices& services) const {
  std::vector<model::Diagnostic> all;
  for (const auto& [key, entry] : entries_) {
    const CallFailure& failure = entry.failure;
    const std::string message = fmt::format("{} in a kernel failed with {}", entry.subject,
                                            services.error_name(failure.code));
    Draft draft(entry.first, entry.threads.size(), launch);
    if (failure.is_expected || (entry.may_be_handled && entry.unchecked.empty())) {
      all.push_back(draft.finish(failure.kind, message + ". " + failure.why, failure.cure));
      all.back().is_only_a_note = true;
      continue;
    }
    draft.say(fmt::format("{} made the call.{} {}", draft.who(), draft.others(), failure.why));
    if (!entry.may_be_handled) {
      all.push_back(draft.finish(failure.kind, message, failure.cure));
      continue;
    }
    all.push_back(draft.finish(failure.kind, message + ", and nothing checked it",
                               failure.cure + (failure.cure.empty() ? "" : " ") +
                                   "The host never hears of a launch that fails in a kernel, so "
                                   "call cudaGetLastError() after it, in the same thread."));
  }
  return all;
}

}  // namespace course::sim
