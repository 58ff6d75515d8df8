// Ways in which threads pass data, as programmers write them. Each kernel is correct if `fixed` is
// true, and prints the same on a GPU.
//   idioms NAME [fixed]
#include <cuda_pipeline.h>

#include <cstdio>
#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>
#include <map>
#include <string>

// Each kernel gets 4096 zeros, and leaves its result in the first.
#define IDIOM(name)     \
  template <bool fixed> \
  __global__ void name(int* m)

using device_int = cuda::atomic_ref<int, cuda::thread_scope_device>;
constexpr unsigned whole_warp = 0xffffffff;
constexpr int data = 256, flag = 512;

IDIOM(relaxed_load_as_acquire) {
  if (blockIdx.x == 0) {
    m[data] = 42;
    device_int(m[flag]).store(1, cuda::memory_order_release);
    return;
  }
  while (
      !device_int(m[flag]).load(fixed ? cuda::memory_order_acquire : cuda::memory_order_relaxed)) {
  }
  m[0] = m[data];
}

IDIOM(fence_before_data) {
  if (blockIdx.x == 0) {
    if (!fixed) __threadfence();
    atomicAdd(&m[data], 42);
    if (fixed) __threadfence();
    atomicExch(&m[flag], 1);
    return;
  }
  while (atomicAdd(&m[flag], 0) == 0) {
  }
  __threadfence();
  m[0] = m[data];
}

IDIOM(block_fence_between_blocks) {
  volatile int* ready = m + flag;
  if (blockIdx.x == 0) {
    m[data] = 42;
    fixed ? __threadfence() : __threadfence_block();
    *ready = 1;
    return;
  }
  while (*ready == 0) {
  }
  __threadfence();
  m[0] = m[data];
}

IDIOM(block_load_between_blocks) {
  if (blockIdx.x == 0) {
    m[data] = 42;
    device_int(m[flag]).store(1, cuda::memory_order_release);
    return;
  }
  cuda::atomic_ref<int, fixed ? cuda::thread_scope_device : cuda::thread_scope_block> ready(
      m[flag]);
  while (!ready.load(cuda::memory_order_acquire)) {
  }
  m[0] = m[data];
}

IDIOM(lock_without_acquire) {
  while (atomicCAS(&m[flag], 0, 1) != 0) {
  }
  if (fixed) __threadfence();
  m[0] += 1;
  __threadfence();
  atomicExch(&m[flag], 0);
}

IDIOM(counter_before_block_is_done) {
  atomicAdd(&m[data], 1);
  __threadfence();
  if (fixed) __syncthreads();
  if (threadIdx.x != 0 || atomicAdd(&m[flag], 1) != gridDim.x - 1) return;
  __threadfence();
  m[0] = m[data];
}

// The last block adds up the others' parts, with no fence after its ticket, and resets the counter.
// That goes wrong once the line of the parts is in its L1 cache.
IDIOM(last_block_has_read_the_line) {
  const int early = fixed ? 0 : m[data + 31];
  m[data + blockIdx.x] = blockIdx.x + early;
  __threadfence();
  if (atomicInc(reinterpret_cast<unsigned*>(&m[flag]), gridDim.x) != gridDim.x - 1) return;
  for (unsigned block = 0; block < gridDim.x; ++block) m[0] += m[data + block];
  m[flag] = 0;
}

IDIOM(counter_reset_too_soon) {
  if (atomicAdd(&m[flag], 1) != (fixed ? gridDim.x - 1 : 0)) return;
  m[flag] = 0;
  m[0] = 1;
}

// Eight blocks read the data, and the writer waits for all of them but one in the middle.
IDIOM(one_reader_of_many_is_not_awaited) {
  if (blockIdx.x < 8) {
    m[1 + blockIdx.x] = m[data];
    device_int(m[flag + blockIdx.x]).store(1, cuda::memory_order_release);
    return;
  }
  for (int block = 0; block < 8; ++block) {
    const auto order =
        fixed || block != 4 ? cuda::memory_order_acquire : cuda::memory_order_relaxed;
    while (!device_int(m[flag + block]).load(order)) {
    }
  }
  m[0] = m[data] = 42;
}

IDIOM(one_lane_of_many_is_not_awaited) {
  __shared__ int value;
  if (threadIdx.x == 0) value = 1;
  __syncthreads();
  m[1 + threadIdx.x] = value;
  constexpr unsigned lanes = fixed ? whole_warp : whole_warp ^ 1 << 9;
  if ((lanes >> threadIdx.x & 1) != 0) __syncwarp(lanes);
  if (threadIdx.x == 0) *static_cast<volatile int*>(&value) = m[0] = 2;
}

// Thousands of threads pass the lock on before one reads what was written outside it.
IDIOM(write_outside_a_busy_lock) {
  while (atomicCAS(&m[flag], 0, 1) != 0) {
  }
  __threadfence();
  const int turn = m[data + 32]++;
  if (turn == gridDim.x - 1) m[0] = m[data];
  if (fixed && turn == 0) m[data] = 42;
  __threadfence();
  atomicExch(&m[flag], 0);
  if (!fixed && turn == 0) m[data] = 42;
}

IDIOM(vote_as_barrier) {
  __shared__ int slots[32];
  slots[threadIdx.x] = 5 * threadIdx.x;
  const unsigned odd = __ballot_sync(whole_warp, threadIdx.x % 2);
  if (fixed) __syncwarp();
  m[threadIdx.x] = slots[(threadIdx.x + 1) % 32] + __popc(odd);
}

