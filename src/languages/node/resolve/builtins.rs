//! Node's public built-in modules. The list is pinned: the `node:` prefix alone proves nothing.

const MODULES: &str = "assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector inspector/promises \
    module net os path path/posix path/win32 perf_hooks process punycode querystring readline readline/promises repl \
    stream stream/consumers stream/promises stream/web string_decoder sys timers timers/promises tls trace_events \
    tty url util util/types v8 vm wasi worker_threads zlib";

const PREFIXED_ONLY: [&str; 4] = ["sea", "sqlite", "test", "test/reporters"];

static SET: std::sync::LazyLock<rustc_hash::FxHashSet<&str>> =
    std::sync::LazyLock::new(|| MODULES.split(' ').collect());

pub fn contains(specifier: &str) -> bool {
    match specifier.strip_prefix("node:") {
        Some(name) => SET.contains(name) || PREFIXED_ONLY.contains(&name),
        None => SET.contains(specifier) || specifier == "bun" || specifier.starts_with("bun:"),
    }
}
