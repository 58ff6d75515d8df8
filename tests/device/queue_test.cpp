#include "fixture.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <bitset>
#include <random>

using namespace course::device;

TEST_CASE_METHOD(QueueFixture, "a wait runs what it needs, in order, and nothing else") {
  const OperationId first = add(), unrelated = add(), second = add({first});
  CHECK(runner.ran.empty());
  queue.wait_for({second});
  CHECK(runner.ran == Ids{first, second});
  CHECK(queue.unwaited() == Ids{unrelated});
}

TEST_CASE_METHOD(QueueFixture, "running ahead is no wait, so output is held until there is one") {
  const OperationId work = add();
  queue.run_ahead(false);
  CHECK(runner.ran == Ids{work});
  CHECK(runner.printed.empty());
  CHECK(queue.unwaited() == Ids{work});

  queue.wait_for({work});
  CHECK(runner.ran == Ids{work});
  CHECK(runner.printed == Ids{work});
  CHECK(queue.operations().empty());
}

TEST_CASE_METHOD(QueueFixture, "running ahead stops at a host function unless it is told not to") {
  const OperationId before = add(), function = add({before}, HostTask{[] {}});
  const OperationId after = add({function});
  queue.run_ahead(false);
  CHECK(runner.ran == Ids{before});
  queue.run_ahead(true);
  CHECK(runner.ran == Ids{before, function, after});
}

TEST_CASE_METHOD(QueueFixture, "work before a host function counts as waited for once it runs") {
  Ids unwaited_meanwhile;
  const OperationId function =
      add({add()}, HostTask{[&] { unwaited_meanwhile = queue.unwaited(); }});
  queue.wait_for({function});
  CHECK(unwaited_meanwhile == Ids{function});
}

TEST_CASE_METHOD(QueueFixture, "the two branches of a diamond overlap only each other") {
  queue.allow_concurrency();
  const OperationId top = add(), left = add({top}), right = add({top});
  queue.wait_for({add({left, right})});
  CHECK(runner.concurrent == std::map<OperationId, Ids>{{left, {right}}, {right, {left}}});
  CHECK(std::ranges::includes(runner.footprints, Ids{left, right}));
}

TEST_CASE_METHOD(QueueFixture, "work that is all in one order needs no footprints") {
  queue.allow_concurrency();
  queue.wait_for({add({add({add()})})});
  CHECK(runner.footprints.empty());
}

TEST_CASE_METHOD(QueueFixture, "a wait by the host orders only the work that is queued after it") {
  queue.allow_concurrency();
  const OperationId waited = add(), early = add();
  queue.wait_for({waited});
  const OperationId late = add({early});
  queue.wait_for({late});
  CHECK(runner.concurrent[early] == Ids{waited});
  CHECK(runner.concurrent[late].empty());
}

TEST_CASE_METHOD(QueueFixture, "the third query finds work ready") {
  const OperationId work = add();
  CHECK(queue.poll({work}) == Queue::Poll::not_ready);
  CHECK(queue.poll({work}) == Queue::Poll::not_ready);
  CHECK(queue.poll({work}) == Queue::Poll::ready);
}

TEST_CASE_METHOD(QueueFixture,
                 "a host function is left to another thread than the one that polls") {
  add();
  CHECK_FALSE(queue.take_host_visible_work());
  const OperationId function = add({}, HostTask{[] {}});
  CHECK(queue.take_host_visible_work());
  for (int i = 0; i < 5; ++i) CHECK(queue.poll({function}) == Queue::Poll::needs_host_function);
  CHECK(runner.ran.empty());
}

TEST_CASE_METHOD(QueueFixture, "a full queue runs its oldest work") {
  const OperationId oldest = add();
  for (std::size_t i = 0; i < Queue::capacity; ++i) add();
  queue.make_room();
  CHECK(runner.ran == Ids{oldest});
  CHECK(queue.operations().size() == Queue::capacity);
}

TEST_CASE_METHOD(QueueFixture, "a held finding is published only after the other work has run") {
  const OperationId writer = add(), reader = add();
  runner.has_held_finding = true;
  queue.wait_for({reader});
  CHECK(runner.ran == Ids{reader, writer});
  CHECK_FALSE(runner.has_held_finding);
}

TEST_CASE_METHOD(QueueFixture, "on the clock, a chain takes its sum and its branches overlap") {
  const OperationId top = add(), left = add({top}), right = add({top});
  queue.wait_for({left, right});
  CHECK(clock.now() == 2 * RecordingRunner::duration_us);
}

TEST_CASE_METHOD(QueueFixture, "a query sets a kernel aside that waits for the host, and returns") {
  const OperationId kernel = add(), later = add({kernel});
  added[0]->may_wait_for_host = true;
  for (int i = 0; i < 5; ++i) CHECK(queue.poll({later}) == Queue::Poll::not_ready);
  CHECK(runner.ran.empty());
  runner.flag_is_set = true;
  CHECK(queue.poll({later}) == Queue::Poll::ready);
  CHECK(runner.ran == Ids{kernel, later});
}

// The model keeps, for each operation, the set of all that come before it.
TEST_CASE_METHOD(QueueFixture, "clocks order random work as its edges and the host's waits do") {
  constexpr std::size_t count = 2 * Queue::capacity, chains = 37;
  std::mt19937 random(13);
  std::vector<std::bitset<count + 1>> before(count + 1);
  std::bitset<count + 1> waited;
  std::vector<OperationId> tails(chains);
  for (OperationId id = 1; id <= count; ++id) {
    const std::size_t chain = random() % chains;
    const Ids after{std::exchange(tails[chain], id), random() % 4 == 0 ? random() % id : 0};
    added.push_back(queue.add({.task = FillTask{}, .chain = Chain(chain + 1), .after = after}));
    queue.make_room();
    before[id] = (waited | before[after[0]] | before[after[1]]).set(id);
    if (random() % 64 != 0) continue;
    const OperationId awaited = 1 + random() % (id / 2 + 1) % id;
    queue.wait_for({awaited});
    waited |= before[awaited];
  }
  std::size_t wrong = 0;
  for (const auto& later : added) {
    for (int i = 0; i < 50; ++i) {
      const Epoch other = added[random() % count]->epoch();
      wrong += later->clock.covers(other) != before[later->id][other.id] ? 1 : 0;
    }
    wrong += queue.has_waited_for(later->epoch()) != waited[later->id] ? 1 : 0;
  }
  CHECK(wrong == 0);
}
