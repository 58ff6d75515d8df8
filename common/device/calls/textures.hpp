/// \file
/// Calls that create and destroy texture and surface objects.
#pragma once

#include "device/calls/api_call.hpp"

namespace course::device {

/// `variable` is where the program will keep the handle. An address mode that is out of range is a
/// failure only on an axis that the texture has.
ObjectHandle create_texture(ApiCall& call, const Resource& resource, const sim::Sampler& sampler,
                            const void* variable);
ObjectHandle create_surface(ApiCall& call, const Resource& resource, const void* variable);

/// It is for both kinds, and waits for nothing. Work that is already queued can still use the
/// object, as on a GPU.
void destroy_object(ApiCall& call, ObjectHandle handle);

/// The most texels that a texture over linear memory can have.
std::size_t max_linear_texels(sim::TexelFormat format);

}  // namespace course::device
