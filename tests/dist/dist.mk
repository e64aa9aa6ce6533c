# What `make dist` builds, as its users meet it. micromamba installs glibc 2.28 and the oldest supported Python.

.PHONY: test-dist

test-dist: dist build/glibc/.installed
	PATH="$(CURDIR)/$(BIN):$$PATH" SINEW_WHEEL=$(WHEEL) SINEW_SDK=$(SDK) pytest tests/dist -n 2 --dist loadfile $(ARGS)

build/glibc/.installed:
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix $(CURDIR)/$(@D) --override-channels --channel conda-forge \
		sysroot_linux-64=2.28 python=3.10
	touch $@
