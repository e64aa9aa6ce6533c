# The extension in real, headless Blender. micromamba installs the Python and the X libraries that `bpy` needs.

BLENDER := $(CURDIR)/build/blender
BLENDER_PACKAGES := python=3.11 pip libgl libxkbcommon xorg-libsm xorg-libxfixes xorg-libxi xorg-libxrender
BLENDER_PYTHON := LD_LIBRARY_PATH=$(BLENDER)/lib PYTHONPATH=benches:examples:tests/hosts/blender $(BLENDER)/bin/python
EXTENSION := build/extension/.built

.PHONY: blender test-blender bench-blender picture-blender

blender: $(EXTENSION)

test-blender: $(EXTENSION)
	$(BLENDER_PYTHON) -m pytest tests/hosts/blender

bench-blender: $(EXTENSION)
	taskset --cpu-list 0 env $(BLENDER_PYTHON) benches/blender.py

picture-blender: $(EXTENSION)
	$(BLENDER_PYTHON) tests/hosts/blender/picture.py docs/blender.jpg

$(EXTENSION): $(WHEEL) $(wildcard bindings/blender/*.py bindings/blender/*/*.*) build/blender/.installed
	rm -rf $(@D)
	$(BLENDER_PYTHON) bindings/blender/build.py $(WHEEL) $(@D)
	touch $@

build/blender/.installed:
	rm -rf $(BLENDER)
	micromamba create --yes --quiet --prefix $(BLENDER) --override-channels --channel conda-forge $(BLENDER_PACKAGES)
	$(BLENDER)/bin/pip install --quiet --root-user-action ignore bpy==5.0.1 pytest
	touch $@
