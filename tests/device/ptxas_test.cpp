#include "device/code/ptxas.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <string>

namespace course::device {
namespace {

const std::string ptx_header = ".version 8.0\n.target sm_86\n.address_size 64\n";

/// A kernel that keeps `values` loaded values at once, and has an array of that many words.
std::string kernel_holding(const std::string& name, int values) {
  std::string loads, stores;
  for (int index = 0; index < values; ++index) {
    const std::string value = "%v" + std::to_string(index), offset = std::to_string(4 * index);
    loads += "ld.volatile.global.u32 " + value + ", [%p+" + offset + "];\n";
    stores += "st.volatile.global.u32 [%p+" + offset + "], " + value + ";\n";
  }
  return ".visible .entry " + name + "(.param .u64 p) {\n.reg .b64 %p, %a;\n.reg .b32 %v<99>;\n" +
         ".local .align 4 .b8 array[" + std::to_string(4 * values) + "];\n" +
         "ld.param.u64 %p, [p];\n" + loads + stores +
         "cvta.local.u64 %a, array;\nst.global.u64 [%p], %a;\nret;\n}\n";
}

}  // namespace

TEST_CASE("a kernel has the same registers and stack whatever else its module holds") {
  const std::string options = GENERATE("", "-g");
  const std::string small = kernel_holding("small", 2), large = kernel_holding("large", 80);
  const binary::Architecture gpu{86};
  Ptxas for_both;
  for (const auto& [name, text] : {std::pair("small", small), std::pair("large", large)}) {
    CAPTURE(options, name);
    const auto alone = Ptxas().compile({{ptx_header + text, options}}, name, gpu);
    const auto beside = for_both.compile({{ptx_header + small + large, options}}, name, gpu);
    REQUIRE(alone);
    REQUIRE(beside);
    CHECK((alone->registers > 80) == (text == large));
    CHECK(beside->registers == alone->registers);
    CHECK(beside->stack_bytes == alone->stack_bytes);
  }
}

}  // namespace course::device
