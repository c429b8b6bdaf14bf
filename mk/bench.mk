# make bench [PARTS=engine,grade] [KERNEL=tiled] [FAULTY=folder] [STUDENTS=300]; docs/benchmarks.md explains them.

NEEDS_bench := bench

$(BUILD)/bench/run_kernel_opencl: $(BUILD)/bench/run_kernel_opencl.o
	@$(CC) $(CFLAGS) $(LDFLAGS) $< -o $@ -lOpenCL

bench_option = $(if $(call given,$1),--$2 '$(call given,$1)')

.PHONY: bench
bench: setup
	@$(MAKE) -s $(BUILD)/bench/run_kernel_opencl $(BUILD)/mutants $(BUILD)/tests/batch/make_class
	@python3 bench/bench.py --build $(BUILD) $(call bench_option,PARTS,parts) $(call bench_option,KERNEL,kernel) \
		$(call bench_option,FAULTY,faulty) $(call bench_option,STUDENTS,students)
