# `make run` builds the program and runs it.
SYSTEM = $(shell uname -s | tr A-Z a-z)
CUBINS = $(foreach cc,80 90,-gencode arch=compute_$(cc),code=sm_$(cc))

out/hello-$(SYSTEM): hello.cu
	mkdir -p out
	nvcc $(CUBINS) hello.cu -o $@

.PHONY: run
run: out/hello-$(SYSTEM)
	CUDA_DISABLE_PTX_JIT=1 out/hello-$(SYSTEM)
