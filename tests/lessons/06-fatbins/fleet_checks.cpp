// Builds with the learner's flags, reads the result, and runs it on each GPU of the fleet.
#include <algorithm>

#include "binary/compatibility.hpp"
#include "binary/gpus.hpp"
#include "grading/grading.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

using namespace course::grading;
namespace binary = course::binary;
namespace support = course::support;

namespace {

enum class Jit { forbidden, allowed };

struct Need {
  std::string gpu;
  Jit jit;

  [[nodiscard]] const binary::Gpu& model() const { return *binary::find_gpu(gpu); }

  [[nodiscard]] binary::Selection choice(const binary::Fatbin& fatbin) const {
    return binary::select_image(fatbin, model().architecture,
                                {.disable_jit = jit == Jit::forbidden});
  }

  [[nodiscard]] bool is_met_by(const binary::Fatbin& fatbin) const {
    return choice(fatbin).image.has_value();
  }
};

/// What one simulated GPU did with a build.
struct Ran {
  std::string image;  ///< As the loader named it
  int architecture;   ///< As the kernel reported it
};

std::string title_of(const binary::Image& image) {
  return fmt::format("the {} {}", image.name(), to_string(image.kind));
}

/// The device code of a file, cubins first. Empty if nvcc made another kind of file, or none.
binary::Fatbin fatbin_in(const std::filesystem::path& file, binary::FileKind kind) {
  try {
    auto made = binary::read_binary(file);
    if (made.kind != kind || made.fatbins.size() != 1) return {};
    std::ranges::sort(made.fatbins[0].images, {}, [](const binary::Image& image) {
      return std::pair{image.kind, image.architecture};
    });
    return made.fatbins[0];
  } catch (const binary::Error&) {
    return {};
  }
}

/// One line of fleets.txt, and what nvcc made of it.
class FleetBuild {
 public:
  FleetBuild(std::string_view key, const std::string& source, binary::FileKind kind,
             const std::vector<std::string>& mode)
      : entry_(sheet_entry("fleets.txt", key)) {
    std::vector<std::string> argv{"nvcc", source, "-o", "built"};
    for (const auto& word : entry_.words()) {
      require_plain_flag(word);
      argv.push_back(word);
    }
    argv.insert(argv.end(), mode.begin(), mode.end());
    const Built built = build_cached(argv, {{source, answer_text(source)}});
    if (!built.outcome.ok()) {
      entry_.reject("nvcc cannot build " + source + " with these flags.\n" +
                    first_lines(built.outcome.out, 4));
    }
    program_ = built.folder / "built";
    fatbin_ = fatbin_in(program_, kind);
    if (fatbin_.images.empty()) {
      entry_.reject(
          fmt::format("With these flags nvcc makes no {}. Give only those that choose "
                      "architectures.",
                      to_string(kind)));
    }
  }

  /// Launches the kernel on one GPU.
  [[nodiscard]] Ran run(const Need& need) const {
    const auto chosen = need.choice(fatbin_);
    Machine machine{.gpu = need.gpu};
    machine.environment["COURSE_SIM_SHOW_IMAGES"] = "1";
    machine.environment["CUDA_DISABLE_PTX_JIT"] = need.jit == Jit::forbidden ? "1" : "0";
    const auto outcome = run_on(machine, {program_});
    const std::string said = support::trim(outcome.out);
    if (!outcome.ok() || !chosen.image) {
      entry_.reject(fmt::format("On the {} it says \"{}\": {}.\n{}", need.model().name, said,
                                chosen.reason, contents()));
    }
    const int made_from = chosen.needs_jit()
                              ? chosen.image->architecture.number
                              : binary::parse_cubin(chosen.image->contents()).virtual_architecture;
    if (said != fmt::format("__CUDA_ARCH__ is {}0", made_from)) {
      entry_.reject(fmt::format("On the {} it should print \"__CUDA_ARCH__ is {}0\", not \"{}\".",
                                need.model().name, made_from, said));
    }
    const auto loaded = support::before_any(support::after(outcome.err, ") loads "), ":");
    REQUIRE(loaded == chosen.image->name());
    return {std::string(loaded), made_from * 10};
  }

  void require_met(const Need& need) const {
    if (need.is_met_by(fatbin_)) return;
    entry_.reject(fmt::format("The {} has no cubin to run: {}.\n{}", need.model().name,
                              need.choice(fatbin_).reason, contents()));
  }

