// The solution of lesson 26, which the model of bulk copies was developed on.
#include "step1_tiles.cu"
#include "step3_pipeline.cu"
#include "timing.cuh"

void cases() {
  for (const int side : {1792, 4096}) {
    const Words matrix = floats(side * side);
    call("26/tiles"s / side, transpose_tiles, matrix, matrix, side, side);
    call("26/pipeline"s / side, transpose_pipeline, matrix, matrix, side, side);
  }
}
