# Short names for the usual work. CMake does the building, in build/.
BUILD ?= build
JOBS ?= $(shell nproc)
build = cmake --build $(BUILD) --parallel $(JOBS)
MAKEFLAGS += --no-print-directory

# Targets that CMake defines under the same name.
passed_on = bench bench-gpu gpu-resources test-device-full

.PHONY: all configure demo test lint clean $(passed_on)

all: configure
	@$(build)

# Configuring each time finds the compilers and libraries that were installed since the last.
configure:
	@cmake -S . -B $(BUILD) $(CMAKE_FLAGS)

demo:
	@scripts/install-packages build
	@$(MAKE) all
	@examples/demo $(BUILD)

test:
	@scripts/install-packages build test
	@$(MAKE) all
	@$(build) --target tests
	@ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure $(CTEST_FLAGS)

# `make lint FILES=src/cli` checks only these paths.
lint:
	@scripts/install-packages build lint
	@scripts/lint $(FILES)

$(passed_on): all
	@$(build) --target $@

clean:
	rm -rf $(BUILD)
