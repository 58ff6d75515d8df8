// Step 3: where in its row each 16-byte piece is kept. A row has 8 or 16 pieces.
#pragma once

struct Swizzled {
  static __device__ unsigned place(unsigned row, unsigned piece) {
    // Any eight rows in succession keep the same piece in eight different groups of banks.
    return piece ^ (row % 8);
  }
};
