#include "device/host/lock.hpp"

namespace course::device {

constinit thread_local ThreadState this_thread;

}  // namespace course::device
