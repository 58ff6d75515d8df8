// A kernel library, as an interpreter loads one.
extern "C" void lose_a_buffer() {
  void* scratch;
  cudaMalloc(&scratch, 64);
}
