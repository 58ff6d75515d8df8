# What `scripts/course arm` runs on this machine: a compiler for Arm, and an emulator. Installed on
# first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_impl_linux-aarch64=15.2
  - qemu-execve-aarch64=10.2.2
