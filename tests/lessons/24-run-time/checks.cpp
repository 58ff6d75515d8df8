#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <algorithm>

#include "binary/error.hpp"
#include "filter.hpp"
#include "grading/cost.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"
#include "support/files.hpp"

using namespace course::grading;
namespace binary = course::binary;
namespace support = course::support;

namespace {

int programs_created = 0;
int programs_destroyed = 0;

/// If the end of a source string stands in filter.cpp, this makes findings point into that file.
std::string with_lines_of_answer(const std::string& source) {
  const std::string file = answer_text("filter.cpp");
  const std::string ending =
      source.substr(source.size() - std::min<std::size_t>(source.size(), 200));
  const std::size_t place = file.find(ending);
  if (place == std::string::npos) return source;
  const auto first_line = 1 + std::ranges::count(file.substr(0, place + ending.size()), '\n') -
                          std::ranges::count(source, '\n');
  if (first_line < 1) return source;
  return fmt::format("#line {} \"{}\"\n{}", first_line, (answer_folder() / "filter.cpp").string(),
                     source);
}

}  // namespace

// The answer's calls of these two come here first, to be counted.
extern "C" int nvrtcCreateProgram(void** program, const char* source, const char* name, int count,
                                  const char* const* headers, const char* const* header_names) {
  ++programs_created;
  const auto next = reinterpret_cast<decltype(&nvrtcCreateProgram)>(dlsym(RTLD_NEXT, __func__));
  return next(program, source == nullptr ? nullptr : with_lines_of_answer(source).c_str(), name,
              count, headers, header_names);
}

extern "C" int nvrtcDestroyProgram(void** program) {
  ++programs_destroyed;
  return reinterpret_cast<decltype(&nvrtcDestroyProgram)>(dlsym(RTLD_NEXT, __func__))(program);
}

namespace {

constexpr int largest_side = 16'384;

struct Shape {
  int height, width, rows, columns;

  [[nodiscard]] std::size_t in_width() const { return width + columns - 1; }
  [[nodiscard]] std::size_t inputs() const { return (height + rows - 1) * in_width(); }
  [[nodiscard]] std::size_t outputs() const { return std::size_t(height) * width; }
  [[nodiscard]] std::string name() const {
    return fmt::format("{} x {} outputs, {} x {} weights", height, width, rows, columns);
  }

  [[nodiscard]] double output(const auto& in, const auto& weights, std::size_t index) const {
    double sum = 0;
    for (int r = 0; r < rows; ++r) {
      for (int c = 0; c < columns; ++c) {
        sum += double{weights[r * columns + c]} *
               in[(index / width + r) * in_width() + index % width + c];
      }
    }
    return sum;
  }
};

class Problem {
 public:
  explicit Problem(Shape shape)
      : shape_(shape),
        values_(random_floats(shape.inputs())),
        weight_values_(random_floats(std::size_t(shape.rows) * shape.columns)),
        in_(values_),
        weights_(weight_values_),
        out_(poisoned<float>(shape.outputs())) {}

  [[nodiscard]] Job job() const {
    const auto [height, width, rows, columns] = shape_;
    return {in_.data(), weights_.data(), out_.data(), height, width, rows, columns};
  }

  /// No product is above 1, and a sum of n of them goes through at most n roundings.
  void require_right() const {
    std::vector<double> expected(shape_.outputs());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      expected[i] = shape_.output(values_, weight_values_, i);
    }
    const auto terms = static_cast<double>(weight_values_.size());
    const Tolerance rounding{.relative = 0, .absolute = terms * terms * unit_roundoff};
    REQUIRE_THAT(out_.read(), CloseTo(expected, rounding).named("out").with_columns(shape_.width));
    REQUIRE_THAT(in_.read(), EqualTo(values_).named("in"));
  }

 private:
  Shape shape_;
  std::vector<float> values_, weight_values_;
  DeviceBuffer<float> in_, weights_, out_;
};

/// Also makes the runtime's context current, as filter.hpp promises.
std::string this_gpu() {
  int major = 0;
  int minor = 0;
  REQUIRE(cudaSetDevice(0) == cudaSuccess);
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0);
  return fmt::format("sm_{}{}", major, minor);
}

