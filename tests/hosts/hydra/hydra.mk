# The Hydra procedural in real OpenUSD. micromamba installs that, with an X server and a software OpenGL for Storm.

USD := $(CURDIR)/build/usd
USD_PACKAGES := openusd=25.11 python=3.11 numpy pytest mesa-llvmpipe xorg-xvfb-server
HYDRA := $(CURDIR)/build/hydra
USD_PYTHON := PATH="$(USD)/bin:$$PATH" PXR_PLUGINPATH_NAME=$(HYDRA)/plugin \
	PYTHONPATH=bindings/python:benches:tests/hosts/hydra:$(HYDRA) $(USD)/bin/python

.PHONY: hydra test-hydra bench-hydra picture-hydra

test-hydra: hydra
	$(USD_PYTHON) -m pytest tests/hosts/hydra

bench-hydra: hydra
	$(USD_PYTHON) benches/hydra.py

picture-hydra: hydra
	$(USD_PYTHON) tests/hosts/hydra/picture.py docs/hydra.jpg

hydra: library $(PACKAGE) .venv/.tools build/usd/.installed
	$(BIN)/cmake -S tests/hosts/hydra -B $(HYDRA) -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH=$(USD) \
		-DPython3_ROOT_DIR=$(USD)
	$(BIN)/cmake --build $(HYDRA) --parallel 2
	$(BIN)/cmake --install $(HYDRA) --prefix $(HYDRA)/plugin

build/usd/.installed:
	rm -rf $(USD)
	micromamba create --yes --quiet --prefix $(USD) --override-channels --channel conda-forge $(USD_PACKAGES)
	touch $@
