// tex and tld4.

#include <array>
#include <span>

#include "sim/checks/races.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/ops/texture/filter.hpp"
#include "sim/ops/texture/object.hpp"
#include "sim/ops/texture/opcodes.hpp"
#include "sim/ops/texture/taps.hpp"

namespace course::sim {
namespace {

constexpr unsigned level_source = layer_source + 1;
constexpr unsigned fetch_results = 4;

/// The results wait here until all sources have been read, since a result may take a source's slot.
struct FetchResults {
  std::array<Channel, fetch_results> values{};
  std::array<LaneMask, fetch_results> tainted{};
  std::array<Lanes<TaintLabel>, fetch_results> labels;
};

/// Whether the fetch reaches the texels at all. A GPU gives zeros if not.
bool reaches_texels(const Texture& texture, TextureAccess access) {
  using enum Geometry;
  const bool by_index = access.kind == TextureAccess::Kind::by_index;
  if (texture.geometry == buffer) return by_index && access.geometry == line && !access.layered;
  const Image& image = texture.levels.front();
  if (image.width == 0 || image.height == 0) return false;
  // To the hardware, a line with no layers is a plane of one row, and tex1D is tex2D.
  const Geometry held = texture.geometry == line && !texture.layered ? plane : texture.geometry;
  return held ==
         (access.geometry == line && !access.layered && !by_index ? plane : access.geometry);
}

/// Whether the fetch leaves out an axis along which the texture has more than one texel.
bool drops_an_axis(const Texture& texture, TextureAccess access) {
  const Image& image = texture.levels.front();
  const std::uint32_t faces = texture.geometry == Geometry::cube ? cube_faces : 1;
  return (access.geometry == Geometry::line && image.height > 1) ||
         (texture.layered && !access.layered && image.depth > faces);
}

void require_simulated(const Texture& texture, TextureAccess access) {
  const bool has_levels = texture.levels.size() > 1;
  if (access.level == TextureAccess::Level::gradients &&
      (has_levels || texture.sampler.max_anisotropy > 1))
    throw Unsupported("tex*Grad on a mipmapped or anisotropic texture");
  if (has_levels && access.kind == TextureAccess::Kind::by_index &&
      access.level != TextureAccess::Level::base)
    throw Unsupported("a fetch from a mipmap level by integer coordinates");
  if (has_levels && texture.sampler.blends_levels && !texture.gives_floats())
    throw Unsupported("a linear mipmap filter on a texture that is read as integers");
}

/// One warp's fetch from one texture.
class Fetch {
 public:
  Fetch(Warp& warp, const Instruction& instruction, const Allocation& object, LaneMask lanes,
        FetchResults& results)
      : warp_(warp),
        instruction_(instruction),
        access_(texture_access(instruction)),
        object_(object),
        texture_(*object.texture),
        lanes_(lanes),
        results_(results) {}

  void run() {
    using enum TextureMisuse::Why;
    if (!reaches_texels(texture_, access_)) return report(lanes_, wrong_geometry);
    if (drops_an_axis(texture_, access_)) report(lanes_, other_geometry);
    require_simulated(texture_, access_);
    const auto floats = [&](unsigned index) {
      return warp_.copy_of<float>(instruction_.source(index));
    };
    FetchOperands operands{floats(x_source), floats(y_source), floats(z_source),
                           warp_.copy_of<std::uint32_t>(instruction_.source(layer_source)),
                           floats(level_source)};
    find_taps(texture_, access_, operands, lanes_, taps_);
    for (unsigned tap = 0; tap < taps_.count; ++tap) read_tap(tap);
    if (gathers()) {
      gather();
    } else {
      for (unsigned channel = 0; channel < texture_.format.channels; ++channel) filter(channel);
    }
    if (access_.wants_floats != texture_.gives_floats()) judge_other_type();
  }

 private:
  /// The result of a gather that each corner of the square goes to.
  static constexpr std::array<unsigned, 4> gather_order{3, 2, 0, 1};

  [[nodiscard]] bool gathers() const { return access_.kind == TextureAccess::Kind::gather; }

