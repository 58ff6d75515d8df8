// The words for the misuse of a texture or a surface.

#include <fmt/format.h>

#include "sim/report/draft.hpp"

namespace course::sim {
namespace {

/// The CUDA function that makes the access, as in "tex2DLayered".
std::string texture_function(const TextureAccess& access) {
  using enum TextureAccess::Kind;
  if (access.kind == texture_query) return "txq";
  if (access.kind == surface_query) return "suq";
  if (access.kind == by_index && access.geometry <= Geometry::line && !access.layered)
    return "tex1Dfetch";
  constexpr std::array geometries{"1D", "1D", "2D", "3D", "Cubemap"};
  return fmt::format("{}{}{}{}", access.is_for_surface() ? "surf" : "tex",
                     geometries.at(static_cast<std::size_t>(access.geometry)),
                     access.layered ? "Layered" : "",
                     access.kind == surface_read    ? "read"
                     : access.kind == surface_write ? "write"
                     : access.kind == gather        ? "gather"
                                                    : "");
}

/// The function that is meant for the object, in place of the one that made the access.
std::string function_that_fits(const Texture& texture, const TextureAccess& access) {
  using enum TextureAccess::Kind;
  TextureAccess fitting{access.is_for_surface() ? access.kind : sample, texture.geometry};
  if (texture.geometry == Geometry::buffer) fitting.kind = by_index;
  fitting.layered = texture.layered;
  return texture_function(fitting);
}

std::string geometry_name(const Texture& texture) {
  constexpr std::array names{"linear memory", "1D", "2D", "3D", "cubemap"};
  const char* const name = names.at(static_cast<std::size_t>(texture.geometry));
  if (texture.geometry == Geometry::buffer) return fmt::format("a texture over {}", name);
  const Image& image = texture.levels.front();
  return fmt::format("{} {}{} {}", image.width == 0 || image.height == 0 ? "an empty" : "a",
                     texture.layered ? "layered " : "", name,
                     texture.is_surface ? "surface" : "texture");
}

std::string values_name(const Texture& texture) {
  const unsigned bits = 8 * texture.format.channel_bytes;
  if (!texture.format.is_integer()) return bits == 16 ? "halves, read as floats" : "floats";
  return fmt::format("{}-bit integers{}", bits, texture.gives_floats() ? ", read as floats" : "");
}

const char* cure_for_texel_type(const Texture& texture) {
  if (texture.sampler.normalized_values)
    return "Ask for a float, or create the object with cudaReadModeElementType.";
  if (!texture.format.is_integer()) return "Ask for a float, or check the channel descriptor.";
  return texture.format.channel_bytes == 4
             ? "Ask for the integer type, or check the channel descriptor."
             : "Ask for the integer type, or create the object with cudaReadModeNormalizedFloat.";
}

void say_created(Draft& draft, const Allocation& object) {
  const Location created = look_up(object.allocated_at);
  draft.blame(created);
  if (created.line != 0)
    draft.say(fmt::format("The object was created at {}.", to_string(created)));
}

Finding bad_surface_position(Draft& draft, const TextureMisuse& misuse) {
  const Texture& surface = *misuse.allocation->texture;
  const Image& image = surface.levels.front();
  const auto [x, y, z] = misuse.position;
  const std::string function = texture_function(misuse.access);
  if (misuse.why == TextureMisuse::Why::misaligned) {
    draft.say(fmt::format("{} passed x = {}.", draft.who(), x));
    return draft.finish(
        FindingKind::misaligned,
        fmt::format("{} with an x that is not a multiple of {}", function, misuse.access.bytes),
        "A surface's x counts bytes, not texels. Multiply it by the sizeof of a texel.");
  }
  std::string position = fmt::format("x = {}", x);
  std::string size = fmt::format("A row has {} bytes", image.width * surface.format.bytes());
  if (surface.geometry != Geometry::line) {
    position += fmt::format(", y = {}", y);
    size += fmt::format(", the height is {}", image.height);
  }
  if (misuse.access.layered || misuse.access.geometry == Geometry::volume) {
    position += fmt::format(", {} {}", misuse.access.layered ? "layer" : "z =", z);
    size += fmt::format(", the depth is {}", image.depth);
  }
  draft.say(fmt::format("{} passed {}. {}.", draft.who(), position, size));
  say_created(draft, *misuse.allocation);
  return draft.finish(FindingKind::out_of_bounds, function + " outside its surface",
                      "Guard the access, as in if (x < width && y < height), or pass "
                      "cudaBoundaryModeClamp or cudaBoundaryModeZero.");
}

Finding read_after_write(Draft& draft, const TextureMisuse& misuse) {
  const std::string function = texture_function(misuse.access),
                    written = draft.line(misuse.written_at);
  draft.blame(draft.site(misuse.written_at).location);
  if (misuse.why == TextureMisuse::Why::reread) {
    return draft.finish(
        FindingKind::api_misuse,
        fmt::format("{} at {} reads what the same launch wrote at {}. That works here, but CUDA "
                    "leaves the value undefined.",
                    function, draft.line(draft.actor.site), written),
        "Keep the value in a variable, or read it in the next kernel.");
  }
  draft.say(fmt::format("{} fetched a texel of {} after the write at {}.{}", draft.who(),
                        describe(*misuse.allocation), written, draft.others()));
  return draft.finish(
      FindingKind::race, function + " reads memory that the same launch has written",
      "The texture cache does not see a launch's own writes, even after a barrier or a fence, so "
      "the fetch may give the old value. Write to a second buffer, and fetch from that in the next "
      "kernel.");
}

Finding missing_object(Draft& draft, const TextureMisuse& misuse) {
  const std::string function = texture_function(misuse.access);
  const bool is_surface = misuse.access.is_for_surface();
  if (misuse.why == TextureMisuse::Why::not_an_object) {
    draft.blame(look_up(draft.launch.launched_at));
    draft.say(fmt::format("{} passed {:#x}.{} A GPU gives no error.", draft.who(), misuse.handle,
                          draft.others()));
    return draft.finish(
        FindingKind::invalid_pointer,
        fmt::format("{} with a value that is not a {} object", function,
                    is_surface ? "surface" : "texture"),
        fmt::format("Pass what cudaCreate{0}Object stored, as a cuda{0}Object_t, and check that "
                    "the call succeeded.",
                    is_surface ? "Surface" : "Texture"));
  }
  const Location destroyed = look_up(misuse.allocation->freed_at);
  draft.blame(destroyed);
  draft.say(fmt::format("{} used it.{}", draft.who(), draft.others()));
  if (destroyed.line != 0) draft.say(fmt::format("It was destroyed at {}.", to_string(destroyed)));
  return draft.finish(
      FindingKind::use_after_free,
      fmt::format("{} with a {} that has been destroyed", function, misuse.allocation->name),
      "Destroy the object after the last launch that uses it. A GPU may give its place to a later "
      "object, whose texels the kernel then gets.");
}

/// The function, or the type that it asks for, is not the one for the object.
Finding misfit(Draft& draft, const TextureMisuse& misuse) {
  using enum TextureMisuse::Why;
  const Texture& texture = *misuse.allocation->texture;
  const std::string function = texture_function(misuse.access);
  std::string what = fmt::format("{} is used on {}", function, geometry_name(texture));
  std::string cure = fmt::format("Use {}, or check the shape that the object was created with.",
                                 function_that_fits(texture, misuse.access));
  if (misuse.why == wrong_type || misuse.why == other_type) {
    what = fmt::format("{} asks for {} from a texture of {}", function,
                       misuse.access.wants_floats ? "a float" : "an integer", values_name(texture));
    cure = cure_for_texel_type(texture);
  } else if (misuse.why == other_object) {
    what = fmt::format("{} is given a {}", function, misuse.allocation->name);
    cure = "Create an object of each kind over the same array.";
  }
  if (misuse.is_tolerated()) {
    return draft.finish(FindingKind::api_misuse,
                        fmt::format("At {}, {}. CUDA forbids that, though it works here.",
                                    draft.line(draft.actor.site), what),
                        cure);
  }
  draft.say(fmt::format("{} did so.{} A GPU gives no error, and {}.", draft.who(), draft.others(),
                        misuse.why == wrong_type ? "passes on the bits without converting them"
                                                 : "does not reach the texels"));
  say_created(draft, *misuse.allocation);
  return draft.finish(FindingKind::api_error, what, cure);
}

}  // namespace

Finding put_into_words(Draft draft, const TextureMisuse& misuse) {
  using enum TextureMisuse::Why;
  if (misuse.why == not_an_object || misuse.why == destroyed) return missing_object(draft, misuse);
  if (misuse.why == outside || misuse.why == misaligned) return bad_surface_position(draft, misuse);
  if (misuse.why == stale || misuse.why == reread) return read_after_write(draft, misuse);
  return misfit(draft, misuse);
}

}  // namespace course::sim
