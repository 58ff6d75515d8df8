#include "replay/why/step_log.hpp"

#include <cstring>

namespace course::replay {
namespace {

// A column's length in words tells its form.
constexpr std::uint32_t even_words = 4, narrow_words = sim::warp_size;

}  // namespace

void Columns::add(const Column& column, sim::LaneMask lanes) {
  const unsigned first = sim::first_lane(lanes);
  const bool has_next = (lanes >> first & 2) != 0;
  const std::uint64_t slope = has_next ? column[first + 1] - column[first] : 0;
  const std::uint64_t base = column[first] - first * slope;
  bool is_even = true, is_narrow = true;
  sim::for_each_lane(lanes, [&](unsigned lane) {
    is_even = is_even && column[lane] == base + lane * slope;
    is_narrow = is_narrow && column[lane] <= UINT32_MAX;
  });
  const std::uint32_t length = is_even ? even_words : is_narrow ? narrow_words : 2 * narrow_words;
  words_.push_back(length);
  words_.resize(words_.size() + length);
  std::uint32_t* const words = &words_[words_.size() - length];
  if (is_even) {
    const std::array line{base, slope};
    std::memcpy(words, line.data(), sizeof line);
  } else if (is_narrow) {
    std::ranges::copy(column, words);
  } else {
    std::memcpy(words, column.data(), sizeof column);
  }
}

std::uint64_t Columns::at(unsigned column, unsigned lane) const {
  const std::uint32_t* words = words_.data();
  for (; column > 0; --column) words += 1 + words[0];
  const std::uint32_t length = *words++;
  const auto wide = [&](std::size_t index) {
    std::uint64_t value = 0;
    std::memcpy(&value, words + 2 * index, sizeof value);
    return value;
  };
  if (length == even_words) return wide(0) + lane * wide(1);
  return length == narrow_words ? words[lane] : wide(lane);
}

std::uint64_t StepLog::add(Step step) {
  step.columns.shrink();
  bytes_ += sizeof step + step.columns.bytes();
  steps_.push_back(std::move(step));
  for (; bytes_ > capacity_; ++forgotten_) {
    bytes_ -= sizeof(Step) + steps_.front().columns.bytes();
    steps_.pop_front();
  }
  return next_index() - 1;
}

const Step* StepLog::find(Origin origin) const {
  if (origin.kind() != Origin::Kind::step || origin.index() < forgotten_) return nullptr;
  return &steps_[origin.index() - forgotten_];
}

}  // namespace course::replay
