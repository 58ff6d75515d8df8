// Three faults that only the machine code shows, each beside its cure.
// extern "C" keeps a kernel's name from being mangled, so that it is easy to ask for.

extern "C" __global__ void to_metres_double(float* feet) { feet[threadIdx.x] *= 0.3048; }

extern "C" __global__ void to_metres_float(float* feet) { feet[threadIdx.x] *= 0.3048f; }

// One thread counts n votes for the candidates 0 to 15.
extern "C" __global__ void tally_local(const int* votes, int* totals, int n) {
  int counts[16] = {};
#pragma unroll 1
  for (int i = 0; i < n; ++i) ++counts[votes[i]];
  for (int c = 0; c < 16; ++c) totals[c] = counts[c];
}

extern "C" __global__ void tally_registers(const int* votes, int* totals, int n) {
  int counts[16] = {};
  for (int i = 0; i < n; ++i) {
#pragma unroll
    for (int c = 0; c < 16; ++c) counts[c] += (c == votes[i] ? 1 : 0);
  }
  for (int c = 0; c < 16; ++c) totals[c] = counts[c];
}

struct Box {
  float left, top, right, bottom;
};

struct alignas(16) AlignedBox {
  float left, top, right, bottom;
};

extern "C" __global__ void copy_narrow(const Box* in, Box* out) {
  out[threadIdx.x] = in[threadIdx.x];
}

extern "C" __global__ void copy_wide(const AlignedBox* in, AlignedBox* out) {
  out[threadIdx.x] = in[threadIdx.x];
}

extern "C" __global__ void turn_float4(const float4* in, float4* out) {
  const float4 box = in[threadIdx.x];
  out[threadIdx.x] = make_float4(box.y, box.x, box.w, box.z);
}
