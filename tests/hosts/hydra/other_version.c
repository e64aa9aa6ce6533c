// Preloaded, it stands for another release of the library in the same host.
const char *sinew_version(void) { return "0.0.0-other"; }
