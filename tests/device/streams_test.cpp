// The expected orders and errors are those of the CUDA runtime's manual: "Stream synchronization
// behavior", and the section on stream capture in the programming guide.
#include "fixture.hpp"

#include <catch2/catch_test_macros.hpp>

#include <thread>

using namespace course::device;

TEST_CASE_METHOD(StreamsFixture, "work waits for its own stream and not for another") {
  Stream &one = new_stream(StreamKind::blocking), &other = new_stream(StreamKind::blocking);
  const OperationId first = submit(one);
  submit(other);
  const OperationId second = submit(one);
  queue.wait_for({second});
  CHECK(runner.ran == Ids{first, second});
}

TEST_CASE_METHOD(StreamsFixture, "the legacy stream and blocking streams wait for each other") {
  const OperationId before = submit(new_stream(StreamKind::blocking));
  const OperationId between = submit(legacy);
  const OperationId after = submit(new_stream(StreamKind::blocking));
  queue.wait_for({after});
  CHECK(runner.ran == Ids{before, between, after});
}

TEST_CASE_METHOD(StreamsFixture, "the legacy stream and a non-blocking stream do not") {
  Stream& stream = new_stream(StreamKind::non_blocking);
  const OperationId before = submit(stream), between = submit(legacy), after = submit(stream);
  queue.wait_for({between});
  CHECK(runner.ran == Ids{between});
  queue.wait_for({after});
  CHECK(runner.concurrent[between] == Ids{before, after});
}

TEST_CASE_METHOD(StreamsFixture, "each thread has a blocking default stream, until a reset") {
  const auto own_stream = [&] { return streams[per_thread_stream()].id; };
  const auto mine = own_stream();
  auto theirs = mine;
  std::thread([&] { theirs = own_stream(); }).join();
  CHECK(theirs != mine);
  CHECK(own_stream() == mine);
  CHECK(streams[per_thread_stream()].kind == StreamKind::blocking);
  streams.reset();
  CHECK(own_stream() != mine);
}

TEST_CASE_METHOD(StreamsFixture,
                 "a destroyed stream's work still runs, and its handle is refused") {
  StreamHandle handle = streams.create(StreamKind::blocking);
  const OperationId orphan = submit(streams[handle]);
  streams.destroy(handle);
  CHECK(error_of([&] { streams[handle]; }) == Error::invalid_resource_handle);
  CHECK(error_of([&] { streams.destroy(legacy_stream()); }) == Error::invalid_resource_handle);
  queue.wait_for(streams.tail_of(legacy));
  CHECK(runner.ran == Ids{orphan});
}

TEST_CASE_METHOD(StreamsFixture, "captured work becomes a chain of nodes and is not queued") {
  Stream& stream = new_stream(StreamKind::blocking);
  streams.begin_capture(stream, graphs.create(), CaptureMode::global);
  submit(stream);
  submit(stream);
  const Graph& graph = graphs[streams.end_capture(stream)];
  const auto nodes = graph.in_order();
  REQUIRE(nodes.size() == 2);
  CHECK(graph.nodes.at(nodes[1]).after == std::vector{nodes[0]});
  CHECK(queue.operations().empty());
}

TEST_CASE_METHOD(StreamsFixture,
                 "using the legacy stream invalidates a blocking stream's capture") {
  Stream& stream = new_stream(StreamKind::blocking);
  streams.begin_capture(stream, graphs.create(), CaptureMode::relaxed);
  CHECK(error_of([&] { submit(legacy); }) == Error::stream_capture_implicit);
  CHECK(error_of([&] { streams.end_capture(stream); }) == Error::stream_capture_invalidated);
  CHECK(submit(stream) != 0);
}

TEST_CASE_METHOD(StreamsFixture, "a capture cannot end before the streams that it forked rejoin") {
  Stream &origin = new_stream(StreamKind::non_blocking),
         &fork = new_stream(StreamKind::non_blocking);
  const auto recorded_in = [](const Stream& stream) {
    return Event{.capture = stream.capture, .capture_tail = stream.capture_tail};
  };
  streams.begin_capture(origin, graphs.create(), CaptureMode::global);
  Streams::join_capture({}, fork, recorded_in(origin));
  submit(fork);

  SECTION("without the join") {
    CHECK(error_of([&] { streams.end_capture(origin); }) == Error::stream_capture_unjoined);
  }
  SECTION("with it") {
    Streams::join_capture({}, origin, recorded_in(fork));
    CHECK(graphs[streams.end_capture(origin)].nodes.size() == 1);
  }
}

TEST_CASE_METHOD(StreamsFixture, "a capture's mode says which threads may make calls that wait") {
  const auto unsafe_call = [&] { return error_of([&] { streams.forbid_unsafe_call(); }); };
  const auto check_mode = [&](CaptureMode mode, Error in_this_thread, Error in_another) {
    streams.begin_capture(new_stream(StreamKind::blocking), graphs.create(), mode);
    Error theirs = Error::unknown;
    std::thread([&] { theirs = unsafe_call(); }).join();
    CHECK(theirs == in_another);
    CHECK(unsafe_call() == in_this_thread);
    streams.abandon_captures();
  };
  constexpr Error refused = Error::stream_capture_unsupported;
  check_mode(CaptureMode::global, refused, refused);
  check_mode(CaptureMode::own_thread, refused, Error::none);
  check_mode(CaptureMode::relaxed, Error::none, Error::none);
}
