// mma and wmma.mma: gathers the fragments, multiplies, and hands out the result.

#include <cmath>

#include "sim/machine/warp.hpp"
#include "sim/ops/matrix/tensor_core.hpp"

namespace course::sim::matrix {
namespace {

/// Copies a fragment from the sources into a matrix, and returns the index of the next source.
unsigned gather(const Instruction& instruction, const Registers& registers, unsigned source,
                const Fragment& fragment, u64* matrix) {
  const unsigned per_register = fragment.per_register();
  const unsigned down = fragment.transposed ? 1 : fragment.columns;
  const unsigned across = fragment.run * (fragment.transposed ? fragment.columns : 1);
  for (unsigned index = 0; index < fragment.per_lane(); ++index) {
    const Slot slot = instruction.source(source + index / per_register);
    const unsigned shift = index % per_register * fragment.bits;
    const Position first = fragment.position(0, index);
    u64* to = matrix + first.row * fragment.columns + first.column;
    const auto copy = [&](const auto* words) {
      for (unsigned row = 0; row < warp_size / 4; ++row) {
        for (unsigned column = 0; column < 4; ++column)
          to[row * down + column * across] = words[4 * row + column] >> shift;
      }
    };
    slot.wide ? copy(registers.read<u64>(slot)) : copy(registers.read<u32>(slot));
  }
  return source + fragment.registers();
}

void scatter(const Instruction& instruction, Registers& registers, LaneMask lanes,
             const Fragment& fragment, const u64* matrix) {
  const unsigned per_register = fragment.per_register();
  const unsigned down = fragment.transposed ? 1 : fragment.columns;
  const unsigned across = fragment.transposed ? fragment.columns : 1;
  for (unsigned result = 0; result < instruction.results; ++result) {
    const Position first = fragment.position(0, result * per_register);
    for_each_lane(lanes, [&](unsigned lane) {
      const u64* from = matrix + first.row * fragment.columns + first.column + lane / 4 * down +
                        lane % 4 * fragment.run * across;
      registers.set(instruction.result(result), lane,
                    per_register == 2 ? from[0] | from[across] << 16 : from[0]);
    });
  }
}

/// An element of D is tainted if anything in its row of A or its column of B is, or if its element
/// of C is.
void propagate_product_taint(const Instruction& instruction, RegisterTaint& taint, LaneMask lanes) {
  const auto how = std::bit_cast<Product>(instruction.options);
  const Dimensions shape = dimensions(how.shape);
  std::vector<std::optional<TaintLabel>> in_d(shape.m * shape.n);
  unsigned source = 0;
  for (const auto& [role, element] :
       {std::pair{Role::a, how.a}, {Role::b, how.b}, {Role::c, how.c}}) {
    const Fragment fragment(role, shape, element);
    for (unsigned index = 0; index < fragment.per_lane(); ++index) {
      const Slot slot = instruction.source(source + index / fragment.per_register());
      for_each_lane(taint.lanes(slot), [&](unsigned lane) {
        const auto [row, column] = fragment.position(lane, index);
        const TaintLabel label{.source = taint.get(slot, lane).source, .computed = 1};
        for (unsigned n = 0; role == Role::a && n < shape.n; ++n) in_d[row * shape.n + n] = label;
        for (unsigned m = 0; role == Role::b && m < shape.m; ++m) in_d[m * shape.n + row] = label;
        if (role == Role::c) in_d[row * shape.n + column] = label;
      });
    }
    source += fragment.registers();
  }
  taint.clear_results(instruction, lanes);
  const Fragment d(Role::c, shape, how.d);
  for (unsigned result = 0; result < instruction.results; ++result) {
    for_each_lane(lanes, [&](unsigned lane) {
      const auto of = [&](unsigned part) {
        const auto [row, column] = d.position(lane, result * d.per_register() + part);
        return in_d[row * shape.n + column];
      };
      if (of(0) && of(d.per_register() - 1))
        taint.mark(instruction.result(result), lane_bit(lane), *of(0));
    });
  }
}

void run_product(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const auto how = std::bit_cast<Product>(instruction.options);
  const Dimensions shape = dimensions(how.shape);
  if (RegisterTaint& taint = warp_of(registers).taint; taint.any())
    propagate_product_taint(instruction, taint, lanes);
  Matrices matrices;
  matrices.c = {};
  unsigned source = gather(instruction, registers, 0, {Role::a, shape, how.a}, matrices.a.data());
  source = gather(instruction, registers, source, {Role::b, shape, how.b}, matrices.b.data());
  gather(instruction, registers, source, {Role::c, shape, how.c}, matrices.c.data());
  multiply(matrices, how);
  scatter(instruction, registers, lanes, {Role::c, shape, how.d}, matrices.c.data());
}

/// mma.m8n8k4 of f16 is four products, each among eight lanes. Only Volta has hardware for it;
/// later GPUs use fma.
void run_four_products(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const auto how = std::bit_cast<Product>(instruction.options);
  const auto half = [&](unsigned source, unsigned lane, unsigned index) {
    return from_f16(static_cast<u16>(registers.get(instruction.source(source + index / 2), lane) >>
                                     index % 2 * 16));
  };
  // A lane holds either four values of k or, if `crosswise`, one k of four lines.
  const auto factor = [&](unsigned source, bool crosswise, unsigned lane, unsigned line,
                          unsigned k) {
    const unsigned group = (lane & 12) + line / 4 * 16;
    return crosswise ? half(source, group + k, line % 4) : half(source, group + line % 4, k);
  };
  const auto place = [](Element element, unsigned lane, unsigned index) {
    if (element == Element::f16) return Position{lane % 4 + lane / 16 * 4, index};
    return Position{(lane & 1) + (index & 2) + lane / 16 * 4, (index & 5) + (lane & 2)};
  };
  std::array<std::array<std::array<float, 8>, 8>, 4> sums{};
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    for (unsigned index = 0; index < 8; ++index) {
      const auto [row, column] = place(how.c, lane, index);
      float sum = how.c == Element::f16
                      ? half(4, lane, index)
                      : from_word<float>(registers.get(instruction.source(4 + index), lane));
      const auto a = [&](unsigned k) { return factor(0, how.a_by_columns, lane, row, k); };
      const auto b = [&](unsigned k) { return factor(2, how.b_by_rows, lane, column, k); };
      if (how.d == Element::f16) {
        for (const unsigned k : {0, 2}) sum += std::fma(a(k + 1), b(k + 1), a(k) * b(k));
      } else {
        float products = 0;
        for (unsigned k = 0; k < 4; ++k) products = std::fma(a(k), b(k), products);
        sum += products;
      }
      sums[lane / 4 % 4][row][column] = canonical(sum);
    }
  }
  for_each_lane(lanes, [&](unsigned lane) {
    const auto sum = [&](unsigned index) {
      const auto [row, column] = place(how.d, lane, index);
      return sums[lane / 4 % 4][row][column];
    };
    for (unsigned index = 0; index < instruction.results; ++index) {
      registers.set(instruction.result(index), lane,
                    how.d == Element::f16
                        ? to_f16(sum(2 * index)) | to_f16(sum(2 * index + 1)) << 16
                        : to_word(sum(index)));
    }
  });
}

Product take_product(Decoder& decoder) {
  Product how{static_cast<u8>(take_shape(decoder))};
  std::vector<Element> types;
  while (const std::optional<Element> type = take_element(decoder)) types.push_back(*type);
  // wmma leaves out the types of A and B if they are f16.
  if (types.size() == 2) types = {types[0], Element::f16, Element::f16, types[1]};
  if (types.size() != 4) decoder.unsupported();
  how.d = types[0];
  how.a = types[1];
  how.b = types[2];
  how.c = types[3];

  const bool integers = how.a > Element::s32;
  const auto fits = [&](Element sum) {
    if (integers || how.a == Element::f64) return sum == (integers ? Element::s32 : Element::f64);
    return sum == Element::f16 || sum == Element::f32;
  };
  const Dimensions shape = dimensions(how.shape);
  if (!fits(how.c) || !fits(how.d) || bits_of(how.a) != bits_of(how.b) ||
      integers != (how.b > Element::s32) || how.a == Element::s32 || how.b == Element::s32 ||
      (!integers && shape.k > 32)) {
    decoder.unsupported();
  }

  how.a_by_columns = decoder.take_one_of({"row", "col"}) == 1U;
  how.b_by_rows = decoder.take_one_of({"row", "col"}) == 0U;
  if (how.a == Element::f64) how.rounding = take_rounding(decoder).value_or(Rounding::nearest_even);
  how.saturates = integers && decoder.take("satfinite");
  how.exclusive_or = decoder.take("popc") && decoder.take_one_of({"and", "xor"}) == 1U;
  return how;
}

}  // namespace

void decode_mma(Decoder& decoder) {
  const Product how = take_product(decoder);
  Dimensions shape = dimensions(how.shape);
  const bool fourfold = shape.m == 8 && shape.k == 4 && how.a == Element::f16;
  // This has as many registers in each fragment as four products have.
  if (fourfold) shape = {16, 16, 8};

  std::vector<Slot> sources;
  for (const auto& [role, element] :
       {std::pair{Role::a, how.a}, {Role::b, how.b}, {Role::c, how.c}}) {
    const std::vector<Slot> part =
        fragment_sources(decoder, static_cast<unsigned>(role) + 1, {role, shape, element});
    sources.insert(sources.end(), part.begin(), part.end());
  }
  const Fragment d(Role::c, shape, how.d);
  const std::vector<Slot> results = decoder.results(0, d.register_type());
  if (results.size() != d.registers()) decoder.unsupported();

  Instruction& emitted = decoder.emit_converged(fourfold ? run_four_products : run_product, results,
                                                sources, take_whole_warp(decoder));
  set_options(emitted, how);
  if (!fourfold) emitted.taint_rule = TaintRule::custom;
  emitted.counter = CounterKind::matrix;
}

}  // namespace course::sim::matrix
