#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>

#include "add.hpp"
#include "calls.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"

using namespace course::grading;
using course::cudart::Work;
using course::support::contains;

namespace {

constexpr std::size_t elements = 1024;
constexpr std::size_t vector_bytes = elements * sizeof(float);
constexpr int largest_size = 100'000'000;
constexpr double largest_bytes = largest_size * sizeof(float);

std::size_t total_bytes(const std::vector<Call>& calls) {
  std::size_t bytes = 0;
  for (const Call& call : calls) bytes += call.bytes;
  return bytes;
}

// One call of add_vectors. Each step is judged alone, so that they pass as they are written: a
// finding may belong to a later step, and is left to the check of the sums.
class Steps {
 public:
  Steps() {
    for (const char* kind : {"out-of-bounds", "misaligned", "invalid-pointer", "use-after-free",
                             "uninitialized", "race", "api-error"}) {
      allow_findings(kind);
    }
  }

  Steps& run() {
    seen = observe(
        [&] { ending = attempt([&] { add_vectors(a.data(), b.data(), sum.data(), elements); }); },
        {.counters = true});
    return *this;
  }

  // A step that is missing because the program stopped before it is not the mistake.
  void require(bool holds, const std::string& otherwise) const {
    if (holds) return;
    if (ending.returned) fail(otherwise);
    if (!findings().empty()) fail(describe(findings().front()));
    fail("add_vectors ended the program before it was done.\n" + last_lines(ending.printed));
  }

  void require_sizes_in_bytes(const std::vector<Call>& calls) const {
    for (const Call& call : calls) {
      if (call.bytes != elements) continue;
      fail(at_call(call,
                   fmt::format("{} counts bytes, not elements.\nIt was given {}, but {} floats "
                               "take {} bytes.",
                               call.name, elements, elements, vector_bytes)));
    }
  }

  [[nodiscard]] std::vector<Call> allocations() const {
    std::vector<Call> calls = seen.calls;
    std::erase_if(calls, [](const Call& c) { return !c.name.starts_with("cudaMalloc"); });
    return calls;
  }

  std::vector<float> a = random_floats(elements);
  std::vector<float> b = random_floats(elements);
  std::vector<float> sum = poisoned<float>(elements);
  Observation seen;
  Attempt ending;
};

std::string picture_of_writers(std::size_t n) {
  if (on_gpu() || !findings().empty()) return {};
  const Observation seen{.calls = simulator().trace()};
  const auto launches = seen.launches();
  const auto copies = seen.copies(Direction::device_to_host);
  if (launches.size() != 1 || copies.size() != 1) return {};
  return draw_writers(*launches[0].launch, "sum", copies[0].source, n, sizeof(float));
}

// Memory from calloc costs nothing until it is written, and a sample leaves large copies out.
Observation sample_of_largest_size() {
  const std::shared_ptr<void> zeros(std::calloc(3 * largest_size, sizeof(float)), std::free);
  if (zeros == nullptr) SKIP("This machine allows too little address space.");
  float* const a = static_cast<float*>(zeros.get());
  return sample_of([&] { add_vectors(a, a + largest_size, a + 2 * largest_size, largest_size); });
}

void require_largest_size_is_covered() {
  const Observation run = sample_of_largest_size();
  const double written = most_bytes(run, Access::written).value_or(largest_bytes);
  REQUIRE_OR_SAY(written >= largest_bytes,
                 "At most {:.0f} of the {} sums are written.\n{}\nEach element needs a thread, "
                 "however many blocks that takes.",
                 written / sizeof(float), largest_size,
                 at_call(run.launches().front(), "this launch is too small"));
  for (const auto& [direction, needed] :
       {std::pair{Direction::host_to_device, 2 * largest_bytes},
        std::pair{Direction::device_to_host, 1 * largest_bytes}}) {
    const auto copies = run.copies(direction);
    if (copies.empty()) continue;
    REQUIRE_OR_SAY(
        total_bytes(copies) >= needed, "{}",
        at_call(copies.back(), fmt::format("{} bytes are copied in this direction, and {} must be.",
                                           total_bytes(copies), needed)));
  }
}

bool names_error(const Attempt& ending, cudaError_t error) {
  return contains(ending.printed, cudaGetErrorString(error)) ||
         contains(ending.printed, cudaGetErrorName(error));
}

void require_reported(const Steps& steps, const Call& call, cudaError_t error,
                      const std::string& what, const std::string& cure) {
  const auto reject = [&](const std::string& text) {
    fail(at_call(call, fmt::format("when {} fails, {}", what, text)));
  };
  bool failed = false;
  bool carried_on = steps.ending.returned;
  for (const Call& later : steps.seen.calls) {
    const bool does_work = later.work == Work::copy || later.launch || later.name == "cudaMemcpy";
    carried_on = carried_on || (failed && does_work && !call.launch);
    failed = failed || later.result == error;
  }
  if (carried_on) reject("the error is not checked.\nThe program carries on. " + cure);
  if (steps.ending.exit_status == 0) {
    reject(
        "the program exits with status 0.\nThat tells whoever ran it that all went well. Exit with "
        "EXIT_FAILURE, as CUDA_CHECK does.");
  }
  if (!names_error(steps.ending, error)) {
    reject(
        fmt::format("the program does not say why.\nIt must print what cudaGetErrorString "
                    "gives: \"{}\". {}",
                    cudaGetErrorString(error), cure));
  }
}

}  // namespace

