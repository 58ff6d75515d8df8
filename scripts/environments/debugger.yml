# What the debugger links: libdw reads DWARF, and libedit edits the prompt. Installed on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - elfutils=0.194
  - libedit=3.1
