// Step 3: where in its row each 16-byte piece is kept. A row has 8 or 16 pieces.
#pragma once

struct Swizzled {
  static __device__ unsigned place(unsigned row, unsigned piece) {
    // TODO: Move the pieces about, so that ldmatrix has no bank conflicts.
    return piece;
  }
};
