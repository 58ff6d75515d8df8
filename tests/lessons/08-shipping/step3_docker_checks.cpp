// The Dockerfile. Its build is followed on a model of each stage's files, in docker/. Docker itself
// runs only if the learner asks for that.
#include "docker/builder.hpp"
#include "grading/grading.hpp"
#include "support/typed.hpp"

using namespace course;
using namespace course::grading;

namespace {

using FileKind = docker::File::Kind;

[[noreturn]] void reject_line(int line, std::string_view message) {
  const docker::Words lines = support::lines_of(answer_text("Dockerfile"));
  const std::string advice = line > 0 ? support::advice_on_non_ascii(lines.at(line - 1)) : "";
  fail(at_line("Dockerfile", line, std::string(message) + advice));
}

// The lesson's folder. It has no out/, which its .dockerignore leaves out.
docker::FileTree lesson_folder() {
  docker::FileTree context;
  for (const auto& entry : std::filesystem::directory_iterator(checks_folder() / "starter")) {
    const std::string name = entry.path().filename();
    context.put("/" + name, {.kind = FileKind::source, .text = answer_text(name)});
  }
  for (const char* text : {"/README.md", "/hints.md", "/errors.md"}) {
    context.put(text, {.kind = FileKind::source});
  }
  return context;
}

// The program that `make PROFILE=...` gives in a devel image that holds all of these files.
std::optional<docker::File> program_made_from(const docker::FileTree& context,
                                              const std::string& profile, docker::Gpu gpu) {
  docker::Image image = docker::base_image("nvidia/cuda:13.0.0-devel-ubuntu24.04", 0);
  image.files.copy(context, "/", "/src");
  docker::Container(image.files, image.cuda, gpu)
      .run({"make", "PROFILE=" + profile}, {"/src", image.environment});
  const docker::File* program = image.files.find("/src/out/" + profile + "/brighten");
  return program != nullptr ? std::optional(*program) : std::nullopt;
}

// A Makefile that builds no release even with a GPU fails step 1. So that it does not fail this
// step as well, the starter's then stands in for it, with flags for each profile.
docker::FileTree build_context() {
  docker::FileTree context = lesson_folder();
  if (program_made_from(context, "release", docker::Gpu::present)) return context;
  const std::string makefile = support::read_file(checks_folder() / "starter/Makefile") + R"(
FLAGS_dev = -G -arch=sm_$(shell nvidia-smi)
FLAGS_release = -O3 -arch=sm_120
FLAGS_ci = -O2 -arch=compute_75
)";
  context.put("/Makefile", {.kind = FileKind::source, .text = makefile});
  return context;
}

docker::Builder read_dockerfile(std::optional<docker::FileTree> context) {
  docker::Builder builder(answer_text("Dockerfile"), std::move(context));
  REQUIRE_OR_SAY(builder.stage_count() >= 2,
                 "The Dockerfile has {}, and needs two: one builds, and one is shipped.\n"
                 "Each starts with FROM.",
                 support::counted(builder.stage_count(), "stage"));
  return builder;
}

// Without its files, so that a mistake in a COPY or a RUN fails only one check.
docker::Image settings_of_last_stage() try {
  docker::Builder builder = read_dockerfile(std::nullopt);
  return builder.build(builder.stage_count() - 1);
} catch (const docker::BuildError& error) {
  reject_line(error.line, error.what());
}

docker::Words base_images() try {
  docker::Builder builder = read_dockerfile(std::nullopt);
  docker::Words names;
  while (names.size() < builder.stage_count()) names.push_back(builder.build(names.size()).base);
  return names;
} catch (const docker::BuildError& error) {
  reject_line(error.line, error.what());
}

bool names_any(const std::string& image, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return support::contains(image, part); });
}