/// The starter's kernel under another name, as nvcc compiles it to "ptx", "cubin" or "fatbin".
CUfunction load_generic_kernel(const std::string& kind) {
  const std::string gpu = this_gpu();
  const Built built =
      build_cached({"nvcc", "-arch=" + gpu, "-lineinfo", "-Dfilter_kernel=generic", "-fatbin",
                    "--keep", "-Wno-deprecated-gpu-targets", "generic.cu"},
                   {{"generic.cu", support::read_file(checks_folder() / "generic.cuh")}});
  if (!built.outcome.ok()) SKIP("This toolkit cannot compile for " + gpu + ".");
  const std::string file = kind == "cubin" ? "generic." + gpu + ".cubin" : "generic." + kind;
  CUfunction kernel = load_kernel(support::read_file(built.folder / file), "generic");
  require_no_findings();
  REQUIRE_OR_SAY(kernel != nullptr, "`load_kernel` returned no kernel.");
  return kernel;
}

std::string what_is(const std::string& image) {
  try {
    const binary::Binary code = binary::parse_binary(image);
    return fmt::format("{} {}", code.fatbins.at(0).images.at(0).name(), to_string(code.kind));
  } catch (const binary::Error&) {
    return fmt::format("{} bytes that are no whole image", image.size());
  }
}

void require_programs_destroyed() {
  REQUIRE_OR_SAY(programs_destroyed >= programs_created,
                 "`compile` left without calling nvrtcDestroyProgram, so the program's memory is "
                 "never freed.");
}

int count_loads(const Observation& run) {
  return static_cast<int>(std::ranges::count_if(run.calls, [](const Call& call) {
    return call.name.starts_with("cuModuleLoad") || support::contains(call.name, "LibraryLoad");
  }));
}

int random_integer(int low, int high) { return random_integers(1, low, high).front(); }

}  // namespace

TEST_CASE_METHOD(Check, "PTX, a cubin and a fatbin all load and run", "[load][step:1][gpu]") {
  const std::string kind = GENERATE("ptx", "cubin", "fatbin");
  const Shape shape =
      GENERATE(Shape{64, 64, 3, 3}, Shape{1, 1, 1, 1}, Shape{33, 257, 2, 5}, Shape{257, 33, 4, 1});
  CASE("{}, {}", kind, shape.name());
  const Problem problem(shape);
  launch_filter(load_generic_kernel(kind), problem.job());
  problem.require_right();
}

TEST_CASE_METHOD(Check, "compile makes a cubin for the GPU that is there",
                 "[cubin][step:2][on:sm_86][on:sm_75][on:sm_90][on:sm_120][gpu]") {
  const std::string gpu = this_gpu();
  const int tens = random_integer(1, 99);
  const int ones = random_integer(1, 9);
  const std::string image =
      compile("extern \"C\" __global__ void store(int* out) { *out = 10 * TENS + ONES; }",
              {fmt::format("-DTENS={}", tens), fmt::format("-DONES={}", ones)});
  REQUIRE_OR_SAY(what_is(image) == gpu + " cubin", "`compile` returned {}, and not an {} cubin.",
                 what_is(image), gpu);
  require_programs_destroyed();

  const DeviceBuffer out(poisoned<int>(1));
  int* pointer = out.data();
  void* arguments[] = {&pointer};
  CUmodule module = nullptr;
  CUfunction store = nullptr;
  REQUIRE(cuModuleLoadData(&module, image.data()) == CUDA_SUCCESS);
  REQUIRE(cuModuleGetFunction(&store, module, "store") == CUDA_SUCCESS);
  REQUIRE(cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr) == CUDA_SUCCESS);
  REQUIRE_THAT(out.read(), EqualTo(std::vector{10 * tens + ones}).named("out"));
}

TEST_CASE_METHOD(Check, "a mistake in the source is thrown, with the log", "[log][step:2]") {
  this_gpu();
  const std::string name = fmt::format("missing_{}", random_integer(100, 999));
  std::optional<std::string> thrown;
  try {
    compile("__global__ void broken(int* out) { *out = " + name + "; }", {});
  } catch (const std::runtime_error& error) {
    thrown = error.what();
  }
  REQUIRE_OR_SAY(thrown, "The source uses `{}`, which is not defined, but `compile` threw nothing.",
                 name);
  REQUIRE_OR_SAY(support::contains(*thrown, name + "\" is undefined"),
                 "`compile` threw \"{}\", which does not say that `{}` is undefined. The reason is "
                 "in the program's log.",
                 *thrown, name);
  require_programs_destroyed();
}

