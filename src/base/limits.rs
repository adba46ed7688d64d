//! Every compiled-in bound. They count work, never time, so that output stays deterministic.

const MIB: usize = 1 << 20;

pub const SOURCE_FILES: usize = 250_000;
pub const VIEW_ENTRIES: usize = 4_000_000;
pub const FILE_BYTES: usize = 8 * MIB;
pub const FILE_ANCHORS: usize = 262_144;
pub const FILE_BODIES: usize = 65_536;
pub const FILE_IMPORTS: usize = 65_536;
pub const SPECIFIER_BYTES: usize = 4096;
pub const REQUEST_BYTES: usize = 64 * MIB;
pub const REPORT_BYTES: usize = 8 * MIB;

/// How many times its own size the lexer may read of a file. Real files stay under 3.
pub const LEXER_PASSES: usize = 20;
/// What the parser may allocate for a file, freed or not: this much, and more for each byte that it has read.
pub const PARSER_BYTES: usize = 256 * MIB;
/// Real files take about 30, and minified ones under 90. Junk takes 500 or more.
pub const PARSER_BYTES_PER_BYTE: usize = 160;
/// Whatever its size, so that no file takes more than a few seconds or a gigabyte.
pub const PARSER_BYTES_AT_MOST: usize = 320 * MIB;

/// Re-exports, aliases or written types that are followed one after the other for one name.
pub const NAME_CHAIN: usize = 128;
/// Scopes that are searched for one name. Past them it is unknown.
pub const SCOPE_DEPTH: usize = 256;
/// Definitions that alter one another, one after the other. Past them every file is examined.
pub const SUSPECT_ROUNDS: usize = 12;
/// Lookups for one expression, its base classes included.
pub const EXPRESSION_STEPS: usize = 20_000;
pub const RUST_MODULES: usize = 1_000_000;
pub const TOKEN_COMPARISONS: usize = 2_000_000_000;
/// Edges followed for the reverse impact of all changed files together.
pub const IMPACT_STEPS: usize = 200_000_000;

/// Repairs that each make the next one possible, as along a chain of re-exports.
pub const REPAIR_ROUNDS: usize = 48;
/// Fresh starts after repairs were dropped for the errors that they brought.
pub const REPAIR_ATTEMPTS: usize = 12;
/// Pairs of a lost and a new definition of one holder whose bodies are compared word by word.
pub const RENAME_PAIRS: usize = 2500;

/// Public paths to one module whose names are listed.
pub const PUBLIC_PATHS: usize = 32;

/// Members, witnesses, occurrences and samples.
pub const EVIDENCE_ITEMS: usize = 100;
pub const GAP_SAMPLE: usize = 5;
pub const UNKNOWN_SITES: usize = 1000;
/// Nodes on all the reason paths of one `impact` answer.
pub const REASON_NODES: usize = 1_000_000;
/// A longer list of test names may not fit on a command line, so the runner gets none and runs them all.
pub const FILTER_BYTES: usize = 30_000;
/// Package managers hand a whole line to `sh -c`, and Linux takes 131,072 bytes in one argument.
pub const LINE_BYTES: usize = 100_000;
pub const BRIEF_BYTES: usize = 12_000;
/// Files counted for the reasons of all skipped surfaces together.
pub const SURFACE_STEPS: usize = 1_000_000;
/// Load steps over all the entries of one cycle.
pub const REPLAY_STEPS: usize = 10_000_000;
