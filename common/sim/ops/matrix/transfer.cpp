// Moves fragments to and from memory. Each instruction becomes ordinary loads or stores of the
// elements that a lane holds, so that every check on memory applies to it.

#include "sim/machine/warp.hpp"
#include "sim/ops/arithmetic/families.hpp"
#include "sim/ops/matrix/alignment.hpp"
#include "sim/ops/matrix/fragment.hpp"
#include "sim/ops/matrix/opcodes.hpp"
#include "sim/ops/memory/memory_access.hpp"

namespace course::sim {
namespace matrix {
namespace {

/// A pair is tainted if both the lanes that it comes from are.
void transpose_taint(const Instruction& instruction, RegisterTaint& taint, LaneMask lanes) {
  const Slot source = instruction.source(0);
  Lanes<std::optional<TaintLabel>> labels;
  for_each_lane(lanes, [&](unsigned lane) {
    const unsigned first = lane % 4 * 8 + lane / 8;
    const LaneMask both = lane_bit(first) | lane_bit(first + 4);
    if ((taint.lanes(source) & both) == both) labels[lane] = taint.get(source, first);
  });
  taint.clear_results(instruction, lanes);
  for_each_lane(lanes, [&](unsigned lane) {
    if (labels[lane]) taint.mark(instruction.result(), lane_bit(lane), *labels[lane]);
  });
}

/// Transposes an 8 by 8 matrix of 16-bit elements.
void transpose(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  if (RegisterTaint& taint = warp_of(registers).taint; taint.any())
    transpose_taint(instruction, taint, lanes);
  const Lanes<u32> pairs = registers.copy_of<u32>(instruction.source(0));
  registers.assign<u32>(instruction.result(), lanes, [&](unsigned lane) {
    const auto element = [&](unsigned row) {
      return pairs[4 * row + lane / 8] >> lane / 4 % 2 * 16 & 0xffff;
    };
    return element(lane % 4 * 2) | element(lane % 4 * 2 + 1) << 16;
  });
}

/// Lanes 8i to 8i+7 give the addresses of the rows of matrix i, which is in the options.
void find_in_row(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const Lanes<u64> addresses = registers.copy_of<u64>(instruction.source(0));
  const u64* rows = &addresses[8 * instruction.options];
  registers.assign<u64>(instruction.result(), lanes,
                        [&](unsigned lane) { return rows[lane / 4] + lane % 4 * 4; });
}

/// Where a lane's elements are in a matrix whose lines lie a stride apart.
struct alignas(4) Place {
  u8 line, offset;  ///< Of lane 0, in elements.
  u8 run;
  u8 bits : 7;
  bool crosswise : 1;  ///< The four lanes that share a row of the tile are on different lines.
};

void find_in_matrix(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const auto place = std::bit_cast<Place>(instruction.options);
  const u64* start = registers.read<u64>(instruction.source(0));
  const u32* stride = registers.read<u32>(instruction.source(1));
  registers.assign<u64>(instruction.result(), lanes, [&](unsigned lane) {
    const unsigned row = lane / 4, column = lane % 4 * place.run;
    const u64 line = place.line + (place.crosswise ? column : row);
    const u64 offset = place.offset + (place.crosswise ? row : column);
    return start[lane] + (line * stride[lane] + offset) * place.bits / 8;
  });
}

/// One instruction that moves a fragment between registers and memory.
class Transfer {
 public:
  Transfer(Decoder& decoder, bool stores)
      : decoder_(decoder),
        stores_(stores),
        warp_(take_whole_warp(decoder)),
        memory_(decode_pointer(decoder, stores ? 0 : 1)) {}

  void move_rows() {
    const auto count = decoder_.take_one_of({"x1", "x2", "x4"});
    const std::vector<Slot> slots = fragment_slots(Type::b32);
    if (!count || slots.size() != 1U << *count || !decoder_.take("m8n8") || !decoder_.take("b16"))
      decoder_.unsupported();
    const bool transposed = decoder_.take("trans");
    emit_row_check(decoder_, memory_, 8 * slots.size());
    std::vector<Slot> addresses;
    for (unsigned index = 0; index < slots.size(); ++index) {
      addresses.push_back(decoder_.temporary(Type::u64));
      decoder_.emit_converged(find_in_row, {addresses.back()}, {memory_.address}, warp_).options =
          index;
    }
    for (unsigned index = 0; index < slots.size(); ++index)
      move_pairs(slots[index], addresses[index], transposed);
  }

