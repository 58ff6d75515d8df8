// Litmus programs for message passing: one thread writes data, a flag is set, and a thread that has
// waited for the flag reads the data. The test and the recorder both take them from here.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace litmus {

/// Ordered by reach. A block is a cluster of its own, since no launch here has clusters.
enum class Scope : std::uint8_t { none, cta, cluster, gpu, sys };

/// A way to set the flag to 1, or to read it into %seen.
struct FlagAccess {
  const char* name;
  const char* ptx;
  Scope scope;
  bool orders;  ///< It is a release or an acquire.
  bool draws_ticket = false;
};

inline constexpr std::array<FlagAccess, 8> flag_writes{{
    {"st.volatile", "st.volatile.global.u32 [%m+1024], 1;", Scope::sys, false},
    {"st.relaxed.gpu", "st.relaxed.gpu.global.u32 [%m+1024], 1;", Scope::gpu, false},
    {"st.release.gpu", "st.release.gpu.global.u32 [%m+1024], 1;", Scope::gpu, true},
    {"red", "red.global.add.u32 [%m+1024], 1;", Scope::gpu, false},
    {"red.release.sys", "red.release.sys.global.add.u32 [%m+1024], 1;", Scope::sys, true},
    {"release-elsewhere",
     "st.release.gpu.global.u32 [%m+1536], 1;\nst.relaxed.gpu.global.u32 [%m+1024], 1;", Scope::gpu,
     false},
    {"st.relaxed.cta", "st.relaxed.cta.global.u32 [%m+1024], 1;", Scope::cta, false},
    {"st.release.cta", "st.release.cta.global.u32 [%m+1024], 1;", Scope::cta, true},
}};

inline constexpr std::array<FlagAccess, 9> flag_reads{{
    {"ld.volatile", "ld.volatile.global.u32 %seen, [%m+1024];", Scope::sys, false},
    {"ld.relaxed.gpu", "ld.relaxed.gpu.global.u32 %seen, [%m+1024];", Scope::gpu, false},
    {"ld.acquire.gpu", "ld.acquire.gpu.global.u32 %seen, [%m+1024];", Scope::gpu, true},
    {"ld.acquire.sys", "ld.acquire.sys.global.u32 %seen, [%m+1024];", Scope::sys, true},
    {"atom", "atom.global.add.u32 %seen, [%m+1024], 0;", Scope::gpu, false},
    {"atom.acquire.gpu", "atom.acquire.gpu.global.or.b32 %seen, [%m+1024], 0;", Scope::gpu, true},
    {"ticket", "ld.volatile.global.u32 %seen, [%m+1024];", Scope::gpu, false, true},
    {"ld.relaxed.cta", "ld.relaxed.cta.global.u32 %seen, [%m+1024];", Scope::cta, false},
    {"ld.acquire.cta", "ld.acquire.cta.global.u32 %seen, [%m+1024];", Scope::cta, true},
}};

enum class Placement : std::uint8_t { same_warp, same_block, other_block };
/// What joins the thread that touches the data to the one that touches the flag.
enum class Link : std::uint8_t { same_thread, barrier, syncwarp, vote, shuffle };
/// Which thread runs the fence. An early one comes before both of its side's accesses.
enum class Position : std::uint8_t { by_flag_thread, by_data_thread, early };
/// What a third block does to the flag before the reader sees it.
enum class Relay : std::uint8_t { none, adds, stores };
enum class DataRead : std::uint8_t { plain, is_volatile, cache_global };

struct Side {
  const FlagAccess* flag = nullptr;
  Link link{};
  Scope fence{};
  Position position{};
};

struct Program {
  Placement placement{};
  Side writer, reader;
  Relay relay{};
  DataRead read{};
  bool warm = true;  ///< The reader first loads the word next to the data, which fills its L1 line.
};

inline constexpr int blocks = 3, threads = 64, memory_words = 1024;
/// The words that hold the results, and the value that is passed.
inline constexpr int data_read_word = 768, flag_seen_word = 800, message = 42;

template <class Enum>
std::string word(Enum value, std::initializer_list<const char*> words) {
  return words.begin()[static_cast<int>(value)];
}

inline std::string name_of(Scope scope) {
  return word(scope, {"", "cta", "cluster", "gpu", "sys"});
}

inline std::string name_of(const Side& side) {
  std::string name =
      side.flag->name + word(side.link, {"", "+barrier", "+syncwarp", "+vote", "+shuffle"});
  if (side.fence == Scope::none) return name;
  return name + "+fence." + name_of(side.fence) + word(side.position, {"", "-at-data", "-early"});
}

inline std::string name_of(const Program& program) {
  return word(program.placement, {"warp/", "block/", "grid/"}) + name_of(program.writer) +
         word(program.relay, {"/", "/relay-adds/", "/relay-stores/"}) + name_of(program.reader) +
         word(program.read, {"/plain", "/volatile", "/cg"}) + (program.warm ? "" : "/cold");
}

