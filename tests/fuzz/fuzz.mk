# libFuzzer on each driver. For example: make fuzz DRIVERS=states SECONDS=60. Put what it finds in tests/fuzz/found.

DRIVERS := layers grooms states captures histories
SECONDS := 1200
FUZZER := target/fuzz/$(ARCH)-unknown-linux-gnu/release/fuzz

.PHONY: fuzz fuzzer

fuzz: fuzzer
	set -e; for driver in $(DRIVERS); do \
		mkdir -p build/fuzz/$$driver; \
		SINEW_FUZZ=$$driver $(FUZZER) build/fuzz/$$driver -artifact_prefix=build/fuzz/$$driver- -max_len=400 \
			-len_control=0 -timeout=5 -rss_limit_mb=2000 -max_total_time=$(SECONDS); \
	done

fuzzer: build/bin/cargo-fuzz
	build/bin/cargo-fuzz build --fuzz-dir tests/fuzz --target-dir target/fuzz --sanitizer none --release \
		--codegen-units 16 --no-trace-compares

build/bin/cargo-fuzz:
	cargo install --locked --debug --root build cargo-fuzz
