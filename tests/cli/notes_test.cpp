#include "harness.hpp"

namespace course::test {

TEST_CASE("A note is listed in the report with its line, and changes no exit code") {
  const support::ScratchFolder folder;
  support::write_file(folder.path() / "a.cu", R"(int main() {
  char host[64], *device = nullptr;
  cudaMalloc(&device, 64);
  cudaMemcpy(host, device, 64, cudaMemcpyDeviceToHost);
  cudaFree(device);
})");
  const auto outcome = run_course(
      {"run", folder.path() / "a.cu", "--device", "sim", "--report", folder.path() / "a.json"});
  const json report = json::parse(support::read_file(folder.path() / "a.json"));
  CHECK(outcome.ok());
  CHECK(report.at("ending") == "exit");
  CHECK(report.at("findings").empty());
  REQUIRE(report.at("notes").size() == 1);
  CHECK(report.at("notes")[0].at("kind") == "unwritten-copy");
  CHECK(report.at("notes")[0].at("locations")[0].at("line") == 4);
}

TEST_CASE("A failed check shows the notes that may explain it, and no remarks") {
  const support::ScratchFolder folder;
  support::write_file(folder.path() / "scale.cu", solution_with("if (n == 0) return;", R"(
  char host[64], *device = nullptr;
  cudaMalloc(&device, 64);
  cudaMemcpy(host, device, 64, cudaMemcpyDeviceToHost);
  cudaEvent_t event = nullptr;
  float milliseconds = 0;
  cudaEventCreate(&event);
  cudaEventRecord(event);
  cudaEventSynchronize(event);
  cudaEventElapsedTime(&milliseconds, event, event);
  factor = 0;)"));
  support::write_file(folder.path() / "architectures.txt", "sm_86\n");
  const auto outcome = run_course({"lesson", "02", "--from", folder.path(), "--check", "tail"});
  CHECK(outcome.code == 1);
  CHECK_THAT(unfolded(outcome.out), ContainsSubstring("bytes that nothing has written") &&
                                        !ContainsSubstring("Event times are simulated"));
}

}  // namespace course::test
