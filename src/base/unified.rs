//! Writes the difference of two files as `git apply` takes it, byte for byte.

use bstr::ByteSlice;
use imara_diff::{Algorithm, Diff, InternedInput};

const CONTEXT: usize = 3;

/// In C's quotes where Git would use them. A tab ends a name that has a space.
fn file_name(side: &str, path: &str) -> String {
    let name = format!("{side}/{path}");
    if !name.contains(|it: char| it.is_control() || it == '"' || it == '\\') {
        return if name.contains(' ') {
            name + "\t"
        } else {
            name
        };
    }
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", name.bytes().map(escape).collect::<String>())
}

pub fn diff(path: &str, old: &[u8], new: &[u8]) -> Vec<u8> {
    let hunks: Vec<_> = Diff::compute(Algorithm::Histogram, &InternedInput::new(old, new))
        .hunks()
        .collect();
    let [olds, news] = [old, new].map(|it| Vec::from_iter(it.lines_with_terminator()));
    let (from, to) = (file_name("a", path), file_name("b", path));
    let mut patch = format!(
        "diff --git {} {}\n--- {from}\n+++ {to}\n",
        from.trim_end_matches('\t'),
        to.trim_end_matches('\t')
    )
    .into_bytes();
    let add = |patch: &mut Vec<u8>, sign: u8, lines: &[&[u8]]| {
        for line in lines {
            patch.push(sign);
            patch.extend(*line);
            if !line.ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    };
    for near in
        hunks.chunk_by(|one, next| (next.before.start - one.before.end) as usize <= 2 * CONTEXT)
    {
        let (first, last) = (&near[0], &near[near.len() - 1]);
        let lead = CONTEXT.min(first.before.start as usize);
        let tail = CONTEXT.min(olds.len() - last.before.end as usize);
        let range = |start: u32, end: u32| {
            let count = lead + (end - start) as usize + tail;
            format!("{},{count}", start as usize - lead + usize::from(count > 0))
        };
        patch.extend(
            format!(
                "@@ -{} +{} @@\n",
                range(first.before.start, last.before.end),
                range(first.after.start, last.after.end)
            )
            .bytes(),
        );
        let mut at = first.before.start as usize - lead;
        for hunk in near {
            add(&mut patch, b' ', &olds[at..hunk.before.start as usize]);
            at = hunk.before.end as usize;
            add(&mut patch, b'-', &olds[hunk.before.start as usize..at]);
            add(
                &mut patch,
                b'+',
                &news[hunk.after.start as usize..hunk.after.end as usize],
            );
        }
        add(&mut patch, b' ', &olds[at..at + tail]);
    }
    patch
}