IDIOM(barrier_before_wait) {
  __shared__ int tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &m[data + threadIdx.x], sizeof(int));
  __pipeline_commit();
  if (fixed) __pipeline_wait_prior(0);
  __syncthreads();
  if (!fixed) __pipeline_wait_prior(0);
  m[threadIdx.x] = tile[threadIdx.x ^ 1] + 1;
}

IDIOM(cub_storage_reused) {
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ Reduce::TempStorage storage;
  for (int row = 0; row < 4 + m[data]; ++row) {
    const int sum = Reduce(storage).Sum(threadIdx.x + row);
    if (threadIdx.x == 0) m[row] = sum;
    if (fixed) __syncthreads();
  }
}

IDIOM(peek_decides_alone) {
  if (m[flag] >= 100) return;
  if (!fixed) atomicAdd(&m[flag], 1);
  if (!fixed || atomicAdd(&m[flag], 1) < 100) atomicAdd(m, 1);
}

IDIOM(peek_used_as_index) {
  const int peeked = m[flag];
  if (peeked >= 100) return;
  const int ticket = atomicAdd(&m[flag], 1);
  if (ticket < 100) atomicAdd(m, 1);
  if (ticket < 100) atomicAdd(&m[data + (fixed ? ticket : peeked)], 1);
}

IDIOM(peeks_before_other_atomics) {
  const int cell = data + threadIdx.x % 8;
  if ((m[cell] & 1) == 0 && (atomicOr(&m[cell], 1) & 1) == 0) atomicAdd(m, 1);
  if (m[cell + 8] == 0) atomicExch(&m[cell + 8], 1);
  if (m[flag] > -50 && atomicSub(&m[flag], 1) > -50) atomicAdd(m, 1);
}

__device__ unsigned char seven_bytes[7];
// The last counter ends its array. Byte 3 shares a word with counters, and is written plainly.
IDIOM(atomics_on_bytes) {
  __shared__ short unset[3];
  const unsigned cell = threadIdx.x % 7;
  if (cell != 3) cuda::atomic_ref<unsigned char, cuda::thread_scope_device>(seven_bytes[cell])++;
  if (threadIdx.x == 3) seven_bytes[fixed ? 3 : 2] = 9;
  if (threadIdx.x < 3) cuda::atomic_ref<short, cuda::thread_scope_block>(unset[cell]).exchange(7);
  __syncthreads();
  if (threadIdx.x == 0) m[0] = seven_bytes[6] + seven_bytes[3] + unset[2];
}

// Each thread adds to one byte, far from its neighbours'. The last one takes the first one's byte.
template <bool fixed>
__global__ void far_apart(unsigned char* bytes, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x, last = gridDim.x * blockDim.x - 1;
  bytes[!fixed && i == last ? 0 : i * 2654435761U & (count - 1)] += 1;
}

__device__ int flags[1 << 18];
IDIOM(many_flags) {
  device_int(flags[blockIdx.x * blockDim.x + threadIdx.x]).store(m[0], cuda::memory_order_release);
}

template <bool fixed>
bool launch(const std::string& name, int* m) {
  if (name == "far_apart") {
    constexpr unsigned count = 1 << 24;
    unsigned char* bytes = nullptr;
    cudaMalloc(&bytes, count);
    cudaMemset(bytes, 0, count);
    far_apart<fixed><<<256, 256>>>(bytes, count);
    cudaMemcpy(m, bytes, 1, cudaMemcpyDeviceToDevice);
    return cudaFree(bytes) == cudaSuccess;
  }
  struct Launch {
    void (*kernel)(int*);
    unsigned blocks, threads;
  };
#define ENTRY(kernel, blocks, threads)          \
  {                                             \
    #kernel, { kernel<fixed>, blocks, threads } \
  }
  const std::map<std::string, Launch> launches{
      ENTRY(relaxed_load_as_acquire, 2, 1),
      ENTRY(fence_before_data, 2, 1),
      ENTRY(block_fence_between_blocks, 2, 1),
      ENTRY(block_load_between_blocks, 2, 1),
      ENTRY(lock_without_acquire, 20, 1),
      ENTRY(counter_before_block_is_done, 8, 128),
      ENTRY(last_block_has_read_the_line, 16, 1),
      ENTRY(counter_reset_too_soon, 16, 1),
      ENTRY(one_reader_of_many_is_not_awaited, 9, 1),
      ENTRY(one_lane_of_many_is_not_awaited, 1, 32),
      ENTRY(write_outside_a_busy_lock, 5000, 1),
      ENTRY(vote_as_barrier, 1, 32),
      ENTRY(barrier_before_wait, 1, 64),
      ENTRY(cub_storage_reused, 1, 128),
      ENTRY(peek_decides_alone, 4, 64),
      ENTRY(peek_used_as_index, 4, 64),
      ENTRY(peeks_before_other_atomics, 4, 64),
      ENTRY(atomics_on_bytes, 1, 70),
      ENTRY(many_flags, 1024, 256),
  };
  const auto found = launches.find(name);
  if (found == launches.end()) return false;
  found->second.kernel<<<found->second.blocks, found->second.threads>>>(m);
  return true;
}

int main(int argc, char** argv) {
  int *m = nullptr, result = 0;
  cudaMalloc(&m, 4096 * sizeof(int));
  cudaMemset(m, 0, 4096 * sizeof(int));
  const bool ran = argc > 1 && (argc > 2 ? launch<true> : launch<false>)(argv[1], m);
  cudaMemcpy(&result, m, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("%d\n", result);
  return cudaFree(m) == cudaSuccess && ran ? 0 : 2;
}