/// The same programs on every machine, since the output of mt19937 is fixed by the C++ standard.
inline std::vector<Program> programs() {
  constexpr std::size_t count = 2000;
  std::mt19937 random(8);
  const auto one_of = [&]<class T>(std::initializer_list<T> all) {
    return all.begin()[random() % all.size()];
  };
  const auto side = [&](const auto& accesses, bool has_own_block) {
    using enum Link;
    using enum Position;
    using enum Scope;
    Side made{&accesses[random() % accesses.size()]};
    if (has_own_block) {
      made.link = one_of({same_thread, same_thread, same_thread, same_thread, barrier, barrier,
                          barrier, syncwarp, syncwarp, vote, shuffle});
    }
    made.fence = one_of({none, none, none, cta, cluster, gpu, gpu, gpu, sys});
    made.position = one_of({by_flag_thread, by_flag_thread, by_data_thread, early});
    if (made.link == same_thread && made.position == by_data_thread) made.position = by_flag_thread;
    return made;
  };
  std::vector<Program> all;
  for (std::set<std::string> names; all.size() < count;) {
    using enum Placement;
    Program program{one_of({same_warp, same_block, other_block, other_block, other_block,
                            other_block, other_block, other_block})};
    const bool apart = program.placement == other_block;
    program.writer = side(flag_writes, apart);
    program.reader = side(flag_reads, apart);
    if (apart && random() % 5 == 0) program.relay = one_of({Relay::adds, Relay::stores});
    if (random() % 5 == 0) program.read = one_of({DataRead::is_volatile, DataRead::cache_global});
    program.warm = random() % (program.reader.flag->draws_ticket ? 2 : 8) != 0;
    if (names.insert(name_of(program)).second) all.push_back(program);
  }
  return all;
}

inline constexpr const char* ptx_header = ".version 8.0\n.target sm_90\n.address_size 64\n";

/// A kernel whose one argument points to `memory_words` zeros. The data is at byte 0, the flag at
/// 1024, and at 2048 the reader says that it is ready.
inline std::string ptx_of(const Program& program, const std::string& kernel) {
  int labels = 0;
  const auto by = [&](int thread, const std::string& code) {
    const std::string label = "SKIP" + std::to_string(++labels);
    return "setp.ne.u32 %p, %me, " + std::to_string(thread) + ";\n@%p bra " + label + ";\n" + code +
           "\n" + label + ":\n";
  };
  // A load of block scope may never see another block's store, so every wait has an end.
  const auto wait = [&](const std::string& load, int value) {
    const std::string label = "WAIT" + std::to_string(++labels);
    return "mov.u32 %tries, 0;\n" + label + ":\n" + load + "\nadd.u32 %tries, %tries, 1;\n" +
           "setp.lt.u32 %p, %tries, 4000;\nsetp.lt.and.u32 %p, %seen, " + std::to_string(value) +
           ", %p;\n@%p bra " + label + ";\n";
  };
  const auto fence = [](const Side& side, Position position) {
    return side.fence != Scope::none && side.position == position
               ? "fence.acq_rel." + name_of(side.fence) + ";\n"
               : std::string();
  };
  const auto link = [&](const Side& side, int block) {
    const std::string label = "APART" + std::to_string(++labels);
    return "setp.ne.u32 %p, %block, " + std::to_string(block) + ";\n@%p bra " + label + ";\n" +
           word(side.link,
                {"", "bar.sync 0;", "bar.warp.sync -1;", "vote.sync.ballot.b32 %met, %p, -1;",
                 "shfl.sync.idx.b32 %met, %met, 0, 31, -1;"}) +
           "\n" + label + ":\n";
  };
  const auto data_thread = [](const Side& side, int flag_thread) {
    return flag_thread + (side.link == Link::same_thread ? 0 : side.link == Link::barrier ? 32 : 1);
  };
  const Side &w = program.writer, &r = program.reader;
  const int poller = std::array{1, 32, threads}[static_cast<int>(program.placement)];
  const int awaited = program.relay == Relay::none ? 1 : 2;

  const std::string write =
      by(data_thread(w, 0), wait("ld.relaxed.gpu.global.u32 %seen, [%m+2048];", 1) +
                                fence(w, Position::early) + "st.global.u32 [%m], " +
                                std::to_string(message) + ";\n" +
                                fence(w, Position::by_data_thread)) +
      link(w, 0) + by(0, fence(w, Position::by_flag_thread) + w.flag->ptx);
  const std::string get_ready =
      by(data_thread(r, poller),
         fence(r, Position::early) + (program.warm ? "ld.global.u32 %value, [%m+4];\n" : "") +
             "add.u32 %value, %value, 1;\nst.relaxed.gpu.global.u32 [%m+2048], %value;");
  const std::string poll =
      by(poller, wait(r.flag->ptx, awaited) +
                     (r.flag->draws_ticket ? "atom.global.add.u32 %seen, [%m+1024], 1;\n" : "") +
                     "setp.ge.u32 %p, %seen, " + std::to_string(awaited) +
                     ";\n@%p st.global.u32 [%m+3200], 1;\n" + fence(r, Position::by_flag_thread));
  const std::string read =
      by(data_thread(r, poller),
         fence(r, Position::by_data_thread) +
             word(program.read, {"ld.global", "ld.volatile.global", "ld.global.cg"}) +
             ".u32 %value, [%m];\nadd.u32 %value, %value, %met;\nst.global.u32 [%m+3072], %value;");
  const std::string relay =
      program.relay == Relay::none
          ? ""
          : by(2 * threads, wait("ld.relaxed.gpu.global.u32 %seen, [%m+1024];", 1) +
                                "setp.eq.u32 %p, %seen, 1;\n@%p " +
                                word(program.relay, {"", "red.global.add.u32 [%m+1024], 1;",
                                                     "st.relaxed.gpu.global.u32 [%m+1024], 2;"}));
  return ".visible .entry " + kernel + R"((.param .u64 memory) {
.reg .pred %p;
.reg .b32 %me, %block, %seen, %tries, %value, %met;
.reg .b64 %m;
ld.param.u64 %m, [memory];
mov.u32 %me, %tid.x;
mov.u32 %block, %ctaid.x;
mad.lo.u32 %me, %block, 64, %me;
mov.u32 %value, 0;
mov.u32 %met, 0;
)" + get_ready +
         write + relay + poll + link(r, 1) + read + "ret;\n}\n";
}

}  // namespace litmus
