#include "forms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "operands.hpp"
#include "support/text.hpp"

namespace course::conformance {
namespace {

std::vector<std::string> types_in(const std::string& instruction) {
  std::vector<std::string> types;
  for (const std::string& word : support::split(instruction, '.')) {
    const bool numbered = word.size() > 1 && std::isdigit(word[1]) != 0 &&
                          std::string_view("bsufe").find(word[0]) != std::string_view::npos &&
                          std::isdigit(word.back()) != 0;
    if (numbered || word == "pred" || word == "tf32" || word.starts_with("bf16"))
      types.push_back(word);
  }
  return types;
}

std::vector<std::string> kinds_in(const std::string& list, const std::vector<std::string>& types) {
  std::vector<std::string> kinds;
  for (const std::string& word : support::split(list, ' ')) {
    if (word.empty()) continue;
    const std::size_t start = word[0] == '~' || word[0] == '=' ? 1 : 0;
    const bool refers = std::isdigit(word[start]) != 0;
    kinds.push_back(refers ? word.substr(0, start) + types.at(word[start] - '0') : word);
  }
  return kinds;
}

/// Declares a register, and then loads it or clears it. A byte is held in 16 bits.
std::string open_register(const std::string& name, const std::string& kind,
                          const std::string& from) {
  const unsigned width = std::max(bits_of(kind), 16U);
  if (kind == "pred") {
    return fmt::format(".reg .pred {0}; {1} x, {2}; setp.ne.u32 {0}, x, 0;\n", name,
                       from == "0" ? "mov.b32" : "ld.global.b32", from);
  }
  return fmt::format(".reg .b{0} {1}; {2}.b{0} {1}, {3};\n", width, name,
                     from == "0" ? "mov" : "ld.global", from);
}

std::string store_register(std::size_t index, const std::string& kind) {
  if (kind == "pred") {
    return fmt::format("selp.u32 x, 1, 0, r{}; st.global.b32 [out+{}], x;\n", index, 8 * index);
  }
  return fmt::format("st.global.b{} [out+{}], r{};\n", std::max(bits_of(kind), 16U), 8 * index,
                     index);
}

constexpr const char* kernel_start = R"(
.visible .entry {0}(.param .u64 inputs, .param .u64 outputs, .param .u64 scratch) {{
.reg .pred p, q; .reg .b32 x, y, id, lane, sh, wsh; .reg .b64 u, v, in, out, gl, wgl, lo;
mov.u32 x, %ctaid.x; mov.u32 y, %tid.x; mad.lo.u32 id, x, {1}, y;
ld.param.u64 in, [inputs]; mad.wide.u32 in, id, {2}, in;
ld.param.u64 out, [outputs]; mad.wide.u32 out, id, {3}, out;
)";

constexpr const char* scratch_start = R"(
.shared .align 1024 .b8 tile[{0}]; .local .align 16 .b8 frame[{1}];
mov.u32 lane, %laneid; mov.u64 lo, frame;
mov.u32 sh, tile; mad.lo.u32 sh, y, {1}, sh; mad.lo.s32 wsh, lane, -{1}, sh;
ld.param.u64 gl, [scratch]; mad.wide.u32 gl, id, {1}, gl; mad.wide.s32 wgl, lane, -{1}, gl;
)";

}  // namespace

std::vector<std::string> expand(const std::string& pattern) {
  const std::size_t open = pattern.find('{');
  if (open == std::string::npos) return {pattern};
  const std::size_t close = pattern.find('}', open);
  std::vector<std::string> names;
  for (const std::string& choice :
       support::split(pattern.substr(open + 1, close - open - 1), ',')) {
    for (const std::string& rest : expand(pattern.substr(close + 1))) {
      names.push_back(pattern.substr(0, open) + choice + rest);
    }
  }
  return names;
}

std::string repeat(const std::string& text, unsigned count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

std::string register_list(char prefix, unsigned first, unsigned count) {
  std::string list;
  for (unsigned index = first; index < first + count; ++index)
    list += fmt::format(",{}{}", prefix, index);
  return "{" + list.substr(1) + "}";
}

void Forms::add(const std::string& pattern, const std::string& signature, const std::string& body,
                const Tolerance& tolerance) {
  for (const std::string& name : expand(pattern)) {
    const std::string instruction = name.substr(0, name.find(' '));
    const std::vector<std::string> types = types_in(instruction);
    const std::vector<std::string> results = kinds_in(support::split(signature, ':').at(0), types);
    const std::vector<std::string> sources = kinds_in(support::split(signature, ':').at(1), types);
    const std::string kernel = fmt::format("k{}", suite_.cases.size());

    std::string& text = suite_.source;
    text += fmt::format(kernel_start, kernel, threads_per_block, 8 * sources.size(),
                        8 * results.size());
    if (!body.empty()) {
      text += fmt::format(scratch_start, threads_per_block * scratch_bytes_per_thread,
                          scratch_bytes_per_thread);
    }
    std::string plain = "$ r0";
    for (std::size_t index = 0; index < sources.size(); ++index) {
      text += open_register(fmt::format("s{}", index), sources[index],
                            fmt::format("[in+{}]", 8 * index));
      plain += fmt::format(", s{}", index);
    }
    for (std::size_t index = 0; index < results.size(); ++index) {
      text += open_register(fmt::format("r{}", index), results[index], "0");
    }
    for (const char letter : body.empty() ? plain + ";" : body) {
      text += letter == '$' ? instruction : letter == '#' ? types.at(0) : std::string(1, letter);
    }
    text += "\n";
    for (std::size_t index = 0; index < results.size(); ++index)
      text += store_register(index, results[index]);
    text += "ret;\n}\n";

    // Approximate results are recorded in full, and wide cases have many values in each thread.
    unsigned threads = sources.size() == 1 ? 512 : 896;
    if (!tolerance.type.empty() || sources.size() > 4) threads = 256;
    suite_.cases.push_back(
        {name, kernel, threads, make_operands(sources, threads), results.size(), tolerance});
  }
}

}  // namespace course::conformance
