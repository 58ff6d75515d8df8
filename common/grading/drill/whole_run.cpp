#include "grading/drill/whole_run.hpp"

#include <stdexcept>

#include "grading/check.hpp"
#include "grading/drill/comparison.hpp"
#include "grading/simulator.hpp"

namespace course::grading::drill {
namespace {

// The simulator sees every overrun by itself. On a GPU, poison on both sides shows a stray store.
constexpr std::size_t guard_bytes = 256;

std::vector<std::byte> starting_bytes(Array& array) {
  const Format& format = format_of(array.element);
  std::vector<std::byte> bytes(array.count * format.bytes);
  if (!array.is_given()) {
    fill_with_poison(bytes.data(), bytes.size());
    return bytes;
  }
  std::vector<double> held(array.count);
  for (Index i = 0; i < array.count; ++i) {
    format.store(&bytes[i * format.bytes], array.values(i));
    held[i] = format.load(&bytes[i * format.bytes]);
  }
  array.held = std::move(held);
  return bytes;
}

std::vector<Expected> expected_of(const Array& array) {
  std::vector<Expected> expected;
  if (array.whole_reference) expected = array.whole_reference();
  if (array.reference) {
    expected.reserve(array.count);
    for (Index i = 0; i < array.count; ++i) expected.push_back(array.reference(i));
  }
  if (std::ssize(expected) != array.count) {
    throw std::logic_error("the drill must expect() every element of " + array.name);
  }
  return expected;
}

}  // namespace

WholeRun::WholeRun(Problem& problem) {
  const std::size_t guard = on_gpu() ? guard_bytes : 0;
  for (Array& array : problem.arrays) {
    Placed& placed = arrays_.emplace_back(&array, starting_bytes(array));
    const Margins margins{guard + array.layout.offset * format_of(array.element).bytes, guard};
    placed.device =
        std::make_unique<DeviceBytes>(placed.at_start.data(), placed.at_start.size(), margins);
    array.device = placed.device->data();
  }
  for (Placed& placed : arrays_) {
    if (placed.array->is_result()) placed.expected = expected_of(*placed.array);
  }
}

void WholeRun::require_right() const {
  for (const auto& [array, at_start, device, expected] : arrays_) {
    std::vector<std::byte> now(at_start.size());
    device->read(now.data());
    if (array->is_result()) require_elements(*array, now, expected);
    if (array->role == Array::Role::input && now != at_start) {
      const std::size_t byte = std::ranges::mismatch(now, at_start).in1 - now.begin();
      fail(fmt::format("{}[{}] has changed. An input must be left as it is.", array->name,
                       byte / format_of(array->element).bytes));
    }
  }
  require_no_findings();
}

// Scratch keeps what the last call left there, as it would in a real program.
void WholeRun::start_again() const {
  for (const Placed& placed : arrays_) {
    if (placed.array->is_result()) placed.device->write(placed.at_start.data());
  }
}

}  // namespace course::grading::drill
