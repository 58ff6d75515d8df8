#include "device/code/link_job.hpp"

#include "binary/archive.hpp"
#include "binary/embedded_ptx.hpp"
#include "binary/executable_ptx.hpp"
#include "device/base/failure.hpp"
#include "device/code/images.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/locate.hpp"
#include "toolchain/tools.hpp"

#include <fmt/format.h>

namespace course::device {
namespace {

binary::FileKind file_kind_of(LinkInput kind) {
  using enum binary::FileKind;
  constexpr binary::FileKind kinds[] = {cubin, ptx, fatbin, object, static_library};
  return kinds[int(kind)];
}

bool keeps_its_ptx(const binary::Image& image) {
  if (image.kind != binary::ImageKind::cubin) return false;
  const std::string cubin = image.contents();
  return !binary::embedded_ptx_target(binary::Elf(cubin)).empty();
}

/// Runs a program of the toolkit on these inputs, and gives the cubin that it writes.
std::string cubin_from(const std::string& program, std::vector<std::string> options,
                       const std::vector<std::string>& inputs, Error if_refused) {
  const support::ScratchFolder folder;
  options.insert(options.begin(), {toolchain::toolkit_program(program), "-o", "out.cubin"});
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    options.push_back(fmt::format("input{}.{}", i + 1,
                                  program == "ptxas"              ? "ptx"
                                  : binary::is_archive(inputs[i]) ? "a"
                                                                  : "cubin"));
    support::write_file(folder.path() / options.back(), inputs[i], false);
  }
  const support::Outcome outcome = support::run(toolchain::tool(options, folder.path()));
  if (outcome.ok()) return support::read_file(folder.path() / "out.cubin");
  if (support::contains(outcome.out, "is not defined for option"))
    unsupported("linking at run time for a GPU that the toolkit does not know");
  fail(support::contains(outcome.out, "Multiple definition") ? Error::unknown : if_refused,
       fmt::format("{} says:\n{}", program, support::first_lines(outcome.out)));
}

}  // namespace

void LinkJob::compile(const std::string& ptx, const std::string& target, bool fuses_multiply_add) {
  objects_.push_back(cubin_from("ptxas",
                                {"--compile-only", "-lineinfo", "-arch=" + target,
                                 fuses_multiply_add ? "--fmad=true" : "--fmad=false"},
                                {ptx}, Error::invalid_ptx));
}

void LinkJob::add(LinkInput kind, std::string bytes) {
  const binary::Binary input = parse_image(bytes);
  // A fatbin may be given as a cubin or as PTX, and the driver looks inside.
  if (input.kind != file_kind_of(kind) && input.kind != binary::FileKind::fatbin) {
    fail(Error::invalid_kernel_image,
         fmt::format("The input's type says \"{}\", and its contents say \"{}\".",
                     to_string(file_kind_of(kind)), to_string(input.kind)));
  }
  // nvlink must see the device runtime, though the simulator does its work itself.
  if (input.kind == binary::FileKind::static_library &&
      support::contains(bytes, "cuda_device_runtime")) {
    objects_.push_back(std::move(bytes));
    return;
  }
  const binary::Architecture& gpu = settings_.gpu->architecture;
  for (const binary::Fatbin& fatbin : input.fatbins) {
    const auto [image, error, reason] = binary::select_image(fatbin, gpu, settings_.driver);
    if (!image)
      fail(Error(error), fmt::format("It has no code for {}: {}.", gpu.sm_name(), reason));
    if (keeps_its_ptx(*image)) {
      objects_.push_back(image->contents());
      continue;
    }
    const auto texts = binary::executable_ptx({fatbin}, *image);
    if (texts.empty()) {
      unsupported(fmt::format("SASS, and the {} cubin has no PTX with it (-lineinfo keeps the PTX)",
                              image->name()));
    }
    const bool is_for_this_gpu = image->architecture.number == gpu.number;
    for (const auto& [text, options] : texts) {
      compile(text, (is_for_this_gpu ? image->architecture : gpu).sm_name(),
              !image->debug && allows_fusing(options));
    }
  }
}

std::string& LinkJob::complete() {
  const std::string target = settings_.gpu->architecture.sm_name();
  // nvlink needs an input, and the driver does not.
  if (objects_.empty()) compile(".version 6.3\n.target sm_75\n.address_size 64\n", target, true);
  return cubin_ = cubin_from("nvlink", {"-arch=" + target}, objects_, Error::invalid_source);
}

}  // namespace course::device
