#include "device/host/system_call_table.hpp"

#include <sys/syscall.h>

#include <initializer_list>

namespace course::device {
namespace {

using Arguments = std::initializer_list<unsigned>;
using Data = SystemCallShape::Data;

/// A call whose pointers lead to small objects, such as a path or a struct.
constexpr SystemCallShape uses(long number, Arguments pointers) {
  SystemCallShape shape{number};
  for (const unsigned argument : pointers) shape.pointers |= 1U << argument;
  return shape;
}

constexpr SystemCallShape sends(long number, Data data, unsigned argument, Arguments others = {}) {
  return {number, uses(number, others).pointers | 1U << argument, data, argument, false};
}

constexpr SystemCallShape fills(long number, Data data, unsigned argument, Arguments others = {}) {
  return {number, uses(number, others).pointers | 1U << argument, data, argument, true};
}

// clang-format off
constexpr SystemCallShape shapes[] = {
    // Data
    fills(SYS_read, Data::buffer, 1),             sends(SYS_write, Data::buffer, 1),
    fills(SYS_pread64, Data::buffer, 1),          sends(SYS_pwrite64, Data::buffer, 1),
    fills(SYS_readv, Data::parts, 1),             sends(SYS_writev, Data::parts, 1),
    fills(SYS_preadv, Data::parts, 1),            sends(SYS_pwritev, Data::parts, 1),
    fills(SYS_preadv2, Data::parts, 1),           sends(SYS_pwritev2, Data::parts, 1),
    fills(SYS_recvfrom, Data::buffer, 1, {4, 5}), sends(SYS_sendto, Data::buffer, 1, {4}),
    fills(SYS_recvmsg, Data::message, 1),         sends(SYS_sendmsg, Data::message, 1),
    fills(SYS_recvmmsg, Data::messages, 1, {4}),  sends(SYS_sendmmsg, Data::messages, 1),
    fills(SYS_process_vm_readv, Data::parts, 1, {3}),
    sends(SYS_process_vm_writev, Data::parts, 1, {3}),
    fills(SYS_mq_timedreceive, Data::buffer, 1, {3, 4}),
    sends(SYS_mq_timedsend, Data::buffer, 1, {4}),
    fills(SYS_getrandom, Data::buffer, 0),        sends(SYS_vmsplice, Data::parts, 1),
    fills(SYS_getdents64, Data::buffer, 1),       fills(SYS_getcwd, Data::buffer, 0),
    fills(SYS_readlinkat, Data::buffer, 2, {1}),
    uses(SYS_msgrcv, {1}), uses(SYS_msgsnd, {1}), uses(SYS_sendfile, {2}), uses(SYS_splice, {1, 3}),
    uses(SYS_copy_file_range, {1, 3}), uses(SYS_ioctl, {2}), uses(SYS_fcntl, {2}),

    // Files
    uses(SYS_openat, {1}), uses(SYS_fstat, {1}), uses(SYS_newfstatat, {1, 2}),
    uses(SYS_statx, {1, 4}), uses(SYS_statfs, {0, 1}), uses(SYS_fstatfs, {1}),
    uses(SYS_faccessat, {1}), uses(SYS_mkdirat, {1}), uses(SYS_mknodat, {1}),
    uses(SYS_unlinkat, {1}), uses(SYS_renameat, {1, 3}), uses(SYS_renameat2, {1, 3}),
    uses(SYS_linkat, {1, 3}), uses(SYS_symlinkat, {0, 2}), uses(SYS_fchmodat, {1}),
    uses(SYS_fchownat, {1}), uses(SYS_utimensat, {1, 2}), uses(SYS_truncate, {0}),
    uses(SYS_chdir, {0}), uses(SYS_pipe2, {0}), uses(SYS_memfd_create, {0}),
    uses(SYS_inotify_add_watch, {1}), uses(SYS_getxattr, {0, 1, 2}), uses(SYS_lgetxattr, {0, 1, 2}),
    uses(SYS_fgetxattr, {1, 2}), uses(SYS_setxattr, {0, 1, 2}), uses(SYS_lsetxattr, {0, 1, 2}),
    uses(SYS_fsetxattr, {1, 2}), uses(SYS_listxattr, {0, 1}), uses(SYS_llistxattr, {0, 1}),
    uses(SYS_flistxattr, {1}),

    // Sockets
    uses(SYS_socketpair, {3}), uses(SYS_bind, {1}), uses(SYS_connect, {1}),
    uses(SYS_accept, {1, 2}), uses(SYS_accept4, {1, 2}), uses(SYS_getsockname, {1, 2}),
    uses(SYS_getpeername, {1, 2}), uses(SYS_getsockopt, {3, 4}), uses(SYS_setsockopt, {3}),

    // Waiting
    uses(SYS_futex, {0}), uses(SYS_ppoll, {0, 2}), uses(SYS_pselect6, {1, 2, 3, 4}),
    uses(SYS_epoll_ctl, {3}), uses(SYS_epoll_pwait, {1}), uses(SYS_wait4, {1, 3}),
    uses(SYS_waitid, {2, 4}), uses(SYS_semop, {1}), uses(SYS_semtimedop, {1, 3}),
    uses(SYS_nanosleep, {0, 1}), uses(SYS_clock_nanosleep, {2, 3}),
    uses(SYS_rt_sigtimedwait, {0, 1, 2}),

    // Time, and facts about the process
    uses(SYS_clock_gettime, {1}), uses(SYS_clock_getres, {1}), uses(SYS_gettimeofday, {0, 1}),
    uses(SYS_times, {0}), uses(SYS_getitimer, {1}), uses(SYS_setitimer, {1, 2}),
    uses(SYS_timer_gettime, {1}), uses(SYS_timer_settime, {2, 3}), uses(SYS_timerfd_gettime, {1}),
    uses(SYS_timerfd_settime, {2, 3}), uses(SYS_uname, {0}), uses(SYS_sysinfo, {0}),
    uses(SYS_getrusage, {1}), uses(SYS_prlimit64, {2, 3}), uses(SYS_getrlimit, {1}),
    uses(SYS_getgroups, {1}), uses(SYS_getresuid, {0, 1, 2}), uses(SYS_getresgid, {0, 1, 2}),
    uses(SYS_getcpu, {0, 1}), uses(SYS_sched_getaffinity, {2}), uses(SYS_sched_setaffinity, {2}),
    uses(SYS_sched_getparam, {1}), uses(SYS_rt_sigpending, {0}), uses(SYS_prctl, {1}),
    uses(SYS_mincore, {2}),

#if defined(__x86_64__)
    // Older forms, which Arm never had
    fills(SYS_readlink, Data::buffer, 1, {0}), fills(SYS_getdents, Data::buffer, 1),
    uses(SYS_open, {0}), uses(SYS_creat, {0}), uses(SYS_stat, {0, 1}), uses(SYS_lstat, {0, 1}),
    uses(SYS_access, {0}), uses(SYS_mkdir, {0}), uses(SYS_rmdir, {0}), uses(SYS_unlink, {0}),
    uses(SYS_rename, {0, 1}), uses(SYS_link, {0, 1}), uses(SYS_symlink, {0, 1}),
    uses(SYS_chmod, {0}), uses(SYS_chown, {0}), uses(SYS_pipe, {0}), uses(SYS_poll, {0}),
    uses(SYS_select, {1, 2, 3, 4}), uses(SYS_epoll_wait, {1}), uses(SYS_time, {0}),
#endif
};
// clang-format on

}  // namespace

std::span<const SystemCallShape> system_call_shapes() { return shapes; }

}  // namespace course::device
