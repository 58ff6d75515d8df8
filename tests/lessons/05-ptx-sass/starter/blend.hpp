#pragma once

// Lays a faint ghost image over a scene. A pixel is four floats: red, green, blue and alpha.
//
// The first `channels` of them (0 to 4) become ghost * 0.1 + scene. The rest are the scene's.
// The buffers hold n pixels each, at most 250 million, and come straight from cudaMalloc.
void blend_images(const float* ghost, const float* scene, float* out, int n, int channels);
