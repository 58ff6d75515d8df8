#include "binary/store_bound.hpp"

#include <catch2/catch_test_macros.hpp>

namespace course::test {
namespace {

std::optional<std::uint64_t> bound_of(const std::string& body) {
  const auto listings = binary::parse_ptx_listing(".entry k()\n{\n" + body + "\nret;\n}\n");
  return binary::most_bytes_a_thread_stores(listings.at(0));
}

}  // namespace

TEST_CASE("Stores outside all loops limit what a thread writes") {
  CHECK(bound_of("st.global.f32 [%rd1], %f1; st.v2.u64 [%rd1], {%rd2, %rd3};") == 20);
  CHECK(bound_of("@%p1 bra END; st.global.u8 [%rd1], %rs1;\nEND: mov.u32 %r1, 0;") == 1);
  CHECK(bound_of("LOOP: st.shared.f32 [%r1], %f1; @%p1 bra LOOP; st.global.f32 [%rd1], %f1;") == 4);
}

TEST_CASE("A store in a loop, an atomic or a call leaves no limit") {
  CHECK_FALSE(bound_of("LOOP: st.global.f32 [%rd1], %f1; @%p1 bra LOOP;"));
  CHECK_FALSE(bound_of("A: mov.u32 %r1, 0; st.global.f32 [%rd1], %f1;\nB: @%p1 bra B; bra A;"));
  CHECK_FALSE(bound_of("st.global.f32 [%rd1], %f1; bra UNKNOWN;"));
  CHECK_FALSE(bound_of("red.global.add.f32 [%rd1], %f1;"));
  CHECK_FALSE(bound_of("call.uni f, ();"));
}

}  // namespace course::test
