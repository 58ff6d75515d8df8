// The support tickets, and the cure for one of them: batches that fit the free memory.
#include "brighten.hpp"
#include "grading/grading.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

using namespace course;
using namespace course::grading;

namespace {

struct Ticket {
  std::string_view cure;
  std::string_view clue;
};

constexpr std::array<Ticket, 6> tickets{{
    {"add-image", "Ask `course inspect out/customer` what this program could run on an H100."},
    {"upgrade-driver", "The program brings its own runtime. What does it need from the machine?"},
    {"fix-launch", "The program runs without --preview. What exactly is launched with it?"},
    {"smaller-batch", "Compare what customer.cu allocates with what this machine has."},
    {"upgrade-driver", "Read the top of sharpen.ptx: .target is low already. Who reads .version?"},
    {"fix-ptx", "Let `ptxas blur.ptx` say what the driver's compiler would."},
}};

constexpr std::array<std::string_view, 7> cures{
    "add-image",     "older-compute", "upgrade-driver", "upgrade-toolkit",
    "smaller-batch", "fix-launch",    "fix-ptx"};

// What ticket.sh prints: "cudaErrorName: its message".
std::string reproduce(int ticket) {
  const Built built = build_cached({"nvcc", "-lineinfo", "-cudart", "shared", "-gencode",
                                    "arch=compute_86,code=sm_86", "customer.cu", "-o", "customer"},
                                   {{"customer.cu", answer_text("customer.cu")}});
  REQUIRE_OR_SAY(built.outcome.ok(), "customer.cu does not build.\n{}",
                 last_lines(built.outcome.out));
  const auto program = scratch_folder() / "out/customer";
  std::filesystem::create_directories(program.parent_path());
  std::filesystem::copy_file(built.folder / "customer", program,
                             std::filesystem::copy_options::skip_existing);
  return support::trim(run_on({}, {"sh", "ticket.sh", std::to_string(ticket)}).out);
}

void require_brightened(std::size_t n) {
  auto pixels = random_floats(n, 0, 1);
  auto expected = pixels;
  for (float& pixel : expected) pixel = std::min(1.5F * pixel, 1.0F);
  const cudaError_t status = brighten(pixels.data(), n, 1.5F);
  REQUIRE_OR_SAY(status == cudaSuccess, "brighten returned {}.", cudaGetErrorName(status));
  // A pixel is one product, which the host and the device round alike, so it must be equal.
  REQUIRE_THAT(pixels, EqualTo(expected).named("pixels"));
}

std::size_t free_memory() {
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  REQUIRE(cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess);
  return free_bytes;
}

constexpr std::size_t small_gpu_bytes = 8 << 20;

void require_batch_that_fits(std::size_t n) {
  std::size_t batch = 0;
  cudaError_t status = cudaSuccess;
  const Observation choice = observe([&] { status = choose_batch(n, &batch); });
  REQUIRE_OR_SAY(status == cudaSuccess, "For {}, choose_batch returned {}.",
                 support::counted(n, "pixel"), cudaGetErrorName(status));
  const std::size_t free_bytes = free_memory();
  REQUIRE_OR_SAY(n < free_bytes / sizeof(float) || !choice.named("cudaMemGetInfo").empty(),
                 "choose_batch does not ask cudaMemGetInfo what is free.\n"
                 "That differs from one GPU to the next, and from one call to the next.");
  REQUIRE_OR_SAY(
      batch >= 1 && batch <= n,
      "For a picture of {}, with {} bytes free, the batch is {}. It should be from 1 to n.",
      support::counted(n, "pixel"), free_bytes, batch);
  REQUIRE_OR_SAY(batch <= free_bytes / sizeof(float),
                 "A batch of {} pixels takes {} bytes, but only {} are free.\n"
                 "cudaMemGetInfo gives free and total bytes, and a pixel is a 4-byte float.",
                 batch, batch * sizeof(float), free_bytes);
  REQUIRE_OR_SAY(
      batch * sizeof(float) <= free_bytes - free_bytes / 4,
      "A batch of {} pixels takes {} of the {} free bytes, which is over three quarters.\n"
      "Take about half: allocations are rounded up, and other programs want memory too.",
      batch, batch * sizeof(float), free_bytes);
  // Among gigabytes, a cap on the batch is a sound choice.
  if (free_bytes > small_gpu_bytes) return;
  REQUIRE_OR_SAY(
      batch == n || batch * sizeof(float) >= free_bytes / 8,
      "For a picture of {} pixels, a batch of {} uses under an eighth of the {} free bytes, "
      "and each batch costs two copies and a launch. Aim at about half.",
      n, batch, free_bytes);
}

}  // namespace

TEST_CASE_METHOD(Check, "answers.txt diagnoses six tickets", "[tickets][step:4]") {
  const int number = GENERATE(1, 2, 3, 4, 5, 6);
  CASE("ticket {}", number);
  const Entry error = sheet_entry("answers.txt", fmt::format("error_{}", number));
  const std::string printed = support::lowercase(reproduce(number));
  const std::string given = support::lowercase(error.value);
  if (printed != given && !printed.starts_with(given + ":")) {
    error.reject(
        fmt::format("That is not the error's name. In `make shell`, run `sh ticket.sh {}` "
                    "and copy the word before the colon.",
                    number));
  }

  const Entry cure = sheet_entry("answers.txt", fmt::format("cure_{}", number));
  const std::string chosen =
      support::join(support::fields_of(support::lowercase(cure.value), " _-"), "-");
  const Ticket& ticket = tickets.at(number - 1);
  if (std::ranges::count(cures, chosen) == 0)
    cure.reject("Choose one cure from the list at the top of the file.");
  if (chosen != ticket.cure) cure.reject(fmt::format("The error would remain. {}", ticket.clue));
  SUCCEED();
}

TEST_CASE_METHOD(Check, "brighten gives the right pixels", "[outputs][step:4][gpu]") {
  const int n = GENERATE(0, 1, 255, 257, 10007);
  CASE("n = {}", n);
  require_brightened(n);
}

TEST_CASE_METHOD(Check, "a picture larger than the free memory goes in batches",
                 "[batches][step:4][on:sm_86,COURSE_SIM_MEMORY=8M][on:sm_86]") {
  const std::size_t taken = GENERATE(0, 7);
  CASE("{} MiB of {} already in use", taken, free_memory() >> 20);
  const DeviceBuffer other_work(std::vector<char>(taken << 20));
  const std::size_t free_bytes = free_memory();
  const std::size_t n = free_bytes / sizeof(float) + 1009;

  // On the second machine, with gigabytes, a count of bytes or of pixels overflows an int.
  for (const std::size_t pixels :
       {n, std::size_t{1}, std::size_t{100}, free_bytes / sizeof(float), std::size_t{1} << 32}) {
    require_batch_that_fits(pixels);
  }
  if (taken > 0 && free_bytes <= small_gpu_bytes) require_brightened(n);
}