  void report(LaneMask lanes, TextureMisuse::Why why) {
    report_misuse(warp_, instruction_, lanes, why, object_);
  }

  void read_tap(unsigned index) {
    const Tap& tap = taps_.taps[index];
    const TexelFormat format = texture_.format;
    const LaneMask counted =
        lanes_ & lanes_where([&](unsigned lane) { return tap.weights[lane] != Tap::unused; });
    const LaneMask in_border =
        counted & lanes_where([&](unsigned lane) { return tap.addresses[lane] == Tap::border; });
    for (unsigned channel = 0; channel < format.channels; ++channel)
      texels_[channel][index].fill(0);
    for (unsigned channel = 0; in_border != 0 && channel < format.channels; ++channel) {
      const std::uint32_t color = border_bits(texture_, channel);
      for_each_lane(in_border, [&](unsigned lane) { texels_[channel][index][lane] = color; });
    }
    for (AddressResolver resolver =
             resolve_texels(warp_, instruction_, Operation::load, tap.addresses, format.bytes(),
                            counted & ~in_border);
         resolver.next();) {
      const AccessGroup group = resolver.group;
      if (format.channel_bytes == 4) {
        copy_channels<std::uint32_t>(index, group);
      } else if (format.channel_bytes == 2) {
        copy_channels<std::uint16_t>(index, group);
      } else {
        copy_channels<std::uint8_t>(index, group);
      }
      if (may_be_unwritten(group.region())) pass_on_taint(index, group);
      check_access(warp_, instruction_, group, AccessKind::read);
    }
  }

  template <class T>
  void copy_channels(unsigned tap, AccessGroup group) {
    for (unsigned channel = 0; channel < texture_.format.channels; ++channel) {
      const std::byte* const data = group.region().data + channel * sizeof(T);
      Channel& to = texels_[channel][tap];
      for_each_lane(group.lanes(), [&](unsigned lane) {
        to[lane] = *reinterpret_cast<const T*>(data + group.offset(lane));
      });
    }
  }

  /// Taints the results to which unwritten channels of the tap contribute.
  void pass_on_taint(unsigned tap, AccessGroup group) {
    static constexpr std::array slots{fixed::scratch(1), fixed::scratch(2), fixed::scratch(3),
                                      fixed::scratch(4)};
    const TexelFormat format = texture_.format;
    const auto channels = std::span(slots).first(format.channels);
    for (const Slot slot : channels) warp_.taint.clear(slot, all_lanes);
    check_loaded(warp_, instruction_, group, channels, true);
    // Only a vector that is passed on as it is can be a struct with padding.
    const bool copies = taps_.count == 1 && format.channels > 1 &&
                        (format.channel_bytes == 4 || !texture_.gives_floats());
    for (unsigned channel = 0; channel < format.channels; ++channel) {
      const unsigned result = gathers() ? gather_order[tap] : channel;
      const bool is_wanted = !gathers() || channel == access_.component;
      for_each_lane(is_wanted ? warp_.taint.lanes(slots[channel]) : 0, [&](unsigned lane) {
        TaintLabel label = warp_.taint.get(slots[channel], lane);
        if (!copies) {
          label.computed = 1;
          label.set_bytes = 0;
        }
        results_.labels[result][lane] = label;
        results_.tainted[result] |= lane_bit(lane);
      });
      warp_.taint.clear(slots[channel], all_lanes);
    }
  }

  void give(unsigned result, const Channel& values) {
    if (lanes_ == all_lanes) {
      results_.values[result] = values;
      return;
    }
    for_each_lane(lanes_, [&](unsigned lane) { results_.values[result][lane] = values[lane]; });
  }

  /// Each float goes through the filter alone, which can change it a little.
  void gather() {
    if (access_.component >= texture_.format.channels) return;
    for (unsigned tap = 0; tap < taps_.count; ++tap) {
      const Channel& texels = texels_[access_.component][tap];
      give(gather_order[tap], texture_.gives_floats() ? blend_channel(texture_.format, {&texels, 1},
                                                                      {&taps_.taps[tap], 1}, 1)
                                                      : convert_channel(texture_, texels));
    }
  }

