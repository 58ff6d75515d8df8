# shellcheck shell=bash
# scripts/course help: every command. Needs no set-up.

cat <<'HELP'
Study
  make                 set up, then show progress and the next step
  make lesson-05       grade my answer to lesson 05 (lesson-5 works too)
  make solution-05     grade the reference answer
  make watch           grade again on every save
  make hint-05         show one more hint
  make debug-05        step through the first case that my answer fails
  make trace-05        replay my answer's first failing case, as a web page
  make reset-05        restore the starter, and keep a backup of my answer
  make drills          list the drills: practice on a blank page
  make drill-box-blur  grade one (hint-, reset-, debug- and trace- take names)
  make routes          list the routes: other orders, with drills on the way
  make route-ml        follow one of them
  make grade           grade my answers to all lessons
  make bench           time my answers beside NVIDIA's libraries (bench-09: one)
  make shell           a shell where nvcc and ./a.out work, even with no GPU
  make docs            build the lessons as a web site
  Add DEVICE=auto, gpu, sim or sim:sm_90 to choose where kernels run.

Any CUDA program (add --help for the options)
  scripts/course run FILE.cu       build it, run it and name its mistakes
  scripts/course run SCRIPT.py     the same for Python, or for a built program
  scripts/course run --profile ... each kernel's time, limiter and costly lines
  scripts/course compare A.cu B.cu which is faster, and what differs
  scripts/course debug FILE.cu     step through its kernels, and see variables
  scripts/course trace FILE.cu     replay its run, step by step, as a web page
  scripts/course why FILE.cu a[7]  how that element got its value
  scripts/course inspect BINARY    what it embeds, and what each GPU would run
  scripts/course explain FILE.cu   source, PTX and SASS side by side
  scripts/course table gpus        the GPUs; also sass and ptx, for the opcodes
  scripts/course ncu ./a.out       profile it on your GPU with Nsight Compute
  scripts/course exec COMMAND      run nvcc or another tool, with no flag added
  scripts/course fetch headers     cuBLAS, cuRAND and NVTX for make shell

Teaching
  scripts/course grade --submissions DIR   grade one folder for each student
  scripts/course export DIR                write a copy without the solutions

Upkeep
  make doctor          check the driver, toolkit and tools
  make setup           choose the toolchain anew
  make update          fetch a newer course, and keep my answers
  make clean           delete build/, and keep answers, progress and backups
  make test            test the course itself
  make test-all        also every known answer, seed and mutant (slow)
  make lint            check the course's code; make format lays it out
  scripts/course cublas            fetch cuBLAS, for lesson 06 and make bench
  scripts/course verify 05         test a lesson's checks on its known answers
  scripts/course mutate 05         test them on small changes of the solution
  scripts/course check-text 05     hold a lesson's text to real files and output
  scripts/course latency 05        time a save to its verdict, beside plain nvcc
  scripts/course benchmark         measure the simulator and every verdict
  scripts/course sanitize address  test under ASan and UBSan (thread: TSan)
  scripts/course testsite          try the book in a headless browser
  scripts/course testdebugger      hold the debugger to cuda-gdb's transcripts
  scripts/course notebook          run the notebook with no browser
  scripts/course arm               test the simulator for Arm, under QEMU
  scripts/course fuzz              fuzz the readers of binaries and PTX
  scripts/course package           pack run, inspect and explain as an archive
HELP