TEST_CASE_METHOD(Check, "the output is right for every shape", "[shapes][step:3][gpu][slow]") {
  // Weights with the same rows, the same columns and the same number follow each other.
  const Shape shape =
      GENERATE(Shape{64, 64, 3, 3}, Shape{33, 65, 3, 5}, Shape{65, 33, 5, 3}, Shape{7, 130, 1, 1},
               Shape{1, 1, 9, 9}, Shape{70, 31, 9, 9}, Shape{9, 9, 2, 8}, Shape{40, 40, 3, 3});
  CASE("{}", shape.name());
  const Problem problem(shape);
  filter(problem.job());
  problem.require_right();
}

TEST_CASE_METHOD(Check, "and for the largest image", "[large][step:3]") {
  this_gpu();
  const Shape shape{largest_side, largest_side, 2, 3};
  LargeProblem problem;
  const auto in = problem.input<float>("in", shape.inputs());
  const auto weights = problem.input<float>("weights", std::size_t(shape.rows) * shape.columns);
  const auto out = problem.output<float>("out", shape.outputs());
  problem.solve = [&] {
    filter({in.data(), weights.data(), out.data(), shape.height, shape.width, shape.rows,
            shape.columns});
  };
  problem.expected = [&](std::size_t i) { return shape.output(in, weights, i); };
  require_spread(require_right_in_sample(problem), problem.data_bytes(), over_whole_gpu);
}

TEST_CASE_METHOD(Check, "the compiler knows the shape", "[specialized][step:3]") {
  const bool is_largest = GENERATE(false, true);
  // Blocks of any usual shape fill this image, so that no idle thread counts.
  const Shape shape{64, 256, is_largest ? 9 : random_integer(5, 8),
                    is_largest ? 9 : random_integer(5, 8)};
  CASE("{}", shape.name());
  const Problem problem(shape);
  const Cost cost = cost_of([&] { filter(problem.job()); });
  problem.require_right();
  note(fmt::format("With weights of {} x {}:", shape.rows, shape.columns));
  const double multiply_adds = static_cast<double>(shape.outputs()) * shape.rows * shape.columns;
  require_mark(cost, {.what = "loads for each multiply-add",
                      .count =
                          [](const Counters& c) {
                            return c.global_loads.threads + c.shared_loads.threads +
                                   c.local_loads.threads;
                          },
                      .per = multiply_adds,
                      .at_most = 0.5,
                      .advice = "The 8 outputs of a thread share most of their inputs. The "
                                "compiler sees that, and loads each only once, if `rows` and "
                                "`columns` are constants and both loops are unrolled."});
  require_coalesced(cost, 1.5, "Let the 32 lanes of a warp lie side by side in one row.");
  require_mark(cost, {.what = "instructions for each multiply-add",
                      .count = [](const Counters& c) { return c.thread_instructions; },
                      .per = multiply_adds,
                      .at_most = 2.5,
                      .advice = "Counting the loops and working out addresses costs more than the "
                                "sum itself. With constant bounds, and both loops unrolled, the "
                                "compiler does that work."});
}

TEST_CASE_METHOD(Check, "each shape is compiled and loaded once", "[once][step:4][slow]") {
  const auto solve = [](Shape shape) {
    const Problem problem(shape);
    filter(problem.job());
    problem.require_right();
  };
  solve({20, 40, 2, 3});
  solve({20, 40, 3, 1});
  // Many small shapes come in between. They show a key that two shapes share, and a bounded cache.
  for (int rows = 1; rows <= 9; ++rows) {
    for (int columns = 1; columns <= 9 && rows * columns <= 16; ++columns)
      solve({3, 5, rows, columns});
  }
  const int created_before = programs_created;
  const int loads = count_loads(observe([&] {
    solve({35, 17, 2, 3});
    solve({8, 70, 3, 1});
  }));
  REQUIRE_OR_SAY(programs_created == created_before && loads == 0,
                 "`filter` had seen weights of 2 x 3 and of 3 x 1. For new images and new weights "
                 "of those shapes, it made {} and {}. The target is 0 of each.\n"
                 "Keep the kernel of every shape, and look it up by rows and columns alone.",
                 support::counted(programs_created - created_before, "compilation"),
                 support::counted(loads, "load"));
}