void require_small_base(const docker::Image& shipped) {
  if (support::contains(shipped.base, "devel")) {
    reject_line(shipped.base_line,
                "this ships the compiler, which takes some gigabytes. Start the last stage from "
                "a runtime or base image.");
  }
  if (shipped.base == "scratch" ||
      names_any(shipped.base, {"alpine", "busybox", "distroless/static"})) {
    reject_line(shipped.base_line,
                "the program and the driver's library need glibc, which this lacks.");
  }
  if (!names_any(shipped.base, {"nvidia/cuda:", "ubuntu", "debian", "rockylinux", "almalinux",
                                "amazonlinux", "oraclelinux", "archlinux", "centos", "fedora",
                                "opensuse", "ubi", "distroless/", "chainguard/", "slim"})) {
    reject_line(shipped.base_line,
                "this is not known as a small image. Use runtime or base of nvidia/cuda, or a "
                "plain system such as ubuntu:24.04.");
  }
}

// A program that is linked with glibc 2.34 or newer asks for that version, to start its main.
void require_glibc_new_enough(const docker::Builder& builder, const docker::Image& shipped) {
  if (!shipped.has_old_glibc()) return;
  for (const auto& [number, stage] : builder.built()) {
    if (!support::contains(stage.base, "devel") || stage.has_old_glibc()) continue;
    reject_line(shipped.base_line, fmt::format("a program from {} needs a newer glibc than this "
                                               "has. Ship the system that you build on.",
                                               stage.base));
  }
}

// A Dockerfile that does not build fails the check of its stages, and not this one too.
bool users_may_write(const std::filesystem::path& folder) try {
  docker::Builder builder = read_dockerfile(build_context());
  return builder.build(builder.stage_count() - 1).files.users_may_write(folder);
} catch (const docker::BuildError&) {
  return true;
}

// Returns the path of the program.
std::filesystem::path require_just_the_program(const docker::Builder& builder,
                                               const docker::Image& shipped) {
  std::filesystem::path program;
  for (const auto& [path, file] : shipped.files.all()) {
    if (file.kind == FileKind::program) program = path;
    if (file.kind == FileKind::tool || file.kind == FileKind::source ||
        file.kind == FileKind::compiled) {
      reject_line(builder.line_that_added(path),
                  fmt::format("this also ships {}. Copy just the program.", path.string()));
    }
  }
  REQUIRE_OR_SAY(!program.empty(),
                 "The last stage does not hold the program. Take it from the stage that runs make, "
                 "with COPY --from=STAGE SOURCE TARGET.");
  return program;
}

// Follows `docker run --gpus all`, and returns the path of the program that it starts.
std::filesystem::path require_started(docker::Image shipped, const std::filesystem::path& program) {
  docker::Words argv = shipped.entrypoint;
  argv.insert(argv.end(), shipped.command.begin(), shipped.command.end());
  REQUIRE_OR_SAY(!argv.empty(), "The last stage has no ENTRYPOINT to start the program.");
  docker::Container container(shipped.files, shipped.cuda, docker::Gpu::present);
  std::string failure;
  try {
    failure = container.run(argv, {shipped.folder, shipped.environment}).failure;
  } catch (const docker::BuildError& error) {
    failure = error.what();
  }
  if (!container.started()) {
    reject_line(shipped.start_line,
                fmt::format("this does not start the program, which is {}{}{}", program.string(),
                            failure.empty() ? "." : ": ", failure));
  }
  return *container.started();
}

// Whether nvcc was given all that the answer's Makefile gives it for this profile.
bool is_built_as(const docker::File& program, const docker::FileTree& context,
                 const std::string& profile) {
  const auto wanted = program_made_from(context, profile, docker::Gpu::absent);
  return wanted && std::ranges::includes(program.built_with, wanted->built_with) &&
         program.built_with.contains("-G") == wanted->built_with.contains("-G");
}

std::string setting(const docker::Image& image, const std::string& name) {
  return image.environment.contains(name) ? image.environment.at(name) : "";
}

std::filesystem::path cache_folder(const docker::Image& image) {
  if (const std::string path = setting(image, "CUDA_CACHE_PATH"); !path.empty()) {
    return docker::resolve(image.folder, path);
  }
  std::string home = setting(image, "HOME");
  if (home.empty()) home = image.is_root() ? "/root" : "/home/" + image.user;
  return docker::resolve(home, ".nv/ComputeCache");
}

}  // namespace

