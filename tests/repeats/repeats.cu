// Programs that repeat their launches.
//   repeats random SEED   loops of random work, with mistakes if SEED is odd
//   repeats benchmark     one cycle of kernels, far more often than could be simulated
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int threads = 64, blocks = 4, n = threads * blocks, bytes = n * sizeof(unsigned);

__device__ unsigned launches_counted;
__constant__ unsigned bias;

/// Takes long enough that a launch is worth recording.
__device__ unsigned stir(unsigned value, int turns = 100) {
  for (int turn = 0; turn < turns; ++turn) value = (value >> 7) ^ (value * 1665 + turn);
  return value;
}
__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void map(unsigned* out, const unsigned* in, int count, int turns) {
  const int i = thread_index();
  if (i < count) out[i] = stir(in[i] + bias, turns);
}
/// A second launch undoes the first.
__global__ void toggle(unsigned* data) { data[thread_index()] ^= stir(thread_index()); }
__global__ void count_bins(unsigned* bins, const unsigned* in) {
  atomicAdd(&bins[stir(in[thread_index()]) % n], 1);
}
__global__ void store_through(unsigned* const* target, const unsigned* in) {
  (*target)[thread_index()] = stir(in[thread_index()]);
}
/// Writes only where its input says so.
__global__ void store_if_odd(unsigned* out, const unsigned* in) {
  const unsigned value = stir(thread_index());
  if (in[0] % 2 == 1) out[thread_index()] = value;
}
__global__ void print_one(const unsigned* in) {
  if (stir(in[thread_index()]) % n == 0 || thread_index() == 0) printf("saw %u\n", in[7]);
}
__global__ void count_launch(unsigned* out) {
  out[thread_index()] = stir(thread_index());
  if (thread_index() == 0) printf("launch %u\n", ++launches_counted);
}
__global__ void read_clock(unsigned* out) { out[thread_index()] = stir(clock()); }
__global__ void use_heap(unsigned* out) {
  const unsigned value = stir(thread_index());
  if (thread_index() != 0) return;
  void* block = malloc(1 << 20);  // The heap runs out after a few launches.
  out[0] = block != nullptr ? value : 0;
}
__global__ void race(unsigned* data) { data[0] = stir(thread_index()); }
__global__ void overrun(unsigned* data) { data[thread_index() + 1] = stir(thread_index()); }

