// System calls on pinned, managed and registered memory, part of which unfinished work uses.
#pragma once

#include "scenario.cuh"

#include <aio.h>
#include <fcntl.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <csignal>
#include <thread>

/// Gives `idle`, which has room for 8192 bytes, to each kind of call.
inline void make_every_kind_of_call(char* idle) {
  constexpr ssize_t size = 6000;
  const int zeros = open("/dev/zero", O_RDONLY);
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  iovec parts[] = {{idle, 100}, {idle + 100, size - 100}};
  msghdr message{.msg_iov = parts, .msg_iovlen = 2};

  EXPECT(pread(zeros, idle, size, 0) == size);
  EXPECT(readv(zeros, parts, 2) == size && preadv(zeros, parts, 2, 0) == size);
  EXPECT(syscall(SYS_read, zeros, idle, size) == size &&
         syscall(SYS_readv, zeros, parts, 2) == size);
  EXPECT(send(ends[0], idle, size, 0) == size && recv(ends[1], idle, size, MSG_WAITALL) == size);
  EXPECT(sendmsg(ends[0], &message, 0) == size && recvmsg(ends[1], &message, MSG_WAITALL) == size);
  EXPECT(getrandom(idle, 200, 0) == 200);
  EXPECT(stat("/", reinterpret_cast<struct stat*>(idle)) == 0);
  EXPECT(getcwd(idle, 4096) == idle && access(idle, F_OK) == 0);
  EXPECT(read(-1, idle, 1) == -1 && errno == EBADF);

  FILE* const file = fdopen(zeros, "rb");
  EXPECT(std::setvbuf(file, idle, _IOFBF, 4096) == 0 && std::fgetc(file) == 0);
  aiocb request{};
  request.aio_fildes = zeros, request.aio_buf = idle + 4096, request.aio_nbytes = 1000;
  request.aio_sigevent.sigev_notify = SIGEV_NONE;
  EXPECT(aio_read(&request) == 0);
  while (aio_error(&request) == EINPROGRESS) continue;
  EXPECT(aio_return(&request) == 1000);
  std::fclose(file);
}

LEGAL(system_calls_use_the_idle_part_of_a_pinned_page) {
  Pinned host(16384);
  Device data;
  cudaMemcpyAsync(host.p, data.p, bytes, cudaMemcpyDeviceToHost);
  make_every_kind_of_call(reinterpret_cast<char*>(host.p + n));
}

LEGAL(system_calls_come_from_a_thread_that_blocks_signals) {
  Managed data(16384);
  increment<<<1, n>>>(data.p);
  std::jthread worker([&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    make_every_kind_of_call(reinterpret_cast<char*>(data.p + n));
  });
}

LEGAL(system_calls_use_registered_memory_and_start_a_program) {
  alignas(65536) static int host[16384];
  cudaHostRegister(host, sizeof host, 0);
  increment<<<1, n>>>(host);
  make_every_kind_of_call(reinterpret_cast<char*>(host + n));
  EXPECT(std::system("head -c 100000 /dev/zero | cat >/dev/null") == 0);
  cudaHostUnregister(host);
}

MISTAKE(file_is_read_over_the_source_of_a_copy, "missing-wait", "byte 512") {
  Pinned host;
  Device data;
  cudaMemcpyAsync(data.p, host.p + n / 2, bytes / 2, cudaMemcpyHostToDevice);  // here
  EXPECT(pread(open("/dev/zero", O_RDONLY), host.p, bytes, 0) == bytes);       // here
}
