// What a sum of a wgmma was made from: its old value, a row of A and a column of B.

#include "replay/why/value_graph.hpp"
#include "sim/ops/matrix/wgmma.hpp"

namespace course::replay {
namespace {

using sim::matrix::Element;

ptx::Type type_of_factor(Element element) {
  if (element == Element::f16) return ptx::Type::f16;
  if (element == Element::bf16) return ptx::Type::bf16;
  if (element == Element::tf32) return ptx::Type::f32;
  return element == Element::s8 ? ptx::Type::s8 : ptx::Type::u8;
}

}  // namespace

// A load has a chunk in each lane, as four words.
void ValueGraph::add_line(std::uint64_t first_load, unsigned line, bool is_transposed,
                          ptx::Type type, std::vector<Value>& values) const {
  using namespace sim::matrix;
  constexpr unsigned word_bytes = 4;
  const auto add = [&](unsigned chunk, unsigned byte, unsigned bytes) {
    const unsigned lane = chunk % sim::warp_size, part = byte / word_bytes;
    const Origin origin =
        Origin::of(Origin::Kind::step, first_load + chunk / sim::warp_size, part, lane);
    const Step* const load = history_.steps.find(origin);
    const std::uint64_t word =
        load != nullptr ? load->columns.at(1 + part * (1 + load->pieces), lane) : 0;
    values.push_back({origin, {word >> byte % word_bytes * 8, type, bytes}, byte % word_bytes});
  };
  if (is_transposed) {
    for (unsigned k = 0; k < depth_across; ++k)
      add(line / lines_across * depth_across + k, line % lines_across * 2, 2);
    return;
  }
  for (unsigned byte = 0; byte < sizeof(Line); byte += word_bytes)
    add(line * chunks_in_line + byte / chunk_bytes, byte % chunk_bytes, word_bytes);
}

std::vector<Value> ValueGraph::multiplied(const Step& step, const Value& value) const {
  using namespace sim::matrix;
  const sim::Instruction& wgmma = *step.instruction;
  const auto how = std::bit_cast<WgmmaOptions>(wgmma.options);
  const unsigned lane = value.origin.lane(), part = value.origin.part();
  const unsigned columns = how.d == Element::f16 ? 2 : 1;
  const auto [row, column] = accumulator_position(lane, part * columns);

  std::vector<Value> values;
  if (step.columns.at(2 * scale_source + 1, lane) != 0) {
    const unsigned old_sum = wgmma.sources - wgmma.results + part;
    values.push_back(operand(step, 2 * old_sum, lane, value.number.type));
  }
  const unsigned loads_of_a = has_a_in_registers(wgmma) ? 0 : 1;
  for (unsigned word = 0; loads_of_a == 0 && word < 8; ++word) {
    const unsigned source = a_source + word / 4 * 2 + row / 8;
    values.push_back(operand(step, 2 * source, row % 8 * 4 + word % 4, ptx::Type::b32));
  }
  // A tile that left its variable was not read.
  const unsigned loads_of_b = (how.n * chunks_in_line + sim::warp_size - 1) / sim::warp_size;
  if (step.tile_loads != loads_of_a + loads_of_b) return values;
  const std::uint64_t first = value.origin.index() - step.tile_loads;
  if (loads_of_a != 0) add_line(first, row, how.a_is_transposed, type_of_factor(how.a), values);
  for (unsigned next = 0; next < columns; ++next)
    add_line(first + loads_of_a, column + next, how.b_is_transposed, type_of_factor(how.b), values);
  return values;
}

}  // namespace course::replay
