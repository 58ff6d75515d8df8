// The formats of printf.
#pragma once

#include "case.cuh"

#include <cstddef>

#define EIGHT "%d %d %d %d %d %d %d %d "
#define FROM(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7
#define THIRTY_TWO FROM(1), FROM(9), FROM(17), FROM(25)

__global__ void print_format(int* out, int which) {
  const size_t size = 123, large = (size_t{5} << 32) + 6;
  // clang-format off
  switch (which) {
    case 0: *out = printf("[%zu] ", size); break;  // prints a size
    case 1: *out = printf("[%zu] [%d] ", size, 7); break;
    case 2: *out = printf("[%zu] ", large); break;
    case 3: *out = printf("[%zu] [%zu] ", size, size + 1); break;
    case 4: *out = printf("[%zu] [%f] [%s] ", size, 1.5, "text"); break;
    case 5: *out = printf("[%d] [%zu] ", 7, size); break;
    case 6: *out = printf("[%zd] ", ptrdiff_t{-5}); break;
    case 7: *out = printf("[%zx] ", size); break;
    case 8: *out = printf("[%td] ", ptrdiff_t{5}); break;
    case 9: *out = printf("[%td] [%d] ", ptrdiff_t{5}, 7); break;
    case 10: *out = printf("[%jd] [%d] ", intmax_t{5}, 7); break;
    case 11: *out = printf("[%hhd] [%d] ", 300, 7); break;
    case 12: *out = printf("[%hhu] [%hhx] ", 200, 171); break;
    case 13: *out = printf("[%hd] [%hu] [%d] ", 70000, 70000, 7); break;
    case 14: *out = printf("[%ld] [%llu] [%lx] [%d] ", -5L, 1ULL << 40, large, 7); break;
    case 15: *out = printf("[%*d] [%d] ", 5, 42, 7); break;
    case 16: *out = printf("[%.*f] [%d] ", 2, 1.5, 7); break;
    case 18: *out = printf("[%lf] [%e] [%G] [%a] ", 1.5, 1.5, 1.5, 1.5); break;
    case 19: *out = printf("[%F] [%d] ", 1.5, 7); break;
    case 20: *out = printf("[%Lf] [%d] ", 1.5, 7); break;
    case 21: *out = printf("[%c] [%5s] [%-5s] [%.2s] [%%] ", 'a', "b", "c", "def"); break;
    case 22: *out = printf("[%+d] [% d] [%#x] [%05d] [%#o] [%i] ", 1, 2, 3, 4, 8, 9); break;
    case 23: *out = printf("[%p] [%s] ", nullptr, static_cast<const char*>(nullptr)); break;
    case 24: *out = printf("[%y] [%d] ", 7); break;
    case 25: *out = printf("[%b] [%d] ", 5, 7); break;
    case 26: *out = printf("[%'d] [%d] ", 1000, 7); break;
    case 27: *out = printf("[%2$d] [%1$d] ", 1, 2); break;
    case 28: *out = printf("100%"); break;
    case 29: *out = printf(EIGHT EIGHT EIGHT EIGHT, THIRTY_TWO); break;
    case 30: *out = printf(EIGHT EIGHT EIGHT EIGHT "%d ", THIRTY_TWO, 33); break;
    case 31: *out = printf("[%d] [%d] ", large, 7); break;
    case 32: *out = printf("plain "); break;
    case 34: *out = printf("[%5zu] [%lu] ", size, large); break;
    case 35: *out = printf("[%zu] [%d] [%d] ", large, 7, 8); break;
    case 36: *out = printf("[%zd] ", ptrdiff_t{5}); break;
    case 37: *out = printf("[%d] [%zu] [%d] ", 7, size, 8); break;
  }
  // clang-format on
}
inline void format(Numbers n) { print_format<<<1, 1>>>(result, n[0]); }