TEST_CASE_METHOD(Check, "step 1 allocates device memory", "[allocate]") {
  Steps steps;
  const auto allocations = steps.run().allocations();
  steps.require(!allocations.empty(),
                "No device memory was allocated.\nA kernel cannot use a, b and sum themselves, "
                "which are in host memory. Call cudaMalloc for each.");
  steps.require_sizes_in_bytes(allocations);
  // Writing the sum over one of the inputs is fine.
  steps.require(total_bytes(allocations) >= 2 * vector_bytes,
                fmt::format("Only {} bytes were allocated.\nWith n = {}, each vector takes {} "
                            "bytes. Call cudaMalloc for each of a, b and sum.",
                            total_bytes(allocations), elements, vector_bytes));
}

TEST_CASE_METHOD(Check, "step 2 copies a and b to the device", "[copy-in]") {
  Steps steps;
  const auto copies = steps.run().seen.copies(Direction::host_to_device);
  steps.require(!copies.empty(),
                "Nothing was copied to the device.\nNew device memory holds whatever was there "
                "before. Fill it with cudaMemcpy and cudaMemcpyHostToDevice.");
  steps.require_sizes_in_bytes(copies);
  const bool has_a = std::ranges::count(copies, steps.a.data(), &Call::source) > 0;
  const bool has_b = std::ranges::count(copies, steps.b.data(), &Call::source) > 0;
  steps.require(has_a == has_b,
                fmt::format("`{}` was never copied to the device.", has_a ? 'b' : 'a'));
  steps.require(total_bytes(copies) >= 2 * vector_bytes,
                fmt::format("Only {} bytes were copied to the device.\nWith n = {}, a and b take "
                            "{} bytes each. Copy the whole of both.",
                            total_bytes(copies), elements, vector_bytes));
}

TEST_CASE_METHOD(Check, "step 3 launches a kernel that does the adding", "[launch]") {
  Steps steps;
  const auto launches = steps.run().seen.launches();
  steps.require(!launches.empty(),
                "No kernel was launched.\nThe sum must be done on the GPU, not on the host. Write "
                "add_kernel<<<blocks, threads_per_block>>>(...).");
  for (const auto& finding : findings()) {
    using Kind = course::sim::FindingKind;
    if (finding.kind == Kind::invalid_pointer) fail(describe(finding));
  }
  std::uint64_t read = 0;
  std::uint64_t written = 0;
  std::uint64_t threads = 0;
  for (const Call& call : launches) {
    if (call.result != 0 && !findings().empty()) fail(describe(findings().front()));
    const Launch& launch = *call.launch;
    read += launch.profile.total.global_loads.bytes;
    written += launch.profile.total.global_stores.bytes + launch.profile.total.global_atomics.bytes;
    threads += threads_of(launch);
  }
  steps.require(
      threads >= elements || written >= vector_bytes,
      at_call(launches[0], fmt::format("the launch has {} for {} elements.\nEach element needs a "
                                       "thread: blocks times threads per block must be n.",
                                       course::support::counted(threads, "thread"), elements)));
  steps.require(read >= 2 * vector_bytes && written >= vector_bytes,
                fmt::format("The kernel does not do the adding.\nIt read {} bytes and wrote {}. "
                            "Adding {} pairs of floats reads {} bytes and writes {}. Have each "
                            "thread read its element of a and of b, and write their sum.",
                            read, written, elements, 2 * vector_bytes, vector_bytes));
  if (!steps.ending.returned) return;
  CASE("n = {}", largest_size);
  require_spread(sample_of_largest_size(), 3 * largest_bytes, in_parallel);
}

