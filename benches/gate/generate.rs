//! TypeScript modules of about 2 KB, alike in form and different in every token run.

use std::fmt::Write;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    /// Five imports each, of earlier modules.
    Layered,
    /// Fifty.
    Dense,
    /// Layered, and each pair of neighbours import each other.
    OldCycles,
}

pub fn path(index: usize) -> PathBuf {
    format!("src/p{}/m{index}.ts", index / 50).into()
}

/// Each `revision` of a module imports one other module and has other text.
pub fn write(root: &Path, index: usize, shape: Shape, revision: usize) {
    let earlier =
        |step: usize| (index.wrapping_mul(2_654_435_761) / 7 + step * step * 131) % (index & !1);
    let count = if shape == Shape::Dense { 50 } else { 5 };
    let mut targets: Vec<_> = (1..count)
        .chain([count + revision])
        .filter(|_| index > 1)
        .map(earlier)
        .collect();
    targets.extend((shape == Shape::OldCycles).then_some(index ^ 1));
    let mut text = String::new();
    for (slot, target) in targets.iter().enumerate() {
        let _ = writeln!(
            text,
            "import {{ run0 as step{slot} }} from '../p{}/m{target}';",
            target / 50
        );
    }
    let _ = writeln!(
        text,
        "const steps = [{}];",
        (0..targets.len())
            .map(|slot| format!("[step{slot}, {index}]"))
            .collect::<Vec<_>>()
            .join(", ")
    );
    for function in 0..5 {
        let _ = writeln!(
            text,
            "\nexport function run{function}(total: number, items: number[]): number {{"
        );
        for line in 0..6 {
            let _ = writeln!(
                text,
                "  total += items.filter((item) => item > {index}{function}{line}).length * {};",
                revision + 1
            );
        }
        let _ = writeln!(text, "  return total + steps.length * {index};\n}}");
    }
    let location = root.join(path(index));
    std::fs::create_dir_all(location.parent().expect("a module has a folder"))
        .and_then(|()| std::fs::write(location, text))
        .expect("the folder is writable");
}
