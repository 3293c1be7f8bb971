# make                   build the library and build/bin/hopsize
# make demo [FILE=PATH]  compute Whisper's features of a recording, and draw it
# make wasm              build the npm package in dist/js
# make web               build the example page, and serve it
# make test | lint | sanitize | bench | dist
# make test-all          the slow checks, which .ci/run leaves out
# All but plain `make` first install what they are missing. See docs/building.md.

BUILD ?= build
JOBS ?= $(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
FUZZ_SECONDS ?= 15
export CMAKE_GENERATOR ?= Ninja
export HOPSIZE_BUILD := $(abspath $(BUILD))
export ONNXRUNTIME_ROOT ?= $(HOPSIZE_BUILD)/tools/onnxruntime

# The name reaches the demo as it was typed, past make's expansion and the shell's.
unexport FILE
export DEMO_FILE := $(value FILE)

CONFIGURE = cmake -S . -B "$(BUILD)" $(CMAKE_FLAGS)
COMPILE = cmake --build "$(BUILD)" --parallel $(JOBS)

SUITES = test-thorough test-huge test-cluster
SLOW = lint-alone sanitize-thread $(SUITES) test-arm test-embedding test-packages \
  test-windows test-macos test-wasm test-engines test-makers lint-workflow

.PHONY: all demo configure-all stub test $(SUITES) test-all lint lint-alone sanitize test-arm \
  test-embedding sources dist test-packages test-windows test-macos lint-workflow bench clean \
  wasm site web test-wasm ggml-examples test-engines bench-engines test-makers

all:
	$(CONFIGURE)
	$(COMPILE)

demo:
	@scripts/install-packages.sh build $(if $(DEMO_FILE),,speech)
	$(CONFIGURE) -DHOPSIZE_CLI=ON
	$(COMPILE) --target hopsize_cli
	@scripts/demo.sh "$$DEMO_FILE"

configure-all test $(SUITES) test-windows test-macos bench: export HOPSIZE_WGPU_LIBRARY ?= $(CURDIR)/.venv/wgpu/libwgpu_native-release.so

# One build folder serves the C++ tests, the Python tests and the linters.
configure-all:
	@scripts/install-packages.sh build speech test
	@scripts/make-venv.sh
	@scripts/install-tools.sh onnxruntime || echo "Going on without ONNX Runtime's headers."
	$(CONFIGURE) -DHOPSIZE_CLI=ON -DHOPSIZE_TESTS=ON -DHOPSIZE_PYTHON=ON \
	  -DPython_EXECUTABLE="$(CURDIR)/.venv/bin/python"

test $(SUITES): configure-all
	$(COMPILE)
	@scripts/test.sh $(or $(patsubst test-%,%,$(filter test-%,$@)),quick) $(JOBS)

# One at a time, since Ray gives up on a node that is slow to start.
test-all:
	$(MAKE) --jobs 1 --keep-going $(SLOW)

# The type checkers need the extension's stub and the options' types, which are generated.
stub: configure-all
	$(COMPILE) --target hopsize_stub print_option_types

lint: stub
	@scripts/install-packages.sh lint mingw
	@scripts/install-tools.sh js whisper
	@scripts/lint.sh $(JOBS)

# Only a file that is read alone shows that it lacks an include.
lint-alone: stub
	@scripts/install-packages.sh lint mingw
	@scripts/install-tools.sh js whisper
	$(MAKE) configure-all BUILD="$(BUILD)/alone" CMAKE_FLAGS="$(CMAKE_FLAGS) -DHOPSIZE_UNITY=OFF"
	@scripts/lint.sh $(JOBS) "$(BUILD)/alone"

sanitize: sanitize-address sanitize-thread

sanitize-%:
	@scripts/install-packages.sh build speech test sanitize
	@scripts/sanitize.sh $* $(JOBS) $(FUZZ_SECONDS)

test-arm:
	@scripts/install-packages.sh build speech arm
	@scripts/test-arm.sh $(JOBS)

test-embedding:
	@scripts/install-packages.sh build
	@scripts/test-embedding.sh $(JOBS)

# Of what the wheels bundle. The LGPL asks that they go wherever the wheels do.
sources:
	@scripts/install-packages.sh build dist
	@packaging/fetch-sources.sh "$(BUILD)/sources"
	mkdir -p dist
	tar --create --gzip --dereference --file dist/hopsize-bundled-sources.tgz -C "$(BUILD)" sources

dist: configure-all sources
	@JOBS=$(JOBS) packaging/dist.sh

test-packages: dist all
	@scripts/install-packages.sh root
	@scripts/check-packages.sh

test-windows: configure-all sources all
	@scripts/install-packages.sh mingw wine
	@scripts/test-windows.sh $(JOBS)

test-macos: configure-all sources
	@scripts/test-macos.sh $(JOBS)

wasm:
	@scripts/install-packages.sh build
	@scripts/build-wasm.sh $(JOBS)

site: wasm
	$(CONFIGURE) -DHOPSIZE_CLI=ON
	$(COMPILE) --target hopsize_cli
	@scripts/build-site.sh

web: site
	python3 -m http.server --bind 127.0.0.1 --directory "$(BUILD)/web"

test-wasm: stub site
	@scripts/install-packages.sh googletest
	@scripts/test-wasm.sh $(JOBS)

ggml-examples: configure-all
	$(COMPILE) --target hopsize hopsize_cli hopsize_onnxruntime hopsize_python
	@scripts/build-ggml-examples.sh

test-engines: ggml-examples
	PYTHONPATH="$$HOPSIZE_BUILD/python" .venv/bin/python -m pytest -q -ra tests/engines

test-makers: configure-all
	$(COMPILE) --target hopsize_python
	.venv/bin/python -m pip install --quiet --no-deps --upgrade --target "$(BUILD)/makers" \
	  --requirement tests/makers/requirements.txt
	PYTHONPATH="$$HOPSIZE_BUILD/python:$$HOPSIZE_BUILD/makers" .venv/bin/python -m pytest -q -ra tests/makers

# conda-forge's whisper.cpp needs its own, newer C++ library.
bench-engines: ggml-examples wasm
	$(COMPILE) --target time_128_bits
	PYTHONPATH="$$HOPSIZE_BUILD/python" LD_PRELOAD="$$HOPSIZE_BUILD/tools/whisper/lib/libstdc++.so.6" \
	  .venv/bin/python -m bench.engines $(ARGS)

lint-workflow: configure-all
	@scripts/install-packages.sh lint
	@scripts/install-tools.sh actionlint
	"$(BUILD)/tools/actionlint/bin/actionlint"
	for system in linux windows macos; do \
	  .venv/bin/cibuildwheel --print-build-identifiers --platform $$system || exit; done

bench: configure-all
	@scripts/install-packages.sh bench
	$(COMPILE) --target hopsize_python hopsize_cli
	PYTHONPATH="$$HOPSIZE_BUILD/python" .venv/bin/python -m bench $(ARGS)

clean:
	cmake --build "$(BUILD)" --target clean