TEST_CASE_METHOD(Check, "step 4 copies the result back", "[copy-back]") {
  Steps steps;
  const auto copies = steps.run().seen.copies(Direction::device_to_host);
  steps.require(!copies.empty(),
                "Nothing was copied back from the device.\nThe result stays in device memory until "
                "cudaMemcpy with cudaMemcpyDeviceToHost brings it to sum.");
  steps.require_sizes_in_bytes(copies);
  const auto launches = steps.seen.launches();
  steps.require(launches.empty() || launches[0].called_us <= copies.back().called_us,
                at_call(copies.back(),
                        "the result is copied back before the kernel is launched.\nMove this copy "
                        "after the launch."));
  steps.require(total_bytes(copies) >= vector_bytes,
                fmt::format("Only {} bytes were copied back.\nWith n = {}, sum takes {} bytes.",
                            total_bytes(copies), elements, vector_bytes));
}

TEST_CASE_METHOD(Check, "step 5 frees the device memory", "[free]") {
  Steps steps;
  steps.require(!steps.run().allocations().empty(),
                "There is nothing to free until step 1 is done.");
  steps.require(steps.ending.returned, "");
  require_no_leaks(steps.seen);
}

TEST_CASE_METHOD(Check, "the sums are right", "[sums][gpu]") {
  // 1025 blocks are more than a block may have threads, so a swapped launch fails.
  const int n = GENERATE(1024, 256, 768, 9472, 1025 * 256, largest_size);
  CASE("n = {}", n);
  if (n == largest_size) {
    if (!on_gpu()) require_largest_size_is_covered();
    return;
  }
  const auto count = static_cast<std::size_t>(n);
  std::vector<float> a = random_floats(count);
  std::vector<float> b = random_floats(count);
  std::vector<float> expected(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (count == elements) {  // First, numbers that are easy to check by eye.
      a[i] = static_cast<float>(i);
      b[i] = 2 * a[i];
    }
    expected[i] = a[i] + b[i];
  }
  watch_threads();
  show_on_failure([count] { return picture_of_writers(count); });

  std::vector<float> sum = poisoned<float>(count + 1);
  add_vectors(a.data(), b.data(), sum.data(), n);
  REQUIRE_OR_SAY(is_poison(&sum.back(), sizeof(float)),
                 "More than n elements were copied to sum, which has room for only n.\nCopy back n "
                 "* sizeof(float) bytes.");
  sum.pop_back();
  REQUIRE_THAT(sum, EqualTo(expected).named("sum"));
}

TEST_CASE_METHOD(Check, "a CUDA error stops the program with a message", "[errors]") {
  Steps healthy;
  healthy.require(!healthy.run().seen.launches().empty() && healthy.ending.returned,
                  "There is nothing to check until a kernel is launched.");
  std::map<std::string, int> calls_so_far;
  for (const Call& call : healthy.seen.calls) {
    if (call.name.ends_with("LastError") || call.name.starts_with("cudaGetError")) continue;
    const int nth = ++calls_so_far[call.name];
    if (!begin_case(call.launch ? fmt::format("launch {} fails", nth)
                                : fmt::format("{} {} fails", call.name, nth))) {
      continue;
    }
    const cudaError_t error = call.launch                 ? cudaErrorLaunchOutOfResources
                              : call.name == "cudaMalloc" ? cudaErrorMemoryAllocation
                                                          : cudaErrorUnknown;
    simulator().reset();
    simulator().inject_error(call.name, nth, error);
    require_reported(Steps().run(), call, error, call.launch ? "the launch" : call.name,
                     call.launch
                         ? "A launch returns nothing, so ask with "
                           "CUDA_CHECK(cudaGetLastError()) straight after it."
                         : "Put the course's CUDA_CHECK around the call, which ends the program.");
  }
  CASE("the kernel fails as it runs");
  simulator().reset();
  simulator().inject_kernel_fault(1, cudaErrorIllegalAddress);
  require_reported(Steps().run(), healthy.seen.launches()[0], cudaErrorIllegalAddress, "the kernel",
                   "Check the next call that waits for it, such as cudaDeviceSynchronize.");
}

TEST_CASE_METHOD(Check, "embeds sm_75, sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_75", "sm_86", "compute_75"}));
}
