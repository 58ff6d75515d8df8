/// \file
/// Tells the buffers, streams and events that a program has lost from those that it still holds.
#pragma once

#include "device/host/page_watch.hpp"
#include "device/host/pointer_search.hpp"
#include "device/work/task.hpp"
#include "sim/memory.hpp"

#include <sys/types.h>

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <vector>

namespace course::device {

/// By the time that a program exits, main's variables are gone, and everything looks lost. So this
/// looks when a line runs again while what it made before is still there. Such a thing is lost if
/// no pointer leads to it then, and the program never uses it afterwards.
class LostPointers {
 public:
  /// A buffer's address, or a handle.
  using Thing = std::uintptr_t;

  /// `exists` says whether a thing has yet to be freed or destroyed.
  LostPointers(const sim::Memory& memory, PageWatch& watch, std::function<bool(Thing)> exists)
      : memory_(memory), watch_(watch), exists_(std::move(exists)) {}

  /// The call at `site` has made a thing, and will store it in `variable`.
  void made(Thing thing, const void* variable, const CallSite& site);
  void used(Thing thing);
  void used_by(const Task& task);

  /// The things that are lost, of those lines that lose one after another.
  [[nodiscard]] std::set<Thing> lost_again_and_again() const;
  /// Those of these allocations by kernels to which no memory holds a pointer.
  [[nodiscard]] std::set<Thing> unreachable(std::set<Thing> allocations) const;

 private:
  struct Made {
    Thing thing = 0;
    CallSite site;
  };
  struct Line {
    std::vector<Made> things;
    std::size_t repeats = 0;  ///< How often it has run while an earlier thing was still there
    /// The program has used a thing that seemed lost, so it keeps them where no search can see.
    bool hides_pointers = false;
  };
  struct Loss {
    Line* line = nullptr;
    bool in_loop = false;  ///< The same chain of calls came round again
  };

  void search(Line& line, const void* variable, const CallSite& site);
  [[nodiscard]] PointerSearch search_for(std::set<Thing> things) const;

  const sim::Memory& memory_;
  PageWatch& watch_;
  std::function<bool(Thing)> exists_;
  /// A thread has its own, since the search does not see the others' stacks. The whole call site
  /// stands in for a line that is not known.
  std::map<std::tuple<pid_t, sim::Location, CallSite>, Line> lines_;
  std::map<Thing, Loss> lost_;
  /// A helper's caller still has the old pointer until the helper returns the new one. So after a
  /// line's first repeats, its thread searches again when it next queues work.
  std::map<pid_t, Line*> to_search_again_;
  /// Bytes on their way to the GPU, which may be a table of pointers.
  std::vector<std::weak_ptr<std::vector<std::byte>>> staged_;
};

}  // namespace course::device
