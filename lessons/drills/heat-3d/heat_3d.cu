// Drill heat-3d: one step of heat flow.
#include "course/cuda_check.hpp"

void heat_step(const float* in, float* out, int depth, int height, int width, float rate) {
  // TODO
}
