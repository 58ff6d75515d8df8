/// \file
/// Reads the device code that nvcc embeds: from a file, or from a running program's memory.
/// Everything here throws binary::Error on damaged input.
#pragma once

#include "binary/architecture.hpp"
#include "binary/error.hpp"

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace course::binary {

enum class ImageKind { cubin, ptx, lto_ir };
enum class Compression { none, lz4, zstd };

std::string_view to_string(ImageKind kind);           ///< "cubin", "PTX" or "LTO IR"
std::string_view to_string(Compression compression);  ///< "none", "lz4" or "zstd"

/// One cubin, PTX text or piece of link-time IR. Cheap to copy: it is unpacked on demand.
struct Image {
  ImageKind kind = ImageKind::cubin;
  Architecture architecture;
  PtxVersion ptx_version;     ///< PTX only
  std::string ptxas_options;  ///< PTX only, such as "--fmad false"
  std::string source_name;    ///< Known with -lineinfo or -G
  bool debug = false;         ///< Built with -G
  Compression compression = Compression::none;
  std::size_t size = 0;               ///< Bytes once unpacked
  std::string_view stored;            ///< The bytes as they lie in the binary
  std::shared_ptr<const void> owner;  ///< Keeps `stored` alive; empty for a program's own memory

  /// "sm_80" for a cubin, "compute_80" for PTX, "lto_80" for IR.
  [[nodiscard]] std::string name() const;
  /// The unpacked ELF file or PTX text.
  [[nodiscard]] std::string contents() const;
  /// The mangled names of the kernels defined here, sorted. Unpacks the image.
  [[nodiscard]] std::vector<std::string> kernels() const;
};

/// The images of one translation unit or one device link. The driver picks one of them.
struct Fatbin {
  std::vector<Image> images;
  std::string member;          ///< The object it came from, in a static library
  bool link_input = false;     ///< Left in a linked file by -rdc; only `cuobjdump -all` lists it
  bool device_linked = false;  ///< The result of a device link, in a linked file
};

enum class FileKind { executable, shared_library, object, static_library, fatbin, cubin, ptx };

/// "executable", "static library" and so on.
std::string_view to_string(FileKind kind);

/// All the device code in one file.
struct Binary {
  FileKind kind = FileKind::object;
  std::vector<Fatbin> fatbins;

  /// The names of its images of one kind, -rdc inputs included: each once, oldest first.
  [[nodiscard]] std::vector<std::string> names(ImageKind wanted) const;
  /// The images that define a kernel. See kernel_matches() for what `kernel` may be.
  [[nodiscard]] std::vector<Image> images_with(std::string_view kernel) const;
};

/// Reads an executable, object, static or shared library, .fatbin, .cubin or .ptx file.
Binary read_binary(const std::filesystem::path& file);
/// The same, from the bytes of such a file.
Binary parse_binary(std::string bytes);

/// What one call of `__cudaRegisterFatBinary` hands to the runtime.
struct RegisteredFatbin {
  Fatbin fatbin;                ///< With -rdc: the linked cubins, and no PTX
  std::vector<Fatbin> objects;  ///< With -rdc: the relocatable cubins and PTX of each object
};

/// Reads the argument of `__cudaRegisterFatBinary`. The images point into the program's memory.
RegisteredFatbin read_module(const void* wrapper);

/// The bytes of a fatbin, cubin or PTX text in the program's memory, given only where they start.
std::string_view image_at(const char* start);

/// A file's modules as the runtime would see them. Those without a kernel are kept too.
std::vector<RegisteredFatbin> modules_of(const Binary& binary);

}  // namespace course::binary
