// Linking device code at run time.
#include "device/code/images.hpp"
#include "device/code/link_job.hpp"
#include "driver/api/call.hpp"
#include "driver/api/jit_options.hpp"

using namespace course::device;
using namespace course::driver;

namespace {

struct Link {
  JitOptions options;
  LinkJob job;
};

Handles<CUlinkState, Link>& links() {
  static Handles<CUlinkState, Link> table{"link state", Error::invalid_resource_handle};
  return table;
}

LinkInput input_of(CUjitInputType type) {
  require(unsigned(type) < CU_JIT_NUM_INPUT_TYPES, "That is not a CUjitInputType.");
  if (type == CU_JIT_INPUT_NVVM) unsupported("link-time optimization by the driver");
  return LinkInput(type);
}

/// An input's mistakes go into its own logs and into those of the link.
void add_input(CUlinkState state, CUjitInputType type, const JitOptions& options, auto read) {
  Link& link = links()[state];
  const LinkInput kind = input_of(type);
  link.options.with_logs([&] {
    options.with_logs([&] {
      std::string bytes = read();
      // The size of PTX may count the zero at its end.
      if (kind == LinkInput::ptx) bytes.erase(bytes.find_last_not_of('\0') + 1);
      link.job.add(kind, std::move(bytes));
    });
  });
}

}  // namespace

CUresult cuLinkCreate(unsigned count, CUjit_option* options, void** values, CUlinkState* state) {
  return api(__func__, [&] {
    CUlinkState& result = pointee(state);
    result = links().add(
        std::make_shared<Link>(JitOptions(count, options, values), LinkJob(the_device().settings)));
  });
}
ALSO_FIRST_FORM(cuLinkCreate)

CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void* data, size_t bytes,
                       const char*, unsigned count, CUjit_option* options, void** values) {
  return handle_api(__func__, [&] {
    require(data != nullptr && bytes != 0, "The input is empty.");
    add_input(state, type, {count, options, values}, [&] { return image_in_memory(data, bytes); });
  });
}
ALSO_FIRST_FORM(cuLinkAddData)

CUresult cuLinkAddFile(CUlinkState state, CUjitInputType type, const char* path, unsigned count,
                       CUjit_option* options, void** values) {
  return handle_api(__func__, [&] {
    add_input(state, type, {count, options, values}, [&] { return image_in_file(path); });
  });
}
ALSO_FIRST_FORM(cuLinkAddFile)

CUresult cuLinkComplete(CUlinkState state, void** cubin, size_t* bytes) {
  return handle_api(__func__, [&] {
    Link& link = links()[state];
    link.options.with_logs([&] {
      std::string& linked = link.job.complete();
      pointee(cubin) = linked.data();
      store_if_wanted(bytes, linked.size());
    });
  });
}

CUresult cuLinkDestroy(CUlinkState state) {
  return device_api(__func__, [&] { links().remove(state); });
}
