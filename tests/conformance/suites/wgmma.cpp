// wgmma: its arithmetic, its shapes, and the layouts that its descriptors name.

#include <fmt/format.h>

#include "forms.hpp"
#include "operands.hpp"
#include "suites/suites.hpp"

namespace course::conformance {
namespace {

/// All in bytes. `start` counts from the tile, and `swizzle` is the descriptor's own code.
struct TileLayout {
  std::uint64_t start = 0, leading = 128, stride = 256, base = 0, swizzle = 0;

  [[nodiscard]] std::uint64_t bits() const {
    return start >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | base << 49 | swizzle << 62;
  }
};

struct WgmmaForm {
  unsigned n = 16;
  std::string d = "f32", a = "f16", b = "f16";
  bool a_in_registers = false, adds = true, tame = true, saturates = false;
  int a_sign = 1, b_sign = 1, a_transposed = 0, b_transposed = 0;
  TileLayout of_a{.start = 4096}, of_b;
};

unsigned depth_of(const std::string& type) {
  if (type == "b1") return 256;
  return type == "tf32" ? 8 : type.ends_with("16") ? 16 : 32;
}

/// What fills a register with elements of this type.
std::string register_kind(const std::string& type, bool tame) {
  if (type == "s32") return "s32 ";
  if (type == "s8" || type == "u8" || type == "b1") return "u8x4 ";
  const std::string mark = tame ? "~" : "";
  if (type.ends_with("32")) return mark + "f32 ";
  return mark + type + (type.ends_with("16") ? "x2 " : "x4 ");
}

/// The operands that follow the descriptor of B.
std::string switches_of(const WgmmaForm& form) {
  std::string text = form.adds ? "p" : "!p";
  if (form.d == "s32") return text;
  text += fmt::format(", {}, {}", form.a_sign, form.b_sign);
  if (depth_of(form.a) != 16) return text;
  if (!form.a_in_registers) text += fmt::format(", {}", form.a_transposed);
  return text + fmt::format(", {}", form.b_transposed);
}

// Sources 0 to 15 fill the block's 8192 bytes of shared memory, where A and B may overlap. Sources
// 16 to 19 are A in registers, and the last five start the accumulators in turn.
void add_wgmma(Forms& forms, const WgmmaForm& form) {
  const unsigned results = form.n / (form.d == "f16" ? 4 : 2);
  std::string body;
  for (unsigned part = 0; part < 4; ++part) {
    body +=
        fmt::format("st.shared.v4.b32 [sh+{}], {};", 16 * part, register_list('s', 4 * part, 4));
  }
  for (unsigned index = 0; index < results; ++index)
    body += fmt::format("mov.b32 r{}, s{};", index, 20 + index % 5);
  body += fmt::format(
      "fence.proxy.async; bar.sync 0; setp.lt.u32 p, lane, 32;"
      "mov.u32 x, tile; bfe.u32 x, x, 4, 14; cvt.u64.u32 v, x;"
      "add.u64 u, v, {:#x}; add.u64 v, v, {:#x};"
      "wgmma.fence.sync.aligned; $ {}, {}, v, {};"
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;",
      form.of_a.bits(), form.of_b.bits(), register_list('r', 0, results),
      form.a_in_registers ? register_list('s', 16, 4) : "u", switches_of(form));
  const std::string name =
      fmt::format("wgmma.mma_async.sync.aligned.m64n{}k{}{}.{}.{}.{}{} {}, {:x}, {}{}", form.n,
                  depth_of(form.a), form.saturates ? ".satfinite" : "", form.d, form.a, form.b,
                  form.a == "b1" ? ".and.popc" : "",
                  form.a_in_registers ? "registers" : fmt::format("{:x}", form.of_a.bits()),
                  form.of_b.bits(), switches_of(form), form.tame ? "" : " of any values");
  forms.add(name,
            repeat("b32 ", results) + ":" + repeat(register_kind(form.b, form.tame), 16) +
                repeat(register_kind(form.a, form.tame), 4) +
                repeat(register_kind(form.d, form.tame), 5),
            body);
}

void add_arithmetic(Forms& forms) {
  std::vector<WgmmaForm> types{{.d = "f32"}, {.d = "f16"}};
  for (const std::string& type : expand("{bf16,tf32}")) types.push_back({.a = type, .b = type});
  for (const std::string& a : expand("{e4m3,e5m2}")) {
    for (const std::string& b : expand("{e4m3,e5m2}")) {
      for (const std::string& d : expand("f{16,32}")) types.push_back({.d = d, .a = a, .b = b});
    }
  }
  for (WgmmaForm form : types) {
    for (unsigned variant = 0; variant < 6; ++variant) {
      form.tame = variant < 3;
      form.a_in_registers = variant % 2 == 0;
      form.adds = variant % 3 != 2;
      form.a_sign = variant == 2 || variant == 3 ? -1 : 1;
      form.b_sign = variant == 1 || variant == 3 ? -1 : 1;
      add_wgmma(forms, form);
    }
  }
  for (const std::string& a : expand("{s8,u8}")) {
    for (const std::string& b : expand("{s8,u8}")) {
      add_wgmma(forms, {.d = "s32", .a = a, .b = b, .adds = a == b});
      add_wgmma(forms, {.d = "s32", .a = a, .b = b, .a_in_registers = true, .saturates = true});
    }
  }
  for (const bool in_registers : {false, true})
    add_wgmma(forms, {.d = "s32", .a = "b1", .b = "b1", .a_in_registers = in_registers});
}

void add_widths(Forms& forms) {
  for (unsigned n = 8; n <= 256; n += 8)
    add_wgmma(forms, {.n = n, .d = n % 24 == 0 ? "f16" : "f32", .b_transposed = n > 8 && n < 64});
  for (const unsigned n : {8, 24, 80, 256}) {
    add_wgmma(forms, {.n = n, .d = "s32", .a = "s8", .b = "s8"});
    add_wgmma(forms, {.n = n, .a = "e4m3", .b = "e4m3"});
    add_wgmma(forms, {.n = n, .a = "tf32", .b = "tf32"});
  }
}

// Besides the layouts that programs use, these have rows that overlap and patterns that start
// anywhere, so that each field's part in an address shows.
void add_layouts(Forms& forms) {
  Random random(1);
  for (std::uint64_t swizzle = 0; swizzle < 4; ++swizzle) {
    for (const int transposed : {0, 1}) {
      for (unsigned turn = 0; turn < 8; ++turn) {
        const auto draw = [&] {
          const std::uint64_t unit = turn < 2 ? 256 : 16;
          return TileLayout{unit * random.below(896 / unit), unit * random.below(784 / unit),
                            unit * random.below(784 / unit), turn < 4 ? 0 : random.below(8),
                            swizzle};
        };
        WgmmaForm form{.n = turn % 2 == 0 ? 64U : 40U,
                       .a_transposed = transposed,
                       .b_transposed = transposed,
                       .of_a = draw(),
                       .of_b = draw()};
        if (turn % 4 == 1) form.a = form.b = "bf16";
        if (transposed == 0 && turn % 4 == 2) form.a = form.b = turn < 4 ? "tf32" : "e5m2";
        add_wgmma(forms, form);
      }
    }
  }
}

}  // namespace

Suite wgmma_suite() {
  Forms forms("sm_90a");
  add_arithmetic(forms);
  add_widths(forms);
  add_layouts(forms);
  return forms.finish();
}

}  // namespace course::conformance
