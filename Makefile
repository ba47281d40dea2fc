# docs/building.md lists the variables, such as LIBTORCH, GAN_CUDA_ARCHS and JOBS.
export BUILD ?= build

.PHONY: all demo python install package wheel test sanitize fuzz lint format clean configure

all: configure
	@scripts/build.sh gan-generate

demo: all
	"$(BUILD)/gan-generate" --seeds 0-3 --truncation 0.7 --outdir out

python: configure
	@scripts/build.sh gan_ops_python

install: all
	@scripts/install.sh

package: all
	cpack --config "$(BUILD)/CPackConfig.cmake" -B "$(BUILD)"
	@rm -rf "$(BUILD)/_CPack_Packages"

wheel:
	@scripts/wheel.sh

test: configure
	@scripts/build.sh all
	@scripts/test.sh

sanitize:
	@scripts/sanitize.sh

fuzz:
	@scripts/fuzz.sh

lint:
	@scripts/lint.sh $(FILES)

format:
	@scripts/lint.sh --format $(FILES)

clean:
	@if [ -f "$(BUILD)/build.ninja" ]; then cmake --build "$(BUILD)" --target clean; fi

configure:
	@scripts/configure.sh