  void require_no_needless_image(const std::vector<Need>& needs) const {
    for (const std::size_t index : likeliest_needless_first()) {
      binary::Fatbin smaller = fatbin_;
      smaller.images.erase(smaller.images.begin() + static_cast<std::ptrdiff_t>(index));
      const auto is_met = [&](const Need& need) { return need.is_met_by(smaller); };
      if (!std::ranges::all_of(needs, is_met)) continue;
      const binary::Image& image = fatbin_.images[index];
      std::string why = "no GPU of this fleet runs it";
      for (const Need& need : needs) {
        if (need.choice(fatbin_).image->name() != image.name()) continue;
        const auto next_best = need.choice(smaller);
        why = fmt::format("without it the {} would run {}, {}", need.model().name,
                          title_of(*next_best.image),
                          next_best.needs_jit() ? "and JIT is allowed there" : "which fits it too");
      }
      entry_.reject(fmt::format("The {} {} is needless: {}.\n{}", image.name(),
                                to_string(image.kind), why, contents()));
    }
    SUCCEED();
  }

  /// Runs on every GPU, and notes the image that each one loaded.
  void require_serves(const std::vector<Need>& needs) const {
    std::vector<std::string> rows;
    for (const Need& need : needs) {
      const auto [image, architecture] = run(need);
      rows.push_back(fmt::format(" {:11} loads {:15} __CUDA_ARCH__ is {}", need.model().name,
                                 image + (image.starts_with("sm_") ? "" : " JIT"), architecture));
    }
    require_no_needless_image(needs);
    note(support::join(rows, "\n"));
  }

  [[nodiscard]] const Entry& entry() const { return entry_; }

 private:
  void require_plain_flag(const std::string& word) const {
    if (word == "nvcc" || word == "-o" || word.ends_with(".cu")) {
      entry_.reject("Give only the flags. The check adds nvcc and the names of the files.");
    }
    if (word.starts_with("-D") || word.starts_with("--define-macro") ||
        word.starts_with("-include") || word.starts_with("--pre-include")) {
      entry_.reject(word + " changes the source. Give only the flags that choose architectures.");
    }
    if (word.ends_with("native")) {
      entry_.reject(
          "`native` means the GPU of the machine that builds. Name the architectures of "
          "the fleet's GPUs.");
    }
  }

  [[nodiscard]] std::string contents() const {
    std::vector<std::string> names;
    for (const auto& image : fatbin_.images) names.push_back(title_of(image));
    return "These flags embed " + support::listed(names) + '.';
  }

  /// Of two images that can stand in for each other, keep the older cubin or the newer PTX.
  [[nodiscard]] std::vector<std::size_t> likeliest_needless_first() const {
    std::vector<std::size_t> order(fatbin_.images.size());
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
    std::ranges::stable_sort(order, {}, [&](std::size_t i) {
      const binary::Image& image = fatbin_.images[i];
      return image.architecture.number * (image.kind == binary::ImageKind::cubin ? -1 : 1);
    });
    return order;
  }

  Entry entry_;
  std::filesystem::path program_;
  binary::Fatbin fatbin_;
};

FleetBuild which_for(std::string_view fleet) {
  return {fleet,
          "which.cu",
          binary::FileKind::executable,
          {"-lineinfo", "-cudart=shared", "--no-device-link"}};
}

}  // namespace

TEST_CASE_METHOD(Check, "lab: a T4 and an H100, without JIT", "[lab]") {
  which_for("lab").require_serves({{"T4", Jit::forbidden}, {"H100", Jit::forbidden}});
}

TEST_CASE_METHOD(Check, "product: four GPUs without JIT, and later ones with it", "[product]") {
  which_for("product").require_serves({{"A100", Jit::forbidden},
                                       {"RTX 3090", Jit::forbidden},
                                       {"RTX 4090", Jit::forbidden},
                                       {"H100", Jit::forbidden},
                                       {"B200", Jit::allowed},
                                       {"future", Jit::allowed}});
}

TEST_CASE_METHOD(Check, "anywhere: one image for every GPU", "[anywhere]") {
  std::vector<Need> needs;
  for (const auto& gpu : binary::gpus()) {
    if (!gpu.needs_cuda_12()) needs.push_back({gpu.architecture.sm_name(), Jit::allowed});
  }
  which_for("anywhere").require_serves(needs);
}

TEST_CASE_METHOD(Check, "old_code: __CUDA_ARCH__ is 750 on an H100, without JIT", "[old-code]") {
  const Need h100{"H100", Jit::forbidden};
  const FleetBuild build = which_for("old_code");
  if (const int architecture = build.run(h100).architecture; architecture != 750) {
    build.entry().reject(fmt::format(
        "On the H100 __CUDA_ARCH__ is {}, and should be 750. It names the virtual architecture, "
        "which is the arch= half of -gencode, and not the GPU.",
        architecture));
  }
  build.require_serves({h100});
}

TEST_CASE_METHOD(Check, "hopper: a cubin with wgmma for the H100", "[hopper]") {
  const Need h100{"H100", Jit::forbidden};
  const FleetBuild build("hopper", "hopper.cu", binary::FileKind::fatbin, {"-fatbin"});
  build.require_met(h100);
  build.require_no_needless_image({h100});
}
