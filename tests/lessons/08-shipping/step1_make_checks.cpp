// The Makefile. It is really run, and what it builds is inspected and run.
#include "built_program.hpp"

using namespace shipping;

namespace {

// Answers --query-gpu as the real one does, in a line with one value for each field.
std::string nvidia_smi(std::string_view capability) {
  return fmt::format(R"sh(#!/bin/sh
for word; do
  case "$before $word" in
    *\ -* | -i\ * | --id\ * | --query-gpu\ * | --format\ *) before=$word ;;
    *) echo "ERROR: Option $word is not recognized." && exit 2 ;;
  esac
done
case "$*" in *--format?csv*) ;; *) echo "GPU 0: NVIDIA GPU" && exit ;; esac
fields=$(echo "$*" | sed -n 's/.*--query-gpu[= ]\([^ ]*\).*/\1/p' | sed 's/,/, /g')
case "$*" in *noheader*) ;; *) echo "$fields" ;; esac
echo "$fields" | sed 's/compute_cap\b/{}/g; s/[a-z][a-z_.]*/N\/A/g'
)sh",
                     capability);
}

// What NVCC_APPEND_FLAGS adds to each nvcc that make runs.
constexpr std::string_view for_simulator = "-lineinfo -cudart shared";
constexpr std::string_view only_list_steps = "--dryrun";

// Runs make on a machine whose nvidia-smi reports this compute capability.
Built make(const Words& arguments, std::string_view nvcc_flags = "",
           std::string_view capability = "8.9") {
  Files files = project("Makefile");
  files["bin/nvidia-smi"] = nvidia_smi(capability);
  Words argv{"env",
             "MAKEFLAGS=",  // Those of `make lesson-08` itself
             "MAKELEVEL=",
             fmt::format("NVCC_APPEND_FLAGS={}", nvcc_flags),
             "sh",
             "-c",
             "chmod +x bin/nvidia-smi && PATH=$PWD/bin:$PATH exec make \"$@\"",
             "make"};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  Built built = build_cached(argv, files);
  REQUIRE_OR_SAY(built.outcome.ok(), "`make {}` failed.\n{}", support::join(arguments, " "),
                 last_lines(built.outcome.out));
  return built;
}

fs::path build_profile(const std::string& profile) {
  return made(make({"PROFILE=" + profile}, for_simulator), "out/" + profile + "/brighten",
              "make PROFILE=" + profile);
}

// Host flags leave no certain trace in a program, so nvcc is asked how it calls the host's
// compiler. Returns the last flag that starts with `prefix`, since that one counts, for each
// source.
Words host_flags(const std::string& profile, std::string_view prefix) {
  Words flags;
  const Built steps = make({"-s", "-i", "PROFILE=" + profile}, only_list_steps);
  for (const std::string& step : support::lines_of(steps.outcome.out)) {
    if (!support::contains(step, " -c -x c++ ") || !support::contains(step, ".cpp\"")) continue;
    flags.emplace_back();
    for (const std::string& word : support::fields_of(step, " \"")) {
      if (word.starts_with(prefix)) flags.back() = word;
    }
  }
  REQUIRE_OR_SAY(!flags.empty(), "`make PROFILE={}` does not compile brighten.cu with nvcc.",
                 profile);
  return flags;
}

void require_optimized_host(const std::string& profile, const std::string& level) {
  for (const std::string& given : host_flags(profile, "-O")) {
    REQUIRE_OR_SAY(given == level, "The {} profile lacks {}: the host's compiler gets {}.", profile,
                   level, given.empty() ? "no -O, and so does not optimize" : given);
  }
}

void require_fast_and_exact(const std::vector<binary::Image>& images) {
  for (const binary::Image& image : images) {
    REQUIRE_OR_SAY(!image.debug, "The kernel is built with -G, which turns its optimization off.");
    REQUIRE_OR_SAY(
        image.kind != binary::ImageKind::ptx || !support::contains(image.contents(), ".ftz"),
        "The kernel flushes tiny numbers to zero (.ftz in its PTX).\n"
        "-use_fast_math changes results, so leave it out of the release and ci profiles.");
  }
}

fs::path program_of(const std::string& profile) { return fs::path("out") / profile / "brighten"; }

// Runs a target on a program that is already there, which make is told not to rebuild.
support::Outcome run_target(const std::string& target, const std::string& profile) {
  // `course inspect` is one way to list a program's images.
  const std::string path =
      fmt::format("{}:{}/bin", support::environment_variable("PATH").value_or(""),
                  support::environment_variable("COURSE_BUILD").value_or(""));
  return run_tool(
      {"make", "-s", "-o", program_of(profile), "PROFILE=" + profile, target},
      {{"CUDA_FORCE_PTX_JIT", std::nullopt}, {"MAKEFLAGS", std::nullopt}, {"PATH", path}});
}

std::string printed_by(const std::string& target, const std::string& profile) {
  const auto outcome = run_target(target, profile);
  REQUIRE_OR_SAY(outcome.ok(), "`make PROFILE={} {}` failed.\n{}", profile, target,
                 last_lines(outcome.out));
  return outcome.out;
}

void require_inspect_and_size(const std::string& profile) {
  // This object has an sm_75 cubin and PTX. The padding gives each profile a size of its own.
  const std::string bytes = support::read_file(answer_folder() / "brighten.cu.o") + profile;
  support::write_file(scratch_folder() / program_of(profile), bytes, false);
  const std::string listing = printed_by("inspect", profile);
  const auto lists = [&](std::string_view text) { return support::contains(listing, text); };
  REQUIRE_OR_SAY(lists("sm_75") && (lists("cubin") || lists("elf code")),
                 "`make inspect` does not list the cubins of {}.", program_of(profile).string());
  REQUIRE_OR_SAY(lists(".ptx") || lists("ptx code") || lists("compute_75"),
                 "`make inspect` does not list the program's PTX: -lelf leaves that out.");
  REQUIRE_OR_SAY(support::contains(printed_by("size", profile), std::to_string(bytes.size())),
                 "`make size` does not print the size of {} in bytes.",
                 program_of(profile).string());
}

