#include "cublas/operands/routine.hpp"

#include "cublas/compute/elements.hpp"
#include "cublas/operands/wording.hpp"
#include "device/calls/routines.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <cstring>

namespace course::cublas {

using sim::FindingKind;

Placed::Member Routine::place_member(const Operand& operand, const std::string& name,
                                     sim::Address address, const char* verb) {
  sim::Allocation* const buffer = device::buffer_near(device_, address);
  if (buffer == nullptr && address == 0) {
    run_.fault({FindingKind::invalid_pointer,
                fmt::format("{} {} {}, which is a null pointer", name_, verb, name),
                {},
                "",
                "Allocate it first, and check that the allocation succeeds."});
  }
  if (buffer == nullptr) {
    run_.fault(
        {FindingKind::invalid_pointer,
         fmt::format("{} {} {} on the GPU, but that is not device memory", name_, verb, name),
         {},
         fmt::format("Its address, {:#x}, is not one that CUDA has allocated.", address),
         operand.is_listed || !host_pointer_cures_.contains(operand.pointer)
             ? "Allocate it with cudaMalloc."
             : host_pointer_cures_.at(operand.pointer)});
  }
  if (buffer->freed) {
    const sim::Location freed = buffer->freed_at ? buffer->freed_at() : sim::Location{};
    run_.fault(
        {FindingKind::use_after_free,
         fmt::format("{} {} {}, whose buffer has been freed", name_, verb, name),
         {freed},
         fmt::format("{} was freed{}.", support::capitalized(device::describe_buffer(*buffer)),
                     device::at(freed)),
         "Free a buffer only after the last work that uses it."});
  }
  check_bounds(operand, name, {buffer, address}, verb);
  if (address % element_bytes(operand.type) != 0) {
    run_.fault({FindingKind::misaligned,
                fmt::format("{} {} {} at a misaligned address", name_, verb, name),
                {},
                fmt::format("It starts at byte {} of {}, which is not a multiple of {}.",
                            address - buffer->address, device::describe_buffer(*buffer),
                            element_bytes(operand.type)),
                "Add offsets to a pointer of the elements' own type."});
  }
  return {buffer, address};
}

void Routine::check_bounds(const Operand& operand, const std::string& name, Placed::Member member,
                           const char* verb) {
  const auto offset = static_cast<Index>(member.address - member.buffer->address);
  const Index room = static_cast<Index>(member.buffer->bytes) - offset;
  const bool goes_down = operand.stride < 0;
  const Index batch_bytes = saturated_product(
      saturated_product(operand.stride, goes_down ? 1 - operand.count : operand.count - 1),
      element_bytes(operand.type));
  const Index below = goes_down ? batch_bytes : 0;
  const Index above = saturated_sum(operand.member_bytes(), goes_down ? 0 : batch_bytes);
  if (below <= offset && above <= room) return;
  const bool starts_outside = below > offset || room <= 0;
  run_.fault({FindingKind::out_of_bounds,
              fmt::format("{} {} outside the buffer of {}", name_, verb, name),
              {},
              fmt::format("{}. That takes {} bytes, from byte {} of {}.", describe(operand),
                          saturated_sum(below, above), saturated_sum(offset, -below),
                          device::describe_buffer(*member.buffer)),
              goes_down && below > offset
                  ? "A negative stride goes down from the pointer. Check its sign."
              : starts_outside ? "Check the offset: pointer arithmetic counts elements, not bytes."
                               : cure_for_overrun(operand, room)});
}

Placed Routine::place(const Operand& operand, bool is_written) {
  const char* const verb = operand.shape == Operand::Shape::workspace ? "may write"
                           : is_written                               ? "writes"
                                                                      : "reads";
  Placed placed{operand, {}, is_written};
  if (!operand.is_listed) {
    placed.listed = {
        place_member(operand, operand.name, device::address_of(operand.pointer), verb)};
    return placed;
  }
  const Operand array{operand.name, Operand::Shape::pointer_array, CUDA_R_64U, operand.pointer,
                      operand.count};
  const View pointers = read(array, "Copy a pointer for each member of the batch to it.").first;
  for (Index index = 0; index < operand.count; ++index) {
    sim::Address address = 0;
    std::memcpy(&address, pointers.at(index, 0), sizeof address);
    placed.listed.push_back(
        place_member(operand, fmt::format("{}[{}]", operand.name, index), address, verb));
  }
  return placed;
}

void Routine::check_written(const Placed& placed, std::string_view cure) {
  std::optional<sim::Finding> finding;
  placed.for_each_range([&](Index index, device::AddressRange range) {
    const Placed::Member member = placed.member(index);
    const auto unwritten = run_.note_read(*member.buffer, range);
    if (!unwritten || finding) return;
    const Operand& operand = placed.operand;
    const bool has_gaps = operand.runs > 1 && operand.ld != operand.run_length;
    const bool is_padding = member.buffer->rows.is_padding(*unwritten - member.buffer->address);
    finding = {
        FindingKind::uninitialized,
        fmt::format("{} reads {} where nothing has been written", name_, operand.name),
        {},
        fmt::format(
            "{}. The first such place is {}, at byte {} of {}.", describe(operand),
            describe_element(operand, index, static_cast<Index>(*unwritten - member.address)),
            *unwritten - member.buffer->address, device::describe_buffer(*member.buffer)),
        is_padding
            ? fmt::format("That is the padding of a pitched buffer. Give the pitch in "
                          "elements as {}: {}.",
                          operand.ld_name, member.buffer->rows.pitch / element_bytes(operand.type))
        : !cure.empty()
            ? std::string(cure)
            : fmt::format("New memory holds no values. Fill it first, and check that this covers "
                          "all of it{}.",
                          has_gaps ? fmt::format(", with the same {}", operand.ld_name) : "")};
  });
  if (!finding) return;
  // What an unset pointer leads to is no second mistake.
  if (placed.operand.shape == Operand::Shape::pointer_array) run_.fault(std::move(*finding));
  run_.report(std::move(*finding));
}

void Routine::report_overlap(const Placed& output, const Placed& other, sim::Address address) {
  has_race_ = true;
  const Operand& operand = output.operand;
  const sim::Allocation& buffer = *device::buffer_near(device_, address);
  const std::string place =
      fmt::format("byte {} of {}", address - buffer.address, device::describe_buffer(buffer));
  if (&output != &other) {
    return run_.report(
        {FindingKind::race,
         fmt::format("{} writes {}, which overlaps {}", name_, operand.name, other.operand.name),
         {},
         fmt::format("Both include {}. A GPU writes some results before it has used every input.",
                     place),
         fmt::format("Give {} memory of its own.", operand.name)});
  }
  run_.report({FindingKind::race,
               fmt::format("{} writes several results to one place in {}", name_, operand.name),
               {},
               fmt::format("{}. More than one result goes to {}, in no fixed order.",
                           describe(operand), place),
               operand.is_listed ? "Give each member of the batch an output of its own."
               : operand.count > 1
                   ? fmt::format("Give the batch a stride of at least {} for {}. Only an input can "
                                 "be shared.",
                                 operand.runs * operand.ld, operand.name)
                   : fmt::format("{} cannot be 0 for an output.", operand.ld_name)});
}

Batch Routine::keep(Placed placed) {
  for (const Placed& earlier : used_) {
    if (!placed.is_written && !earlier.is_written) continue;
    const Operand &one = placed.operand, &other = earlier.operand;
    const bool is_in_place = one.is_elementwise && other.is_elementwise &&
                             one.pointer == other.pointer && one.has_layout_of(other);
    if (const auto address = is_in_place ? std::nullopt : shared_address(placed, earlier)) {
      report_overlap(placed.is_written ? placed : earlier, placed.is_written ? earlier : placed,
                     *address);
    }
  }
  if (const auto address = placed.is_written ? repeated_address(placed) : std::nullopt) {
    report_overlap(placed, placed, *address);
  }
  return used_.emplace_back(std::move(placed)).batch();
}

void Routine::check_place(const Operand& operand) { place(operand, true); }

Batch Routine::read(const Operand& operand, std::string_view cure) {
  Placed placed = place(operand, false);
  check_written(placed, cure);
  return keep(std::move(placed));
}

Batch Routine::write(const Operand& operand) { return keep(place(operand, true)); }

Batch Routine::update(const Operand& operand, std::string_view cure) {
  Placed placed = place(operand, true);
  check_written(placed, cure);
  return keep(std::move(placed));
}

Number Routine::value_of(const Factor& factor) {
  return factor.value ? *factor.value
                      : load_scalar(factor.place.type, read(factor.place).first.data);
}

void Routine::store_result(const Operand& result, Number value) {
  const Placed& placed = used_.emplace_back(place(result, true));
  store_scalar(result.type, placed.listed[0].data(), value);
}

Cores Routine::cores() const {
  const unsigned asked = device_.settings.cores;
  const int count = asked != 0 ? static_cast<int>(asked) : support::core_count();
  return {has_race_ ? 1 : count, [&run = run_] { run.note_progress(); }};
}

void Routine::finish() {
  for (const Placed& placed : used_) {
    if (!placed.is_written) continue;
    placed.for_each_range([&](Index index, device::AddressRange range) {
      run_.note_written(*placed.member(index).buffer, range);
    });
  }
}

}  // namespace course::cublas
