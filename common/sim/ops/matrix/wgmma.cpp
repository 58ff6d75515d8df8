// wgmma and setmaxnreg. A product is computed when it is issued. Until its wait, the checks treat
// its tiles as being read and its registers as being in use.

#include "sim/ops/matrix/wgmma.hpp"

#include <cstring>
#include <string>

#include "sim/compile/function_compiler.hpp"
#include "sim/machine/block.hpp"
#include "sim/ops/matrix/opcodes.hpp"

namespace course::sim {
namespace matrix {
namespace {

using Purpose = MeetingOptions::Purpose;

struct PendingProduct : AsyncOperation {
  PendingProduct(Warp& issuer, const Instruction& wgmma)
      : AsyncOperation(AsyncKind::multiply, issuer, wgmma, all_lanes),
        number(++issuer.warpgroup.issued) {
    past = issuer.warpgroup.past;
  }

  // The product needs all four warps, so its end shows that each of them has begun it.
  void complete(Warp& waiter, LaneMask waiting) override {
    waiter.warpgroup.finished = number;
    if (past != nullptr) waiter.block.happens_before.acquire(waiter.index, waiting, past);
  }

  std::uint64_t number;
};

/// Four lanes share a row. The registers take rows 0 to 7 and 8 to 15 in turn.
void gather_a(const Warp& warp, const Instruction& wgmma, WideMatrices& matrices) {
  for (unsigned index = 0; index < a_registers; ++index) {
    const u32* words = warp.read<u32>(wgmma.source(a_source + index));
    for (unsigned row = 0; row < 8; ++row) {
      std::memcpy(&matrices.a[index % 2 * 8 + row][index / 2 * chunk_bytes], words + 4 * row,
                  chunk_bytes);
    }
  }
}

void negate(std::span<Line> lines, Element type) {
  const unsigned bytes = bits_of(type) / 8;
  for (Line& line : lines) {
    for (unsigned last = bytes - 1; last < line.size(); last += bytes)
      line[last] ^= std::byte{0x80};
  }
}

/// Calls `visit(word, element)` for each lane of each accumulator. A word of f16 holds the element
/// after that one too.
template <class Visit>
void for_each_accumulator(Warp& warp, const Instruction& wgmma, WideMatrices& matrices,
                          Visit visit) {
  const unsigned step = std::bit_cast<WgmmaOptions>(wgmma.options).d == Element::f16 ? 2 : 1;
  for (unsigned result = 0; result < wgmma.results; ++result) {
    u32* const words = warp.write<u32>(wgmma.result(result));
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto [row, column] = accumulator_position(lane, result * step);
      visit(words[lane], &matrices.c[row][column]);
    }
  }
}

void multiply_accumulators(Warp& warp, const Instruction& wgmma, WideMatrices& matrices) {
  const auto how = std::bit_cast<WgmmaOptions>(wgmma.options);
  const bool in_pairs = how.d == Element::f16;
  if (warp.test(wgmma.source(scale_source)) == 0) {
    for (auto& row : matrices.c) std::fill_n(row.begin(), how.n, 0);
  } else {
    for_each_accumulator(warp, wgmma, matrices, [&](u32 word, u32* element) {
      element[0] = word;
      if (in_pairs) element[1] = word >> 16;
    });
  }
  multiply(matrices,
           Product{.a = how.a, .b = how.b, .c = how.d, .d = how.d, .saturates = how.saturates});
  for_each_accumulator(warp, wgmma, matrices, [&](u32& word, const u32* element) {
    word = in_pairs ? element[0] | element[1] << 16 : element[0];
  });
}

void start_product(const Instruction& wgmma, Registers& registers, LaneMask) {
  Warp& warp = warp_of(registers);
  const auto how = std::bit_cast<WgmmaOptions>(wgmma.options);
  if (!std::exchange(warp.warpgroup.has_fenced, true))
    warp.report(wgmma, 0, WarpgroupMisuse{.why = WarpgroupMisuse::Why::no_fence});
  warp.warpgroup.last_wait = no_site;
  warp.core.observers.wgmma(warp, wgmma,
                            2 * WideMatrices::m * how.n * (8 * sizeof(Line) / bits_of(how.a)));
  auto product = std::make_unique<PendingProduct>(warp, wgmma);

  WideMatrices matrices;
  matrices.n = how.n;
  TileRead a{'A',
             how.a,
             Descriptor(warp.get(wgmma.source(a_source), 0)),
             how.a_is_transposed,
             warp.index % warps_in_group * WideMatrices::m,
             matrices.a};
  TileRead b{'B',
             how.b,
             Descriptor(warp.get(wgmma.source(b_source), 0)),
             how.b_is_transposed,
             0,
             std::span(matrices.b).first(how.n)};
  if (has_a_in_registers(wgmma)) {
    gather_a(warp, wgmma, matrices);
  } else {
    read_tile(warp, wgmma, *product, a);
  }
  read_tile(warp, wgmma, *product, b);
  if (warp.taint.any() || !a.taints.empty() || !b.taints.empty())
    propagate_wgmma_taint(warp, wgmma, a, b);
  if (how.negates) negate(matrices.a, how.a);
  multiply_accumulators(warp, wgmma, matrices);
  warp.block.pending.add(std::move(product));
}

void fence_products(const Instruction&, Registers& registers, LaneMask) {
  WarpgroupState& state = warp_of(registers).warpgroup;
  state.has_fenced = state.begins_batch = true;
}

void commit_products(const Instruction&, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  warp.warpgroup.committed = warp.warpgroup.issued;
  warp.block.pending.commit(warp, lanes, AsyncKind::multiply);
}

/// Instruction::offset is how many of the latest groups may stay in flight.
void wait_for_products(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  warp.warpgroup.last_wait = warp.site(instruction, 0);
  warp.block.pending.wait(warp, lanes, AsyncKind::multiply, instruction.offset);
}

void emit_meeting(Decoder& decoder, Purpose purpose, std::uint32_t detail = 0,
                  const std::vector<Slot>& sources = {}) {
  Instruction& meeting = decoder.emit(nullptr, {}, sources);
  meeting.flow = Flow::warpgroup;
  meeting.options = std::bit_cast<u32>(MeetingOptions{purpose});
  meeting.offset = static_cast<s32>(detail);
  meeting.taint_rule = TaintRule::use;
}

s64 literal(const Decoder& decoder, std::size_t index) {
  if (decoder.operand(index).kind != ptx::Operand::Kind::integer) decoder.unsupported();
  return static_cast<s64>(decoder.operand(index).bits);
}

/// Takes the types and the shape.
WgmmaOptions take_form(Decoder& decoder) {
  using enum Element;
  const auto d = take_element(decoder), a = take_element(decoder), b = take_element(decoder);
  if (!b) decoder.unsupported();
  const auto are_both = [&](Element one, Element other) {
    return (a == one || a == other) && (b == one || b == other);
  };
  const bool fits = d == s32   ? are_both(s8, u8) || are_both(b1, b1)
                    : d == f32 ? are_both(f16, f16) || are_both(e4m3, e5m2) ||
                                     are_both(bf16, bf16) || are_both(tf32, tf32)
                               : d == f16 && (are_both(f16, f16) || are_both(e4m3, e5m2));
  if (!fits || (a == b1 && !(decoder.take("and") && decoder.take("popc")))) decoder.unsupported();
  const std::string depth = 'k' + std::to_string(8 * sizeof(Line) / bits_of(*a));
  for (u16 n = 8; n <= WideMatrices::max_n; n += 8) {
    if (decoder.take("m64n" + std::to_string(n) + depth))
      return WgmmaOptions{
          .n = n, .a = *a, .b = *b, .d = *d, .saturates = decoder.take("satfinite")};
  }
  decoder.unsupported();
}

void decode_product(Decoder& decoder) {
  WgmmaOptions how = take_form(decoder);
  const bool a_in_registers = decoder.operand(1).kind == ptx::Operand::Kind::vector;
  std::size_t next = 4;
  if (how.d != Element::s32) {
    how.negates = (literal(decoder, next) < 0) != (literal(decoder, next + 1) < 0);
    next += 2;
  }
  if (bits_of(how.a) == 16) {
    how.a_is_transposed = !a_in_registers && literal(decoder, next++) != 0;
    how.b_is_transposed = literal(decoder, next++) != 0;
  }
  const std::vector<Slot> a = decoder.sources(1, a_in_registers ? Type::b32 : Type::b64);
  const std::vector<Slot> accumulators = decoder.results(0, Type::b32);
  if (next != decoder.operand_count() || a.size() != (a_in_registers ? a_registers : 1) ||
      accumulators.size() != how.n * bits_of(how.d) / 64)
    decoder.unsupported();

  std::vector<Slot> sources{decoder.source(3, Type::pred), decoder.source(2, Type::b64)};
  if (!a_in_registers) sources.push_back(a.front());
  emit_meeting(decoder, Purpose::multiply, std::bit_cast<u32>(how), sources);
  if (a_in_registers) sources.insert(sources.end(), a.begin(), a.end());
  sources.insert(sources.end(), accumulators.begin(), accumulators.end());

  Program& program = decoder.compiler().program();
  program.uses_async_proxy = program.orders_some_threads = program.uses_whole_words = true;
  Instruction& wgmma =
      decoder.emit_converged(start_product, accumulators, sources, take_whole_warp(decoder));
  wgmma.options = std::bit_cast<u32>(how);
  wgmma.target = program.pattern_cache_entries++;
  wgmma.taint_rule = TaintRule::custom;
  wgmma.counter = CounterKind::matrix;
}

void decode_wgmma(Decoder& decoder) {
  if (decoder.take("mma_async")) return decode_product(decoder);
  take_whole_warp(decoder);
  if (decoder.take("fence")) {
    emit_meeting(decoder, Purpose::fence);
    decoder.emit(fence_products, {}, {});
  } else if (decoder.take("commit_group")) {
    emit_meeting(decoder, Purpose::commit);
    decoder.emit(commit_products, {}, {});
  } else if (decoder.take("wait_group")) {
    const auto groups = static_cast<s32>(literal(decoder, 0));
    emit_meeting(decoder, Purpose::wait);
    decoder.emit(wait_for_products, {}, {}).offset = groups;
  } else {
    decoder.unsupported();
  }
}

void decode_setmaxnreg(Decoder& decoder) {
  take_whole_warp(decoder);
  decoder.take_type();
  const auto direction = decoder.take_one_of({"inc", "dec"});
  if (!direction) decoder.unsupported();
  emit_meeting(decoder, direction == 0U ? Purpose::more_registers : Purpose::fewer_registers,
               static_cast<u32>(literal(decoder, 0)));
}

}  // namespace
}  // namespace matrix

void add_warpgroup_opcodes(OpcodeTable& table) {
  table["wgmma"] = matrix::decode_wgmma;
  table["setmaxnreg"] = matrix::decode_setmaxnreg;
}

}  // namespace course::sim