  void filter(unsigned channel) {
    if (taps_.count == 1) return give(channel, convert_channel(texture_, texels_[channel][0]));
    give(channel, blend_channel(texture_.format, texels_[channel],
                                std::span(taps_.taps).first(taps_.count), taps_.in_pass));
  }

  /// A GPU converts nothing to the type that a fetch asks for. Reading 32 bits as another type can
  /// be meant, but not if a float is asked for and the bits are those of a small integer.
  void judge_other_type() {
    LaneMask wrong = lanes_;
    if (texture_.format.channel_bytes == 4) {
      wrong &= ~results_.tainted[0] & lanes_where([&](unsigned lane) {
        const auto value = static_cast<std::int32_t>(results_.values[0][lane]);
        return access_.wants_floats && value != 0 && value > -(1 << 22) && value < 1 << 23;
      });
    }
    if (wrong != 0) return report(wrong, TextureMisuse::Why::wrong_type);
    report(lanes_, TextureMisuse::Why::other_type);
  }

  Warp& warp_;
  const Instruction& instruction_;
  const TextureAccess access_;
  const Allocation& object_;
  const Texture& texture_;
  const LaneMask lanes_;
  FetchResults& results_;
  Taps taps_;
  std::array<std::array<Channel, max_taps>, 4> texels_;  ///< By channel and tap.
};

void fetch_texels(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const std::span sources(&instruction.source(0), instruction.sources);
  FetchResults results;
  for_each_object(warp, instruction, lanes_with_position(warp, instruction, sources, lanes),
                  [&](const Allocation& object, LaneMask users) {
                    Fetch(warp, instruction, object, users, results).run();
                  });
  if (warp.taint.any()) warp.taint.clear_results(instruction, lanes);
  for (unsigned index = 0; index < fetch_results; ++index) {
    const Slot result = instruction.result(index);
    warp.assign<std::uint32_t>(result, lanes,
                               [&](unsigned lane) { return results.values[index][lane]; });
    for_each_lane(results.tainted[index], [&](unsigned lane) {
      warp.taint.mark(result, lane_bit(lane), results.labels[index][lane]);
    });
  }
}

/// Offsets, depth comparisons, results in halves and sparse fetches are left out.
void decode_fetch(Decoder& decoder, TextureAccess access) {
  using enum TextureAccess::Level;
  take_geometry(decoder, access);
  if (!decoder.take("v4")) decoder.unsupported();
  const ptx::Type type = decoder.take_type(), coordinates = decoder.take_type();
  access.wants_floats = type == ptx::Type::f32;
  if (coordinates == ptx::Type::s32 && access.kind == TextureAccess::Kind::sample)
    access.kind = TextureAccess::Kind::by_index;
  const std::size_t operands = access.level == base ? 2 : access.level == given ? 3 : 4;
  const std::vector<Slot> results = decoder.results(0, type);
  if (ptx::size_of(type) != 4 || ptx::is_half(type) || decoder.operand_count() != operands ||
      results.size() != fetch_results)
    decoder.unsupported();

  std::vector<Slot> sources = decode_position(decoder, decoder.operand(1), access);
  sources.push_back(access.level == given ? decoder.source(2, coordinates)
                                          : decoder.constant(0, ptx::Type::u32));
  emit_texture_access(decoder, fetch_texels, results, sources, access).reads_texels = true;
  decoder.compiler().program().reads_texels = true;
}

void decode_tex(Decoder& decoder) {
  const unsigned level = decoder.take_one_of({"base", "level", "grad"}).value_or(0);
  TextureAccess access{TextureAccess::Kind::sample};
  access.level = static_cast<TextureAccess::Level>(level);
  decode_fetch(decoder, access);
}

void decode_tld4(Decoder& decoder) {
  const auto channel = decoder.take_one_of({"r", "g", "b", "a"});
  if (!channel || !decoder.has("2d")) decoder.unsupported();
  TextureAccess access{TextureAccess::Kind::gather};
  access.component = *channel;
  decode_fetch(decoder, access);
}

}  // namespace

void add_fetch_opcodes(OpcodeTable& table) {
  table.insert({{"tex", decode_tex}, {"tld4", decode_tld4}});
}

}  // namespace course::sim