void require_test_jit(const std::string& profile) {
  const fs::path program = scratch_folder() / program_of(profile);
  const auto test_program_that_exits_with = [&](int status) {
    support::write_file(
        program,
        fmt::format("#!/bin/sh\necho \"{} ran with <$CUDA_FORCE_PTX_JIT>\"\nexit {}\n", profile,
                    status),
        false);
    fs::permissions(program, fs::perms::owner_all);
    return run_target("test-jit", profile);
  };
  const auto test = test_program_that_exits_with(0);
  REQUIRE_OR_SAY(support::contains(test.out, profile + " ran with <"),
                 "`make PROFILE={} test-jit` does not run {}.", profile,
                 program_of(profile).string());
  REQUIRE_OR_SAY(support::contains(test.out, "ran with <1>"),
                 "`make test-jit` runs the program without CUDA_FORCE_PTX_JIT=1.\n"
                 "Each line of a recipe has its own shell, so set it on the same line.");
  REQUIRE_OR_SAY(test.ok(), "`make test-jit` fails even when the program succeeds.\n{}",
                 last_lines(test.out));
  REQUIRE_OR_SAY(!test_program_that_exits_with(1).ok(),
                 "`make test-jit` succeeds even when the program fails.");
}

void require_clean() {
  printed_by("clean", "release");
  REQUIRE_OR_SAY(
      !fs::exists(scratch_folder() / "out"),
      "`make clean` leaves the folder out behind. It holds the builds of every profile.");
  for (const auto& entry : fs::directory_iterator(checks_folder() / "starter")) {
    const fs::path name = entry.path().filename();
    REQUIRE_OR_SAY(fs::exists(scratch_folder() / name),
                   "`make clean` removes {}, which is a source.", name.string());
  }
}

}  // namespace

TEST_CASE_METHOD(Check, "dev: debuggable, for the GPU that nvidia-smi reports", "[dev][step:1]") {
  const std::string on_blackwell = make({"-n", "PROFILE=dev"}, "", "12.0").outcome.out;
  REQUIRE_OR_SAY(make({"-n", "PROFILE=dev"}).outcome.out != on_blackwell,
                 "The commands stay the same when nvidia-smi reports another GPU.\n"
                 "Ask it with $(shell ...), so that any machine gets its own architecture.");
  const fs::path program = build_profile("dev");
  const auto images = binary::read_binary(program).images_with("brighten_kernel");
  const bool with_ptx = std::ranges::count(images, "compute_89", &binary::Image::name) > 0;
  require_images(program, with_ptx ? Words{"sm_89", "compute_89"} : Words{"sm_89"},
                 "Here nvidia-smi reported 8.9.");
  REQUIRE_OR_SAY(std::ranges::all_of(images, &binary::Image::debug),
                 "The kernel has no debug information. -g adds it to host code only. Add -G for "
                 "device code.");
  for (const std::string& given : host_flags("dev", "-g")) {
    REQUIRE_OR_SAY(!given.empty() && given != "-g0",
                   "The dev profile lacks -g, the host's debug information.");
  }
  REQUIRE_OR_SAY(support::contains(on_blackwell, "sm_120"),
                 "When nvidia-smi reports 12.0, the dev profile does not build for sm_120.\n{}",
                 last_lines(on_blackwell, 2));
  require_runs(program, "sm_89");
}

TEST_CASE_METHOD(Check, "release: seven cubins, and PTX for the future",
                 "[release][step:1][slow]") {
  const fs::path program = build_profile("release");
  require_fast_and_exact(require_images(
      program, {"sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120", "compute_120"},
      "Each image takes a -gencode, as in lesson 06. Only the newest is needed as PTX."));
  require_optimized_host("release", "-O3");
  for (const char* gpu : {"sm_75", "sm_90", "sm_120"}) {
    require_runs(program, gpu, {{"CUDA_DISABLE_PTX_JIT", "1"}});
  }
  require_runs(program, "future");
}

TEST_CASE_METHOD(Check, "ci: the oldest PTX alone", "[ci][step:1]") {
  const fs::path program = build_profile("ci");
  require_fast_and_exact(
      require_images(program, {"compute_75"},
                     "-arch=sm_NN makes a cubin and PTX. -arch=compute_NN makes only PTX."));
  require_optimized_host("ci", "-O2");
  for (const char* gpu : {"sm_75", "sm_120"}) {
    require_runs(program, gpu, {{"CUDA_FORCE_PTX_JIT", "1"}});
  }
}

TEST_CASE_METHOD(Check, "the make rules cubin, inspect, size, test-jit and clean",
                 "[targets][step:1]") {
  const auto cubin = binary::read_binary(made(make({"cubin"}), "out/brighten.cubin", "make cubin"));
  REQUIRE_OR_SAY(cubin.kind == binary::FileKind::cubin &&
                     cubin.names(binary::ImageKind::cubin) == Words{"sm_86"},
                 "out/brighten.cubin is not a cubin for sm_86. Use -cubin and -arch.");
  REQUIRE_OR_SAY(!cubin.images_with("brighten_kernel").empty(),
                 "out/brighten.cubin does not hold the kernel of brighten.cu.");
  make({"ptx", "cubin"});  // This time the folder out is there already.

  for (const char* profile : {"release", "ci"}) {
    require_inspect_and_size(profile);
    require_test_jit(profile);
  }
  require_clean();
}
