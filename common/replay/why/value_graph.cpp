#include "replay/why/value_graph.hpp"

#include <algorithm>

namespace course::replay {
namespace {

constexpr unsigned columns_of_atomic = 5;

std::uint64_t low_bytes(std::uint64_t bits, std::size_t bytes) {
  return bytes >= sizeof bits ? bits : bits & ((std::uint64_t{1} << 8 * bytes) - 1);
}

unsigned part_of(Origin origin) { return origin.part() % Origin::found; }

Origin origin_in(const Step& step, unsigned column, unsigned lane) {
  return {step.columns.at(column, lane)};
}

ptx::Type source_type(const Step& step, unsigned index) {
  const Opcode& opcode = step.opcode();
  const sim::Slot& slot = step.instruction->source(index);
  if (slot.predicate) return ptx::Type::pred;
  if (step.kind == Step::Kind::join)
    return untyped(ptx::size_of(opcode.source) / step.instruction->sources);
  if (opcode.has("wide") && index == 2) return opcode.result;
  const bool fits =
      slot.wide == (ptx::size_of(opcode.source) == 8) && ptx::size_of(opcode.source) != 0;
  return fits ? opcode.source : untyped(slot.wide ? 8 : 4);
}

}  // namespace

Thread ValueGraph::thread_of(const Value& value) const {
  const Step& step = *step_of(value);
  const unsigned lane = step.bulk_issuer >= 0 ? step.bulk_issuer : value.origin.lane();
  return {step.launch, step.block, step.warp * sim::warp_size + lane};
}

bool ValueGraph::is_read(const Value& value) const {
  const Step* const step = step_of(value);
  return step != nullptr && (step->kind == Step::Kind::load || step->kind == Step::Kind::bad_load ||
                             value.origin.part() >= Origin::found);
}

bool ValueGraph::is_write(const Value& value) const {
  const Step* const step = step_of(value);
  return step != nullptr && step->kind >= Step::Kind::store && !is_read(value);
}

std::int64_t ValueGraph::index_of(const Value& value) const {
  const Step& step = *step_of(value);
  return step.accessed().index_at(step.offset(part_of(value.origin), value.origin.lane()) +
                                  static_cast<std::int64_t>(value.first_byte));
}

ptx::Type ValueGraph::type_in_memory(const Step& step) const {
  const Array& array = step.accessed();
  const ptx::Type moved = type_moved(step.opcode(), step.part_bytes);
  const bool fits = array.has_own_type && ptx::size_of(array.type.number) <= step.part_bytes;
  return fits && !is_float(moved) ? array.type.number : moved;
}

Value ValueGraph::operand(const Step& step, unsigned column, unsigned lane, ptx::Type type) const {
  Value value = passed_on({origin_in(step, column, lane),
                           {step.columns.at(column + 1, lane), type, ptx::size_of(type)}});
  const Step* const source = step_of(value);
  if (source == nullptr || !is_untyped(type)) return value;
  const ptx::Type made = is_read(value) ? type_in_memory(*source) : source->opcode().result;
  if (made != ptx::Type::pred && ptx::size_of(single(made)) <= value.number.bytes)
    value.number.type = single(made);
  return value;
}

Value ValueGraph::passed_on(Value value) const {
  while (const Step* const step = step_of(value)) {
    const unsigned lane = value.origin.lane();
    Number& number = value.number;
    if (step->kind == Step::Kind::shuffle && value.origin.part() == 0) {
      const auto from = static_cast<unsigned>(step->columns.at(2, lane));
      if ((step->lanes & sim::lane_bit(from)) == 0) break;
      value.origin = origin_in(*step, 0, from);
    } else if (step->kind == Step::Kind::split) {
      const std::size_t size = ptx::size_of(step->opcode().source) / step->parts;
      const std::size_t first_byte = value.first_byte + value.origin.part() * size;
      const Value part{origin_in(*step, 0, lane), {number.bits, number.type, size}, first_byte};
      const Step* const whole = step_of(part);
      if (whole == nullptr || (whole->kind != Step::Kind::load && whole->kind != Step::Kind::join))
        break;
      value = part;
    } else if (step->kind == Step::Kind::join) {
      const std::size_t size = ptx::size_of(step->opcode().source) / step->instruction->sources;
      if (value.first_byte % size + number.bytes > size) break;
      value.origin = origin_in(*step, 2 * (value.first_byte / size), lane);
      value.first_byte %= size;
    } else if (step->kind == Step::Kind::load &&
               step->accessed().place.space == sim::Space::local) {
      const std::vector<Value> stored = writers(value);
      const Step* const store = stored.size() == 1 ? step_of(stored[0]) : nullptr;
      if (store == nullptr || store->kind != Step::Kind::store ||
          store->part_bytes != step->part_bytes)
        break;
      value.origin = origin_in(*store, 1 + 2 * stored[0].origin.part(), stored[0].origin.lane());
    } else if (const Opcode& opcode = step->opcode();
               step->kind == Step::Kind::operation && opcode.name == "cvt" &&
               ptx::is_integer(opcode.source) && ptx::is_integer(opcode.result)) {
      const Number before{step->columns.at(1, lane), opcode.source, ptx::size_of(opcode.source)};
      if (before.text() != number.text()) break;
      value = {origin_in(*step, 0, lane), before};
    } else {
      break;
    }
  }
  return value;
}

// A result of a tensor core is given the whole of both tiles, and its own element of the sum.
std::vector<Value> ValueGraph::collected(const Step& step, const Value& value) const {
  const bool multiplies = step.instruction->counter == sim::CounterKind::matrix;
  const unsigned sources = step.instruction->sources;
  const unsigned of_all = multiplies && sources > step.parts ? sources - step.parts : sources;
  std::vector<Value> values;
  if (of_all < sources) {
    values.push_back(
        operand(step, 2 * (of_all + value.origin.part()), value.origin.lane(), value.number.type));
  }
  for (unsigned source = 0; source < of_all; ++source) {
    const ptx::Type type = multiplies ? untyped(step.instruction->source(source).wide ? 8 : 4)
                                      : source_type(step, source);
    sim::for_each_lane(step.lanes, [&](unsigned lane) {
      values.push_back(operand(step, 2 * source, lane, type));
    });
  }
  return values;
}

// Each lane gets one half of a pair from each of two lanes, as the PTX manual draws it for
// movmatrix.
std::vector<Value> ValueGraph::transposed(const Step& step, unsigned lane) const {
  std::vector<Value> values;
  for (const unsigned row : {lane % 4 * 2, lane % 4 * 2 + 1}) {
    Value& pair = values.emplace_back(operand(step, 0, 4 * row + lane / 8, ptx::Type::b32));
    if (!is_read(pair)) continue;
    pair.first_byte = std::size_t{2} * (lane / 4 % 2);
    pair.number.bits >>= 8 * pair.first_byte;
    pair.number.bytes = 2;
    if (ptx::size_of(pair.number.type) > 2) pair.number.type = ptx::Type::b16;
  }
  return values;
}

std::vector<Value> ValueGraph::operands(const Value& value) const {
  const Step& step = *step_of(value);
  const unsigned lane = value.origin.lane(), part = value.origin.part();
  if (step.kind == Step::Kind::store || step.kind == Step::Kind::atomic) {
    const unsigned first = 1 + part * (step.kind == Step::Kind::store ? 2 : columns_of_atomic);
    const Number& stored = value.number;
    Value given = operand(step, first, lane, untyped(step.part_bytes));
    if (!is_untyped(stored.type) && given.number.bytes == stored.bytes)
      given.number.type = stored.type;
    if (step.kind == Step::Kind::store) return {given};
    const Value found{
        Origin::of(Origin::Kind::step, value.origin.index(), part + Origin::found, lane),
        {step.columns.at(first + 3, lane), stored.type, stored.bytes}};
    return {found, given};
  }
  if (step.opcode().name == "wgmma") return multiplied(step, value);
  if (step.kind == Step::Kind::collective)
    return step.is_transposition() ? transposed(step, lane) : collected(step, value);
  // The result of a barrier comes from the whole block, and that of a shuffle from an absent lane.
  if (step.kind == Step::Kind::shuffle || step.instruction->flow == sim::Flow::barrier) return {};
  std::vector<Value> values;
  for (unsigned index = 0; index < step.instruction->sources; ++index)
    values.push_back(operand(step, 2 * index, lane, source_type(step, index)));
  if (step.opcode().name == "selp") {
    // The value that was not chosen has had no say.
    values[(values[2].number.bits & 1) != 0 ? 1 : 0].origin = Origin::of(Origin::Kind::literal);
  }
  for (unsigned index = 0; index < step.instruction->sources; ++index) {
    if (step.instruction->source(index).negated) values[index].number.bits ^= 1;
  }
  if (step.opcode().is_swapped) std::swap(values[0], values[1]);
  return values;
}

Value ValueGraph::written(Origin origin, const Number& otherwise) const {
  const Step* const step = history_.steps.find(origin);
  if (step == nullptr) return {origin, otherwise};
  const unsigned column = step->kind == Step::Kind::store ? 2 + 2 * origin.part()
                                                          : columns_of_atomic * (origin.part() + 1);
  ptx::Type type = type_in_memory(*step);
  if (is_untyped(type) && ptx::size_of(single(otherwise.type)) <= step->part_bytes)
    type = otherwise.type;
  return {origin, {step->columns.at(column, origin.lane()), type, step->part_bytes}};
}

std::vector<Value> ValueGraph::writers(const Value& read) const {
  const Step& step = *step_of(read);
  if (step.kind == Step::Kind::bad_load) return {};
  const unsigned lane = read.origin.lane(), part = part_of(read.origin);
  const bool is_atomic = step.kind == Step::Kind::atomic;
  const unsigned origins = is_atomic ? 3 + part * columns_of_atomic : 2 + part * (1 + step.pieces);
  const std::uint64_t found = step.columns.at(is_atomic ? origins + 1 : origins - 1, lane);
  const std::size_t first = step.pieces == 1 ? 0 : read.first_byte;
  std::vector<Value> values;
  for (std::size_t piece = first;
       piece < std::min<std::size_t>(step.pieces, first + read.number.bytes); ++piece) {
    Value writer = written(origin_in(step, origins + piece, lane), read.number);
    // The host can write managed memory at any time, with no call that would tell of it.
    const Step* const store = step_of(writer);
    if (store != nullptr && step.pieces == 1 && store->part_bytes == step.part_bytes &&
        low_bytes(writer.number.bits, step.part_bytes) != low_bytes(found, step.part_bytes)) {
      const bool is_global = step.accessed().place.space == sim::Space::global;
      writer = {Origin::of(is_global ? Origin::Kind::host : Origin::Kind::unknown), read.number};
    }
    if (values.empty() || values.back().origin != writer.origin) values.push_back(writer);
  }
  return values;
}

}  // namespace course::replay
