JOBS ?= $(shell nproc)

.PHONY: all demo test bench
all: configure-build
	cmake --build --preset default -j $(JOBS)

demo: all
	build/bin/tilehost run examples/pto_quantized_layer.cpp

test: configure-test build/venv/ready
	cmake --build --preset default -j $(JOBS) --target all tests
	PATH="$(CURDIR)/build/venv/bin:$$PATH" ctest --preset default -j $(JOBS)

bench: configure-bench
	cmake --build --preset default -j $(JOBS) --target bench

configure-%:
	@tools/install-packages $*
	cmake --preset default

build/venv/ready: tests/requirements.txt | configure-test
	python3 -m venv build/venv
	build/venv/bin/pip install --quiet -r $<
	touch $@
