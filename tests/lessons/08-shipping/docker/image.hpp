/// @file
/// An image as a stage leaves it, and what is known of the images that stages start from.
#pragma once

#include "build_tools.hpp"

#include <array>
#include <cstdio>

namespace docker {

struct Image {
  std::string base;   ///< The image from a registry that it goes back to
  int base_line = 0;  ///< Of the FROM that names that
  Release cuda;       ///< {0, 0} unless the base is one of nvidia/cuda
  FileTree files;

  Variables environment;  ///< From ENV, which containers get too
  Variables arguments;    ///< From ARG, which last only while the image is built
  fs::path folder = "/";
  std::string user = "root";
  Words shell{"/bin/sh", "-c"};
  std::vector<fs::path> volumes;
  Words entrypoint;
  Words command;       ///< From CMD
  int start_line = 0;  ///< Of the ENTRYPOINT, or else of the CMD

  [[nodiscard]] bool is_root() const { return is_one_of(user, {"root", "0"}); }

  /// Whether its system is known to have a glibc older than 2.34.
  [[nodiscard]] bool has_old_glibc() const {
    const std::string name = support::replace_all(base.substr(0, base.find('@')), ":", "");
    const auto names = [&](const char* system) { return support::contains(name, system); };
    return name.ends_with("amazonlinux2") ||
           std::ranges::any_of(
               std::array{"ubuntu1", "ubuntu20", "ubuntu21.04", "xenial", "bionic", "focal",
                          "debian9", "debian10", "debian11", "stretch", "buster", "bullseye",
                          "centos7", "centos8", "linux7", "linux8", "ubi7", "ubi8"},
               names);
  }

  /// What an instruction sees. ENV overrides an ARG of the same name.
  [[nodiscard]] Variables variables() const {
    Variables all = environment;
    all.insert(arguments.begin(), arguments.end());
    return all;
  }
};

// Reads a tag such as 13.0.0-devel-ubuntu24.04, or 13.0.0-cudnn-devel-ubuntu24.04.
inline void add_cuda(const std::string& tag, Image& image) {
  const Words parts = support::split(tag.substr(0, tag.find('@')), '-');
  int patch = 0;
  const bool is_valid =
      parts.size() >= 3 &&
      std::sscanf(parts[0].c_str(), ":%3d.%2d.%2d", &image.cuda.first, &image.cuda.second,
                  &patch) == 3 &&
      is_one_of(parts[parts.size() - 2], {"base", "runtime", "devel"}) &&
      fnmatch(parts.back().starts_with("ubuntu") ? "ubuntu[12][0-9].04" : "[a-z]*[0-9]",
              parts.back().c_str(), 0) == 0;
  if (!is_valid) {
    throw BuildError(fmt::format(
        "there is no image {}. A tag has a three-part version, then base, runtime or devel, then "
        "a system: 13.0.0-devel-ubuntu24.04.",
        image.base));
  }
  image.environment["CUDA_VERSION"] = parts[0].substr(1);
  image.environment["PATH"].insert(0, "/usr/local/cuda/bin:");
  if (parts[parts.size() - 2] != "devel") return;
  for (const char* tool : {"/usr/local/cuda/bin/nvcc", "/usr/local/cuda/bin/cuobjdump"}) {
    image.files.put(tool, {.kind = File::Kind::tool, .executable = true});
  }
}

inline Image base_image(const std::string& name, int line) {
  if (name.empty() || name.ends_with(':')) {
    throw BuildError(fmt::format(
        "`{}` names no image. FROM sees only an ARG that comes before the first FROM.", name));
  }
  Image image{.base = name, .base_line = line};
  image.environment["PATH"] = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
  if (name == "scratch") return image;
  for (const char* folder :
       {"/bin", "/etc", "/home", "/mnt", "/opt", "/root", "/sbin", "/srv", "/tmp", "/usr/bin",
        "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/usr/src", "/var/cache"}) {
    image.files.put(folder, {});
  }
  const std::string_view repository = "nvidia/cuda";
  if (const std::size_t place = name.find(repository); place != std::string::npos) {
    add_cuda(name.substr(place + repository.size()), image);
  }
  return image;
}

}  // namespace docker
