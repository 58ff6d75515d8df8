#include "cli/study/saves.hpp"

#include <stdexcept>

#include "support/cache.hpp"
#include "support/files.hpp"

namespace course::cli {
namespace {

struct Snapshot {
  std::string digests;
  bool has_gap = false;
};

Snapshot take_snapshot(const Exercise& exercise) {
  constexpr std::size_t size_limit = 1U << 20;
  Snapshot snapshot;
  for (const auto& name : exercise.editable) {
    try {
      const std::string text = support::read_file(exercise.learner_folder / name, size_limit);
      snapshot.digests += support::digest(text);
      snapshot.has_gap |= text.empty();
    } catch (const std::runtime_error& error) {
      snapshot.digests += error.what();
      snapshot.has_gap = true;
    }
  }
  return snapshot;
}

}  // namespace

SaveDetector::SaveDetector(const std::vector<Exercise>& exercises) {
  for (const auto& exercise : exercises) {
    const std::string digests = take_snapshot(exercise).digests;
    watched_.push_back({exercise, digests, digests});
  }
}

bool SaveDetector::has_settled_anew(Watched& watched) {
  const Snapshot now = take_snapshot(watched.exercise);
  const bool is_new = now.digests != watched.reported;
  watched.polls_unchanged =
      is_new && now.digests == watched.latest ? watched.polls_unchanged + 1 : 0;
  watched.latest = now.digests;
  if (watched.polls_unchanged < (now.has_gap ? patience : 1)) return false;
  watched.reported = now.digests;
  return true;
}

std::optional<std::size_t> SaveDetector::poll(std::size_t current) {
  if (has_settled_anew(watched_.at(current))) return current;
  constexpr std::size_t polls_for_one_round = 20;
  for (std::size_t turn = 0; turn <= watched_.size() / polls_for_one_round; ++turn) {
    // Stay with an exercise while its save settles.
    const bool is_settling = watched_[other_].latest != watched_[other_].reported;
    if (is_settling && turn > 0) break;
    if (!is_settling) other_ = (other_ + 1) % watched_.size();
    if (other_ != current && has_settled_anew(watched_[other_])) return other_;
  }
  return std::nullopt;
}

}  // namespace course::cli