  void move_fragment(Role role) {
    const Dimensions shape = dimensions(take_shape(decoder_));
    const std::optional<Element> element = take_element(decoder_);
    if (!element) decoder_.unsupported();
    const Fragment fragment(role, shape, *element);
    const std::vector<Slot> slots = fragment_slots(fragment.register_type());
    if (fragment.columns < 4 * fragment.run || slots.size() < fragment.registers())
      decoder_.unsupported();

    by_rows_ = (decoder_.take_one_of({"row", "col"}) == 0U) != (role == Role::b);
    const Slot stride =
        decoder_.operand_count() > 2
            ? decoder_.source(2, Type::u32)
            : decoder_.constant(by_rows_ ? fragment.columns : fragment.rows, Type::u32);
    // The stride is copied, since the load may overwrite its register.
    stride_ = emit_fragment_check(decoder_, warp_, memory_, stride, fragment, role,
                                  by_rows_ == fragment.transposed);

    for (unsigned tile = 0; tile < fragment.per_lane() / fragment.run; ++tile)
      move_tile(fragment, tile, slots);
    for (unsigned index = fragment.registers(); index < slots.size() && !stores_; ++index) {
      decoder_
          .emit(copy_handler(decoder_, Type::b32), {slots[index]},
                {slots[index % fragment.registers()]})
          .taint_rule = TaintRule::copy;
    }
  }

 private:
  std::vector<Slot> fragment_slots(Type type) {
    return stores_ ? decoder_.sources(1, type) : decoder_.results(0, type);
  }

  void access(const std::vector<Slot>& slots, Type type, Slot address) {
    if (stores_) {
      emit_store(decoder_, slots, type, {address, memory_.space});
    } else {
      emit_load(decoder_, slots, type, {address, memory_.space});
    }
  }

  void move_pairs(Slot slot, Slot address, bool transposed) {
    if (!transposed) return access({slot}, Type::b32, address);
    const Slot as_in_memory = decoder_.temporary(Type::b32);
    if (stores_)
      decoder_.emit_converged(transpose, {as_in_memory}, {slot}, warp_).taint_rule =
          TaintRule::custom;
    access({as_in_memory}, Type::b32, address);
    if (!stores_)
      decoder_.emit_converged(transpose, {slot}, {as_in_memory}, warp_).taint_rule =
          TaintRule::custom;
  }

  Slot address_of(const Fragment& fragment, unsigned index, bool crosswise) {
    const auto [row, column] = fragment.position(0, index);
    const Slot address = decoder_.temporary(Type::u64);
    set_options(
        decoder_.emit(find_in_matrix, {address}, {memory_.address, stride_}),
        Place{static_cast<u8>(by_rows_ ? row : column), static_cast<u8>(by_rows_ ? column : row),
              static_cast<u8>(fragment.run), static_cast<u8>(fragment.bits), crosswise});
    return address;
  }

  void move_tile(const Fragment& fragment, unsigned tile, const std::vector<Slot>& slots) {
    const unsigned first = tile * fragment.run;
    const auto held = slots.begin() + first / fragment.per_register();
    const bool crosswise = by_rows_ == fragment.transposed;
    if (fragment.bits == 16)
      return move_pairs(*held, address_of(fragment, first, false), crosswise);
    if (!crosswise) {
      return access({held, held + fragment.run / fragment.per_register()}, fragment.register_type(),
                    address_of(fragment, first, false));
    }
    if (fragment.bits >= 32) {
      for (unsigned index = 0; index < fragment.run; ++index) {
        access({held[index]}, fragment.register_type(), address_of(fragment, first + index, true));
      }
      return;
    }
    if (fragment.bits != 8 || stores_) decoder_.unsupported();
    std::vector<Slot> bytes;
    for (unsigned index = 0; index < fragment.run; ++index) {
      bytes.push_back(decoder_.temporary(Type::b8));
      access({bytes.back()}, Type::b8, address_of(fragment, first + index, true));
    }
    emit_join(decoder_, *held, bytes, Type::b8);
  }

  Decoder& decoder_;
  bool stores_;
  Slot warp_;
  Pointer memory_;
  Slot stride_;
  bool by_rows_ = true;  ///< Whether a row of the Fragment is adjacent in memory.
};

void decode_ldmatrix(Decoder& decoder) { Transfer(decoder, false).move_rows(); }
void decode_stmatrix(Decoder& decoder) { Transfer(decoder, true).move_rows(); }

void decode_movmatrix(Decoder& decoder) {
  if (!decoder.take("m8n8") || !decoder.take("trans") || !decoder.take("b16"))
    decoder.unsupported();
  decoder
      .emit_converged(transpose, {decoder.result(0, Type::b32)}, {decoder.source(1, Type::b32)},
                      take_whole_warp(decoder))
      .taint_rule = TaintRule::custom;
}

void decode_wmma(Decoder& decoder) {
  if (decoder.take("mma")) return decode_mma(decoder);
  const auto stores = decoder.take_one_of({"load", "store"});
  const auto matrix = decoder.take_one_of({"a", "b", "c", "d"});
  if (!stores || !matrix) decoder.unsupported();
  Transfer(decoder, *stores == 1).move_fragment(static_cast<Role>(std::min(*matrix, 2U)));
}

}  // namespace

}  // namespace matrix

void add_matrix_opcodes(OpcodeTable& table) {
  using namespace matrix;
  table.insert({{"ldmatrix", decode_ldmatrix},
                {"mma", decode_mma},
                {"movmatrix", decode_movmatrix},
                {"stmatrix", decode_stmatrix},
                {"wmma", decode_wmma}});
}

}  // namespace course::sim
