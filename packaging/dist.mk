# `make dist`: the wheel and the C SDK for Linux, from one build of the library.

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
ARCH := $(shell uname -m)
# Before 1.0, each minor version may change the ABI.
SONAME := libsinew.so.$(basename $(VERSION))
PLATFORM := manylinux_2_28
WHEEL := dist/sinew_cfx-$(VERSION)-py3-none-$(PLATFORM)_$(ARCH).whl
SDK := dist/sinew-sdk-$(VERSION)-$(PLATFORM)_$(ARCH).tar.gz
NOTICES := bindings/python/sinew/NOTICES.txt
TRIPLE := $(ARCH)-unknown-linux-gnu
COMPILED := target/dist/$(TRIPLE)/release/deps

.PHONY: dist

dist: $(WHEEL) $(SDK)

$(WHEEL): $(SOURCES) $(NOTICES) packaging/dist.mk .venv/.tools \
		$(shell find bindings/python -name '*.py' -not -path '*/_native/*')
	PATH="$(CURDIR)/$(BIN):$$PATH" maturin build --release --locked --zig --compatibility $(PLATFORM) \
		--auditwheel check --target $(TRIPLE) --target-dir target/dist --out $(@D) \
		-- --crate-type staticlib -C link-arg=-Wl,-soname,$(SONAME)

$(SDK): $(WHEEL) $(wildcard include/* packaging/sdk/*) packaging/seal_archive.sh
	rm -rf build/sdk
	mkdir -p build/sdk
	packaging/seal_archive.sh $(COMPILED)/libsinew.a build/sdk/libsinew.a
	$(BIN)/cmake -S packaging/sdk -B build/sdk --log-level=WARNING -DVERSION=$(VERSION) -DSONAME=$(SONAME) \
		-DSHARED_LIBRARY="$(CURDIR)/$(COMPILED)/libsinew.so" -DSTATIC_LIBRARY="$(CURDIR)/build/sdk/libsinew.a" \
		-DNOTICES="$(CURDIR)/$(NOTICES)" -DCPACK_PACKAGE_FILE_NAME=$(notdir $(SDK:.tar.gz=))
	$(BIN)/cmake --build build/sdk --target package
	mv build/sdk/$(@F) $@

$(NOTICES): Cargo.lock packaging/notices.py | $(BIN)/pip
	$(BIN)/python packaging/notices.py $@