class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : state_(seed), makes_mistakes_(seed % 2 == 1) {
    for (int index = 0; index < buffer_count; ++index) allocate(index);
    cudaMalloc(&pointer_, sizeof *pointer_);
    point_at(0);
    if (seed % 4 >= 2) cudaStreamCreate(&stream_);
    cudaEventCreate(&start_);
    cudaEventCreate(&end_);
  }

  /// Repeats a few steps, and now and then does something else between them.
  void run_loop() {
    Step body[4];
    const int length = 1 + below(4);
    for (int index = 0; index < length; ++index) body[index] = random_step();
    cudaEventRecord(start_);
    for (int round = 0; round < 16; ++round) {
      for (int index = 0; index < length; ++index) {
        run(body[index]);
        if (below(6 * length) == 0) disturb(below(2) == 0 ? body[index].a : body[index].b);
      }
    }
    cudaEventRecord(end_);
    cudaDeviceSynchronize();
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start_, end_);
    std::printf("%a ms:", milliseconds);
    for (int index = 0; index < buffer_count; ++index) print_checksum(index);
    std::printf("\n");
  }

 private:
  static constexpr int buffer_count = 5, managed = 3, pinned = 4;
  struct Step {
    int kind, a, b;
  };

  int below(int limit) {
    state_ = state_ * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<int>(state_ >> 33) % limit;
  }
  Step random_step() {
    return {below(makes_mistakes_ ? 16 : 14), below(buffer_count), below(buffer_count)};
  }

  void allocate(int index) {
    unsigned** buffer = &buffers_[index];
    if (index == managed) {
      cudaMallocManaged(buffer, bytes);
    } else if (index == pinned) {
      cudaMallocHost(buffer, bytes);
    } else {
      cudaMalloc(buffer, bytes);
    }
    // What is left unwritten holds 0xff too, so only the record of written bytes differs.
    cudaMemset(*buffer, 0xff, makes_mistakes_ && index < managed ? bytes / 2 : bytes);
  }
  void point_at(int index) {
    cudaMemcpy(pointer_, &buffers_[index], sizeof *pointer_, cudaMemcpyDefault);
  }
  void print_checksum(int index) {
    unsigned values[n], sum = 0;
    cudaMemcpy(values, buffers_[index], bytes, cudaMemcpyDefault);
    for (const unsigned value : values) sum = sum * 31 + value;
    std::printf(" %08x", sum);
  }

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), Arguments... arguments) {
    kernel<<<blocks, threads, 0, stream_>>>(arguments...);
  }
  void run(Step step) {
    unsigned *a = buffers_[step.a], *b = buffers_[step.b];
    if (step.kind < 3) launch(map, a, b, n, 100);
    if (step.kind == 3) launch(map, a, b, n / 4, 400);
    if (step.kind == 4) launch(toggle, a);
    if (step.kind == 5 && a != b) {
      cudaMemsetAsync(a, 0, bytes, stream_);
      launch(count_bins, a, b);
    }
    if (step.kind == 6) launch(store_through, pointer_, b);
    if (step.kind == 7 && a != b) launch(store_if_odd, a, b);
    if (step.kind == 8) launch(print_one, a);
    if (step.kind == 9) launch(count_launch, a);
    if (step.kind == 10) launch(read_clock, a);
    if (step.kind == 11) launch(use_heap, a);
    if (step.kind == 12 && a != b) cudaMemcpyAsync(a, b, bytes, cudaMemcpyDefault, stream_);
    if (step.kind == 13) print_checksum(step.a);
    if (step.kind == 14) launch(race, a);
    if (step.kind == 15) launch(overrun, a);
  }

  static void flip_first_bit(void* buffer) { *static_cast<unsigned*>(buffer) ^= 1; }

  void disturb(int index) {
    unsigned* const buffer = buffers_[index];
    const unsigned value = below(4);
    const int kind = below(8);
    if (kind == 0) cudaMemsetAsync(buffer + below(n), value, 1, stream_);
    if (kind == 1) cudaMemsetAsync(buffer, 0xff, bytes, stream_);
    if (kind == 2) cudaMemcpy(buffer, &value, sizeof value, cudaMemcpyDefault);
    if (kind == 3) cudaMemcpyToSymbol(bias, &value, sizeof value);
    if (kind == 4) point_at(index);
    if (kind == 5) cudaLaunchHostFunc(stream_, flip_first_bit, buffers_[pinned]);
    if (kind == 6) {
      if (!makes_mistakes_ || value != 0) cudaDeviceSynchronize();
      buffers_[managed + value % 2][below(n)] += 1;
    }
    if (kind == 7) {
      cudaDeviceSynchronize();
      index == pinned ? cudaFreeHost(buffer) : cudaFree(buffer);
      allocate(index);
      if (!makes_mistakes_ || index >= managed) point_at(index);
    }
  }

  unsigned long long state_;
  bool makes_mistakes_;
  unsigned* buffers_[buffer_count]{};
  unsigned** pointer_ = nullptr;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr, end_ = nullptr;
};

void run_benchmark() {
  unsigned *in, *out, *bins, result[n], total = 0;
  cudaMallocManaged(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMalloc(&bins, bytes);
  for (int i = 0; i < n; ++i) in[i] = i;
  for (int round = 0; round < 2000; ++round) {
    map<<<blocks, threads>>>(out, in, n, 1'000'000);
    toggle<<<blocks, threads>>>(out);
    cudaMemset(bins, 0, bytes);
    count_bins<<<blocks, threads>>>(bins, out);
  }
  cudaMemcpy(result, bins, bytes, cudaMemcpyDefault);
  for (const unsigned count : result) total += count;
  std::printf("%u values in the bins\n", total);
}

int main(int argc, char** argv) {
  if (argc == 3 && std::strcmp(argv[1], "random") == 0) {
    RandomProgram program(std::atoi(argv[2]));
    for (int loop = 0; loop < 12; ++loop) program.run_loop();
  } else {
    run_benchmark();
  }
  cudaDeviceReset();
}
