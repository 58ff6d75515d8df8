// Takes the place of the C library's functions where the filter of host/system_calls.hpp is not
// enough to let system calls use watched memory.
#include "device/host/system_calls.hpp"

#include <aio.h>
#include <dlfcn.h>
#include <sys/syscall.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <vector>

namespace {

using namespace course::device;
using Word = std::uintptr_t;

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// The C library's headers may define these functions inline. So ours have other names in C++, and
// the real names only as symbols.

/// Calls the C library's function with the buffers of a system call held open. The last arguments
/// are that call's, in terms of the function's own `a` to `f`.
#define WITH_BUFFERS_OF(Result, name, number, ...)                           \
  Result open_##name(Word, Word, Word, Word, Word, Word) __asm__(#name);     \
  Result open_##name(Word a, Word b, Word c, Word d, Word e, Word f) {       \
    static auto* const call = original<decltype(open_##name)>(#name);        \
    OpenBuffers buffers({number, {__VA_ARGS__}});                            \
    return static_cast<Result>(buffers.note_result(call(a, b, c, d, e, f))); \
  }
#define WITH_OPEN_BUFFERS(Result, name, number) \
  WITH_BUFFERS_OF(Result, name, number, a, b, c, d, e, f)

// A filter sees a call's arguments, but not the lists of buffers that they point to.

WITH_OPEN_BUFFERS(ssize_t, readv, SYS_readv)
WITH_OPEN_BUFFERS(ssize_t, writev, SYS_writev)
WITH_OPEN_BUFFERS(ssize_t, preadv, SYS_preadv)
WITH_OPEN_BUFFERS(ssize_t, pwritev, SYS_pwritev)
WITH_OPEN_BUFFERS(ssize_t, preadv64, SYS_preadv)
WITH_OPEN_BUFFERS(ssize_t, pwritev64, SYS_pwritev)
WITH_OPEN_BUFFERS(ssize_t, preadv2, SYS_preadv2)
WITH_OPEN_BUFFERS(ssize_t, pwritev2, SYS_pwritev2)
WITH_OPEN_BUFFERS(ssize_t, preadv64v2, SYS_preadv2)
WITH_OPEN_BUFFERS(ssize_t, pwritev64v2, SYS_pwritev2)
WITH_OPEN_BUFFERS(ssize_t, recvmsg, SYS_recvmsg)
WITH_OPEN_BUFFERS(ssize_t, sendmsg, SYS_sendmsg)
WITH_OPEN_BUFFERS(int, recvmmsg, SYS_recvmmsg)
WITH_OPEN_BUFFERS(int, sendmmsg, SYS_sendmmsg)
WITH_OPEN_BUFFERS(ssize_t, vmsplice, SYS_vmsplice)
WITH_OPEN_BUFFERS(ssize_t, process_vm_readv, SYS_process_vm_readv)
WITH_OPEN_BUFFERS(ssize_t, process_vm_writev, SYS_process_vm_writev)

long call_by_number(long number, Word, Word, Word, Word, Word, Word) __asm__("syscall");
long call_by_number(long number, Word a, Word b, Word c, Word d, Word e, Word f) {
  constexpr long largest_errno = 4095;
  const long result = make_system_call({number, {a, b, c, d, e, f}});
  if (result >= 0 || result < -largest_errno) return result;
  errno = static_cast<int>(-result);
  return -1;
}

// Linux kills a thread that has blocked the signal of a fault or of a trapped call. Programs often
// block every signal in their worker threads, so those three are left out.

namespace {

int mask_all_but_ours(decltype(sigprocmask)* call, int how, const sigset_t* set, sigset_t* old) {
  if (set == nullptr || how == SIG_UNBLOCK) return call(how, set, old);
  sigset_t allowed = *set;
  for (const int signal : {SIGSEGV, SIGTRAP, SIGSYS}) sigdelset(&allowed, signal);
  return call(how, &allowed, old);
}

}  // namespace

int mask_process(int how, const sigset_t* set, sigset_t* old) __asm__("sigprocmask");
int mask_process(int how, const sigset_t* set, sigset_t* old) {
  static auto* const call = original<decltype(sigprocmask)>("sigprocmask");
  return mask_all_but_ours(call, how, set, old);
}

int mask_thread(int how, const sigset_t* set, sigset_t* old) __asm__("pthread_sigmask");
int mask_thread(int how, const sigset_t* set, sigset_t* old) {
  static auto* const call = original<decltype(sigprocmask)>("pthread_sigmask");
  return mask_all_but_ours(call, how, set, old);
}

// The threads behind the C library's asynchronous I/O block every signal in a way of their own. So
// a request on guarded memory is carried out at once, by the thread that makes it.

int start_requests(int mode, aiocb* const* list, int count, sigevent* done) __asm__("lio_listio");

namespace {

bool complete_if_guarded(aiocb* request, int operation) {
  if (operation == LIO_NOP) return false;
  const auto* const buffer = const_cast<const void*>(request->aio_buf);
  if (!is_guarded(buffer)) return false;
  const bool reads = operation == LIO_READ;
  SystemCall call{reads ? SYS_pread64 : SYS_pwrite64,
                  {Word(request->aio_fildes), reinterpret_cast<Word>(buffer), request->aio_nbytes,
                   Word(request->aio_offset)}};
  long result = make_system_call(call);
  if (result == -ESPIPE) result = make_system_call({reads ? SYS_read : SYS_write, call.arguments});
  request->__return_value = std::max(result, -1L);
  request->__error_code = static_cast<int>(std::max(-result, 0L));
  start_requests(LIO_NOWAIT, nullptr, 0, &request->aio_sigevent);  // an empty list only notifies
  return true;
}

}  // namespace

int start_requests(int mode, aiocb* const* list, int count, sigevent* done) {
  static auto* const call = original<decltype(start_requests)>("lio_listio");
  std::vector<aiocb*> left(list, list + std::max(count, 0));
  for (aiocb*& request : left) {
    if (request != nullptr && complete_if_guarded(request, request->aio_lio_opcode))
      request = nullptr;
  }
  return call(mode, left.data(), count, done);
}

int start_read(aiocb* request) __asm__("aio_read");
int start_read(aiocb* request) {
  static auto* const call = original<decltype(start_read)>("aio_read");
  return complete_if_guarded(request, LIO_READ) ? 0 : call(request);
}

int start_write(aiocb* request) __asm__("aio_write");
int start_write(aiocb* request) {
  static auto* const call = original<decltype(start_write)>("aio_write");
  return complete_if_guarded(request, LIO_WRITE) ? 0 : call(request);
}

// With 64-bit file offsets, which are the only kind here, a program calls them by these names.
[[gnu::alias("lio_listio")]] decltype(start_requests) start_requests64 __asm__("lio_listio64");
[[gnu::alias("aio_read")]] decltype(start_read) start_read64 __asm__("aio_read64");
[[gnu::alias("aio_write")]] decltype(start_write) start_write64 __asm__("aio_write64");

// Where there is no filter, as in an emulator, these keep the commonest calls working.

WITH_OPEN_BUFFERS(ssize_t, read, SYS_read)
WITH_OPEN_BUFFERS(ssize_t, write, SYS_write)
WITH_OPEN_BUFFERS(ssize_t, pread, SYS_pread64)
WITH_OPEN_BUFFERS(ssize_t, pwrite, SYS_pwrite64)
WITH_OPEN_BUFFERS(ssize_t, pread64, SYS_pread64)
WITH_OPEN_BUFFERS(ssize_t, pwrite64, SYS_pwrite64)
WITH_OPEN_BUFFERS(ssize_t, recvfrom, SYS_recvfrom)
WITH_OPEN_BUFFERS(ssize_t, sendto, SYS_sendto)
WITH_OPEN_BUFFERS(ssize_t, getrandom, SYS_getrandom)
WITH_BUFFERS_OF(ssize_t, recv, SYS_recvfrom, a, b, c)
WITH_BUFFERS_OF(ssize_t, send, SYS_sendto, a, b, c)
WITH_BUFFERS_OF(int, stat, SYS_newfstatat, 0, a, b)
WITH_BUFFERS_OF(int, lstat, SYS_newfstatat, 0, a, b)
WITH_BUFFERS_OF(int, fstat, SYS_fstat, a, b)

std::size_t read_stream(void* to, std::size_t size, std::size_t count,
                        FILE* stream) __asm__("fread");
std::size_t read_stream(void* to, std::size_t size, std::size_t count, FILE* stream) {
  static auto* const call = original<decltype(read_stream)>("fread");
  OpenBuffers buffers({SYS_read, {0, reinterpret_cast<Word>(to), size * count}});
  const std::size_t done = call(to, size, count, stream);
  buffers.note_result(static_cast<long>(done * size));
  return done;
}

std::size_t write_stream(const void* from, std::size_t size, std::size_t count,
                         FILE* stream) __asm__("fwrite");
std::size_t write_stream(const void* from, std::size_t size, std::size_t count, FILE* stream) {
  static auto* const call = original<decltype(write_stream)>("fwrite");
  OpenBuffers buffers({SYS_write, {0, reinterpret_cast<Word>(from), size * count}});
  const std::size_t done = call(from, size, count, stream);
  buffers.note_result(static_cast<long>(done * size));
  return done;
}