TEST_CASE_METHOD(Check, "one stage builds, and a small one is shipped", "[stages][step:3]") {
  try {
    const docker::FileTree context = build_context();
    docker::Builder builder = read_dockerfile(context);
    const docker::Image& shipped = builder.build(builder.stage_count() - 1);
    require_small_base(shipped);
    require_glibc_new_enough(builder, shipped);
    const auto path = require_started(shipped, require_just_the_program(builder, shipped));
    const docker::File& program = *shipped.files.find(path);
    if (!is_built_as(program, context, "release") && !is_built_as(program, context, "ci")) {
      reject_line(builder.line_that_added(path),
                  "this program is not built with your Makefile's flags for release, or for ci. "
                  "An image must run on other people's GPUs: RUN make PROFILE=release.");
    }
    REQUIRE_OR_SAY(
        setting(shipped, "CUDA_FORCE_PTX_JIT") != "1" || is_built_as(program, context, "ci"),
        "CUDA_FORCE_PTX_JIT=1 makes the driver ignore the release's cubins, and its PTX is too new "
        "for most GPUs.");
  } catch (const docker::BuildError& error) {
    reject_line(error.line, error.what());
  }
  note("The Dockerfile was followed step by step. This check does not build the image.");
}

TEST_CASE_METHOD(Check, "the JIT cache outlives the container", "[cache][step:3]") {
  const docker::Image shipped = settings_of_last_stage();
  REQUIRE_OR_SAY(setting(shipped, "CUDA_CACHE_DISABLE") != "1",
                 "CUDA_CACHE_DISABLE=1 turns the cache off.");
  REQUIRE_OR_SAY(
      setting(shipped, "CUDA_DISABLE_PTX_JIT") != "1",
      "CUDA_DISABLE_PTX_JIT=1 turns the JIT off, so a GPU with no cubin cannot run the program.");
  REQUIRE_OR_SAY(setting(shipped, "CUDA_CACHE_MAXSIZE") != "0",
                 "CUDA_CACHE_MAXSIZE=0 leaves the cache no room.");
  const std::filesystem::path cache = cache_folder(shipped);
  const bool kept = std::ranges::any_of(
      shipped.volumes, [&](const auto& volume) { return docker::within(cache, volume); });
  REQUIRE_OR_SAY(kept || !setting(shipped, "CUDA_CACHE_PATH").empty(),
                 "The last stage does not set CUDA_CACHE_PATH, and its default, {}, is not on a "
                 "VOLUME.\nAn ENV or ARG lasts only for its own stage, and containers get no ARG.",
                 cache.string());
  REQUIRE_OR_SAY(kept,
                 "{} is not on a VOLUME, so the cache goes when the container does, and each new "
                 "container compiles again.",
                 cache.string());
  REQUIRE_OR_SAY(
      shipped.is_root() || users_may_write(cache),
      "The program runs as {}, but only root may write {}. Make that folder, and chown it.",
      shipped.user, cache.string());
}

TEST_CASE_METHOD(Check, "Docker builds the image", "[image][step:3]") {
  if (support::environment_variable("COURSE_DOCKER") != "1") {
    SKIP("the image was not built. With a Docker engine, set COURSE_DOCKER=1 to build it");
  }
  if (!support::find_program("docker") || !run_tool({"docker", "info"}).ok()) {
    SKIP("the image was not built: there is no Docker engine");
  }
  for (const std::string& image : base_images()) {
    if (!run_tool({"docker", "image", "inspect", image}).ok()) {
      SKIP("the image was not built: first run `docker pull " + image + "`");
    }
  }
  const auto outcome = run_tool({"docker", "build", "--tag", "kernel-to-cubin-brighten", "."});
  REQUIRE_OR_SAY(outcome.ok(), "`docker build` failed.\n{}", last_lines(outcome.out, 12));
  note("Run it with: docker run --rm --gpus all kernel-to-cubin-brighten");
}
