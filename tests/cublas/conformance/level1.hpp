// The functions on vectors.
#pragma once

#include "show.hpp"

struct Increments {
  int x, y;
};
inline constexpr Increments increments[] = {{1, 1}, {2, 3}, {-2, 1}, {1, -3}};

inline void updates_in(cudaDataType type, auto* axpy, auto* scal, auto* copy, auto* swap) {
  for (const auto [incx, incy] : increments) {
    heading(name_of(type) + ", incx " + std::to_string(incx) + ", incy " + std::to_string(incy));
    const Array x(type, 7, 1), y(type, 10, 2);
    const Scalar alpha(type, 2, -1);
    SHOW(axpy(handle, 4, alpha, x, incx, y, incy), y);
    SHOW(scal(handle, 4, alpha, x, incx), x);
    SHOW(swap(handle, 4, x, incx, y, incy), x, y);
    SHOW(copy(handle, 4, x, incx, y, incy), y);
  }
}

inline void reductions_in(cudaDataType type, cudaDataType real, auto* dot, auto* nrm2, auto* asum,
                          auto* iamax, auto* iamin) {
  for (const auto [incx, incy] : increments) {
    heading(name_of(type) + ", incx " + std::to_string(incx) + ", incy " + std::to_string(incy));
    const Array x(type, 200, 1), y(type, 300, 2);
    const Scalar product(type, 9), size(real, 9);
    int index = -1;
    SHOW(dot(handle, 100, x, incx, y, incy, product), product);
    SHOW(nrm2(handle, 100, x, incx, size), size);
    SHOW(asum(handle, 100, x, incx, size), size);
    SHOW(iamax(handle, 100, x, incx, &index), index);
    SHOW(iamin(handle, 100, x, incx, &index), index);
  }
}

GROUP(level1) {
  updates_in(f32, cublasSaxpy_v2, cublasSscal_v2, cublasScopy_v2, cublasSswap_v2);
  updates_in(f64, cublasDaxpy_v2, cublasDscal_v2, cublasDcopy_v2, cublasDswap_v2);
  updates_in(c32, cublasCaxpy_v2, cublasCscal_v2, cublasCcopy_v2, cublasCswap_v2);
  updates_in(c64, cublasZaxpy_v2, cublasZscal_v2, cublasZcopy_v2, cublasZswap_v2);
  reductions_in(f32, f32, cublasSdot_v2, cublasSnrm2_v2, cublasSasum_v2, cublasIsamax_v2,
                cublasIsamin_v2);
  reductions_in(f64, f64, cublasDdot_v2, cublasDnrm2_v2, cublasDasum_v2, cublasIdamax_v2,
                cublasIdamin_v2);
  reductions_in(c32, f32, cublasCdotu_v2, cublasScnrm2_v2, cublasScasum_v2, cublasIcamax_v2,
                cublasIcamin_v2);
  reductions_in(c64, f64, cublasZdotc_v2, cublasDznrm2_v2, cublasDzasum_v2, cublasIzamax_v2,
                cublasIzamin_v2);
  heading("rotations, real factors and 64-bit sizes");
  const Array x(f32, 8, 1), y(f32, 8, 2), u(f64, 4, 3), v(f64, 4, 4), z(c32, 4, 5);
  std::int64_t index = -1;
  SHOW(cublasSrot_v2(handle, 4, x, 2, y, -1, &two, &one), x, y);
  SHOW(cublasDrot_v2(handle, 4, u, 1, v, 1, Scalar(f64, 0.5), Scalar(f64, -2)), u, v);
  SHOW(cublasCsscal_v2(handle, 4, &two, z, 1), z);
  SHOW(cublasIsamax_v2_64(handle, 8, x, 1, &index), index);
}

GROUP(level1_edges) {
  const Array x(f32, 4, 1), y(f32, 4, 2), special(f32, 4, 0);
  float result = 9;
  int index = 9;
  SHOW(cublasSaxpy_v2(nullptr, 4, &two, x, 1, y, 1));
  SHOW(cublasSaxpy_v2(handle, 0, &two, nullptr, 1, nullptr, 1));
  SHOW(cublasSaxpy_v2(handle, -1, &two, x, 1, y, 1), y);
  SHOW(cublasSaxpy_v2(handle, 4, &two, x, 0, y, 1), y);
  SHOW(cublasSaxpy_v2(handle, 4, &two, x, 1, x, 1), x);
  SHOW(cublasScopy_v2(handle, 3, x, 0, y, 1), y);
  SHOW(cublasSscal_v2(handle, 4, &two, x, 0), x);
  SHOW(cublasSdot_v2(handle, 4, x, 0, y, 1, &result), result);
  SHOW(cublasSdot_v2(handle, -1, x, 1, y, 1, &result), result);
  SHOW(cublasSnrm2_v2(handle, 4, x, 0, &(result = 9)), result);
  SHOW(cublasSnrm2_v2(handle, 0, x, 1, &(result = 9)), result);
  SHOW(cublasSasum_v2(handle, 4, x, 0, &(result = 9)), result);
  SHOW(cublasIsamax_v2(handle, 0, x, 1, &index), index);

  heading("NaNs and large numbers");
  special.assign({1, NAN, 5, 0.5});
  SHOW(cublasSaxpy_v2(handle, 4, &zero, special, 1, y, 1), y);
  SHOW(cublasIsamax_v2(handle, 4, special, 1, &index), index);
  SHOW(cublasIsamin_v2(handle, 4, special, 1, &index), index);
  SHOW(cublasSnrm2_v2(handle, 4, special, 1, &result), result);
  SHOW(cublasSscal_v2(handle, 4, &zero, special, 1), special);
  special.assign({0x1p100});
  SHOW(cublasSnrm2_v2(handle, 4, special, 1, &result), result / 0x1p100);
  const Array huge(f64, 4, 0);
  double norm = 0;
  huge.assign({0x1p1000});
  SHOW(cublasDnrm2_v2(handle, 4, huge, 1, &norm), norm / 0x1p1000);

  heading("device pointer mode");
  const Array scalars(f32, 2, 3), place(i32, 1, 3);
  cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE);
  SHOW(cublasSdot_v2(handle, 4, x, 1, y, 1, scalars), scalars);
  SHOW(cublasSaxpy_v2(handle, 4, scalars, x, 1, y, 1), y);
  SHOW(cublasSrot_v2(handle, 4, x, 1, y, 1, scalars, scalars.at(1)), x, y);
  SHOW(cublasIsamax_v2(handle, 4, y, 1, place), place);
  SHOW(cublasSnrm2_v2(handle, 0, x, 1, scalars), scalars);
  special.assign({1, NAN, 5, 0.5});
  SHOW(cublasSaxpy_v2(handle, 4, scalars, special, 1, y, 1), y);
  SHOW(cublasSscal_v2(handle, 4, scalars, special, 1), special);
}
