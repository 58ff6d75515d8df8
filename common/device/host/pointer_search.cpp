#include "device/host/pointer_search.hpp"

#include "device/host/call_site.hpp"
#include "device/host/heap_blocks.hpp"
#include "device/host/page_watch.hpp"
#include "device/host/pageable.hpp"
#include "device/host/python.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unwind.h>

#include <algorithm>
#include <span>
#include <unordered_set>

extern "C" void* __libc_stack_end;  // the top of the main thread's stack

namespace course::device {
namespace {

using Word = std::uintptr_t;

/// A long array of numbers is not read to its end: only as far as this past its last pointer.
constexpr std::size_t bytes_without_a_pointer = 64 << 10;
/// With more pages to read and words to look up than this, the search gives up.
constexpr std::size_t max_search_steps = 300'000;
constexpr unsigned address_bits = 48;

/// DWARF's numbers for the registers that a function keeps for its caller.
#ifdef __x86_64__
constexpr int preserved_registers[] = {3, 6, 12, 13, 14, 15};
#else
constexpr int preserved_registers[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};
#endif

/// The state of the innermost frame that is not the simulator's.
struct ProgramState {
  Word stack_pointer = 0;
  std::vector<Word> registers;
};

ProgramState program_state() {
  ProgramState state;
  __builtin_unwind_init();  // saves every preserved register, so that the unwinder can find it
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* result) {
        if (CallSite::is_own_code(_Unwind_GetIP(frame))) return _URC_NO_REASON;
        auto& [stack_pointer, registers] = *static_cast<ProgramState*>(result);
        stack_pointer = _Unwind_GetCFA(frame);
        for (const int number : preserved_registers) {
          registers.push_back(_Unwind_GetGR(frame, number));
        }
        return _URC_END_OF_STACK;
      },
      &state);
  return state;
}

/// The global and thread-local variables of the program and its libraries.
std::vector<AddressRange> global_variables() {
  std::vector<AddressRange> ranges;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* result) {
        if (CallSite::is_own_code(reinterpret_cast<Word>(object->dlpi_phdr))) return 0;
        for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          Word start = 0;
          if (segment.p_type == PT_TLS) start = reinterpret_cast<Word>(object->dlpi_tls_data);
          if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) {
            start = object->dlpi_addr + segment.p_vaddr;
          }
          if (start == 0) continue;
          static_cast<decltype(ranges)*>(result)->push_back({start, start + segment.p_memsz});
        }
        return 0;
      },
      &ranges);
  return ranges;
}

AddressRange stack_of_main_thread() {
  const auto top = reinterpret_cast<Word>(__libc_stack_end);
  Word bottom = top - top % page_bytes();
  while (is_mapped(bottom - page_bytes())) bottom -= page_bytes();
  return {bottom, top};
}

class Searcher {
 public:
  explicit Searcher(PointerSearch search) : search_(std::move(search)) {}

  std::set<Word> run() {
    const ProgramState state = program_state();
    const AddressRange stack = stack_of_this_thread();
    Word word = 0;
    if (!heap_blocks::are_known() || !stack.holds(state.stack_pointer) ||
        !read_if_readable(state.stack_pointer, &word, sizeof word)) {
      return {};
    }
    for (const Word value : state.registers) follow(value);
    read({state.stack_pointer, stack.end}, true);
    // A worker thread is often given a place among the main thread's variables to fill.
    if (!stack.holds(reinterpret_cast<Word>(__libc_stack_end))) read(stack_of_main_thread(), true);
    read_pending();
    for (const AddressRange& variables : global_variables()) {
      read(variables, true);
      read_pending();
    }
    for (const Searchable& root : search_.roots) enter(root);
    read_pending();
    return steps_ < max_search_steps ? search_.wanted : std::set<Word>{};
  }

 private:
  [[nodiscard]] bool is_over() const {
    return search_.wanted.empty() || steps_ >= max_search_steps;
  }

  void enter(const Searchable& memory) {
    if (entered_.insert(memory.address).second) {
      pending_.push_back({memory.data, memory.data + memory.bytes});
    }
  }

  /// Returns whether the word is a pointer or a handle.
  bool follow(Word word) {
    if (word < page_bytes()) return false;
    if (word >> address_bits != 0) {  // a number, or a handle
      const auto& wanted = search_.wanted;
      return !wanted.empty() && word >= *wanted.begin() && word <= *wanted.rbegin() &&
             search_.wanted.erase(word) != 0;
    }
    ++steps_;
    if (const auto target = search_.look_up(word)) {
      search_.wanted.erase(target->address);
      enter(*target);
      return true;
    }
    const auto block = heap_blocks::holding(word);
    if (block) enter({block->start, block->bytes, block->start});
    return block.has_value();
  }

  void read_pending() {
    while (!pending_.empty()) {
      const AddressRange range = pending_.back();
      pending_.pop_back();
      read(range, false);
    }
  }

  /// A page that was never touched holds no pointer. And reading one of managed memory would make
  /// it count as written.
  static bool is_touched(Word page) {
    unsigned char resident = 1;
    mincore(reinterpret_cast<void*>(page), 1, &resident);
    return (resident & 1) != 0;
  }

  void read(AddressRange range, bool to_the_end) {
    Word last_pointer = range.begin += -range.begin % sizeof(Word);
    for (Word start = range.begin; start < range.end && !is_over();) {
      if (!to_the_end && start - last_pointer > bytes_without_a_pointer) return;
      const Word page = start - start % page_bytes();
      const Word end = std::min(range.end, page + page_bytes());
      words_.resize((end - start) / sizeof(Word));
      ++steps_;
      if (is_touched(page) &&
          read_if_readable(start, words_.data(), words_.size() * sizeof(Word))) {
        for (std::size_t i = 0; i < words_.size(); ++i) {
          if (start + i * sizeof(Word) != search_.overwritten && follow(words_[i])) {
            last_pointer = end;
          }
        }
      }
      start = end;
    }
  }

  PointerSearch search_;
  std::unordered_set<Word> entered_;
  std::vector<AddressRange> pending_;
  std::vector<Word> words_;
  std::size_t steps_ = 0;
};

}  // namespace

std::set<std::uintptr_t> find_unreachable(PointerSearch search) {
  // Python keeps an int in digits of 30 bits, so any pointer may be held where no search sees it.
  if (python::is_in_process()) return {};
  return Searcher(std::move(search)).run();
}

}  // namespace course::device
