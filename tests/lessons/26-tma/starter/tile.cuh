// A square tile of the matrix in shared memory, before and after it is turned.
#pragma once

constexpr int tile_size = 64;
constexpr int panel_cols = 32;  // 128 bytes, which is the widest row that can be swizzled
constexpr int threads_per_block = 256;

// The left or the right half of a tile. Each row has 8 pieces of 16 bytes.
struct alignas(1024) Panel {
  float4 pieces[tile_size][panel_cols / 4];
};

struct Tile {
  Panel panels[tile_size / panel_cols];
};

// The tile with its rows and columns exchanged, ready to be stored.
struct alignas(128) Turned {
  float values[tile_size][tile_size];
};
