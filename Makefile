JOBS ?= $(shell nproc)

.PHONY: all demo test bench
all: configure-build
	cmake --build --preset default -j $(JOBS)

demo: all
	build/bin/tilehost run examples/pto_quantized_layer.cpp

test: configure-test
	cmake --build --preset default -j $(JOBS) --target all tests
	ctest --preset default -j $(JOBS)

bench: configure-bench
	cmake --build --preset default -j $(JOBS) --target bench

configure-%:
	@tools/install-packages $*
	cmake --preset default
