// The instruction that multiplies. It names all 128 sums of a thread, so it is written out for you.
#pragma once

#include <cstdint>

// One thread's part of a warpgroup's 64 x 256 sums.
struct Sums {
  float values[128] = {};
};

#define FOUR(i) "+f"(v[i]), "+f"(v[(i) + 1]), "+f"(v[(i) + 2]), "+f"(v[(i) + 3])
#define SIXTEEN(i) FOUR(i), FOUR((i) + 4), FOUR((i) + 8), FOUR((i) + 12)

// Starts sums += a * b, given descriptors of 64 x 16 halves of a and 16 x 256 halves of b.
__device__ inline void wgmma(Sums& sums, std::uint64_t a, std::uint64_t b) {
  float* v = sums.values;
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 "
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, "
      "%14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, "
      "%28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, "
      "%42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, "
      "%56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66, %67, %68, %69, "
      "%70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, "
      "%84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, "
      "%98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, "
      "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, "
      "%126, %127}, "
      "%128, %129, "
      "1, "     // Add to the sums. 0 would replace them.
      "1, 1, "  // The signs of a and of b
      "0, 1;"   // Rows in memory run along k for a (0), and across it for b (1).
      : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48), SIXTEEN(64), SIXTEEN(80), SIXTEEN(96),
        SIXTEEN(112)
      : "l"(a), "l"(b)
      : "memory");
}

#undef SIXTEEN
#undef FOUR

// Makes no instruction, but keeps the compiler from moving a use of the sums past this place.
__device__ inline void pin(Sums& sums) {
#pragma unroll
  for (float& value : sums.values) asm volatile("" : "+f"(value) : : "memory");
}
