#include "ptx/outline.hpp"

#include <catch2/catch_test_macros.hpp>

namespace course::ptx {

TEST_CASE("an outline has each instruction as written, with its label and its last line") {
  const Outline outline = read_outline(R"(.extern .func declared(.param .b32 x);
    .global .b8 table[2] = {1, 2};
    .func (.param .b32 result) helper() { ret; }
    .visible .entry kernel() .maxntid 32, 1, 1
    {
      .reg .b32 %r<2>;
    AGAIN: @!%p1 ld.shared::cta.v2.u32 {%r1, /* next */ %r2},  // a comment; with a semicolon
          [%rd1+-8];
      { no_such_opcode; }
    })");
  REQUIRE(outline.functions.size() == 2);
  CHECK(outline.functions[0].name == "helper");
  CHECK_FALSE(outline.functions[0].is_kernel);
  const auto& body = outline.functions[1].body;
  REQUIRE(body.size() == 2);
  CHECK(body[0].text == "@!%p1 ld.shared::cta.v2.u32 {%r1, %r2}, [%rd1+-8]");
  CHECK(body[0].label == "AGAIN");
  CHECK(body[0].ptx_line == 8);
  CHECK(body[1].text == "no_such_opcode");
  CHECK(body[1].label.empty());
}

TEST_CASE("a line of PTX keeps its source line after a missing semicolon, brace or number") {
  const Outline outline = read_outline(R"(.entry kernel() {
    .loc 1 10 0
    { mov.u32 %r1, 0
    .loc 2 20 0, function_name $L__info_string0, inlined_at 1 10 0
    .loc damaged
    ret;
    }
    .file 1 "a.cu"
    .file 2 "b.cuh")");
  CHECK(outline.position_of_line(1) == nullptr);
  CHECK(outline.position_of_line(3)->line == 10);
  const SourcePosition inlined = *outline.position_of_line(6);
  CHECK(outline.files.at(inlined.file) == "b.cuh");
  CHECK(outline.positions.at(inlined.inlined_at).line == 10);
}

}  // namespace course::ptx
