//! The gate examines only suspects, and must miss nothing by that.

use std::collections::BTreeSet;

use proptest::prelude::*;

use crate::analysis::fixture::{capture, options, seeded};
use crate::model::code::Level;

/// These never change. Each line holds one use.
const USERS: &str = "//- Cargo.toml\n[package]\nname = \"m\"\n//- go.mod\nmodule x.io/m
//- shop.ts\nimport { rate } from './index';\nimport { find } from './index';\nrate(1);\nfind().open();
//- shop.py\nimport barrel\nfrom barrel import find\nbarrel.rate(1)\nbarrel.__levy()\nfind().open()
//- src/lib.rs\nmod barrel;\nmod tax;\nfn a() { barrel::rate(1); }\nfn b() { barrel::find().open(); }
//- shop/shop.go\npackage shop\nimport \"x.io/m/tax\"\nvar A = tax.Rate(1)\nvar B = tax.Find().Open()
//- tax/near.go\npackage tax\nvar C = Rate(1)
//- other/other.go\npackage other\n";

/// The versions of each other file. All languages use the same names.
const VERSIONS: [&[&str]; 9] = [
    &[
        "index.ts\nexport * from './tax';",
        "index.ts\nexport { find } from './tax';",
    ],
    &[
        "tax.ts\nimport { Till } from './till';\nexport function rate(a: number) {}\nexport function find(): Till { throw 1; }",
        "tax.ts\nimport { Till } from './till';\nexport function rate() {}\nexport function find(): Till { throw 1; }",
        "tax.ts\nimport { Safe as Till } from './till';\nexport function levy() {}\nexport function find(): Till { throw 1; }",
    ],
    &[
        "till.ts\nclass Base { open() {} }\nexport class Till extends Base {}\nexport class Safe {}",
        "till.ts\nclass Base { open(key: string) {} }\nexport class Till extends Base {}\nexport class Safe extends Till {}",
        "till.ts\nclass Base { open() {} }\nexport class Till {}\nexport class Safe extends Base {}",
    ],
    &[
        "barrel.py\nfrom tax import find, rate, __levy",
        "barrel.py\nfrom tax import *",
    ],
    &[
        "tax.py\nclass Till:\n    def open(self): ...\ndef rate(a): ...\ndef __levy(): ...\ndef find() -> Till: ...",
        "tax.py\nclass Till:\n    def shut(self): ...\ndef rate(): ...\ndef __levy(a): ...\ndef find() -> Till: ...",
    ],
    &[
        "src/barrel.rs\npub use crate::tax::*;",
        "src/barrel.rs\npub use crate::tax::find;",
    ],
    &[
        "src/tax.rs\npub struct Till;\nimpl Till { pub fn open(&self) {} }\npub fn rate(a: u8) {}\npub fn find() -> Till { Till }",
        "src/tax.rs\npub struct Till;\npub fn rate() {}\npub fn find() -> Till { Till }",
    ],
    &[
        "tax/rate.go\npackage tax\nfunc Rate(a int) int { return a }\n//- other/rate.go\npackage other",
        "tax/rate.go\npackage tax\nfunc Rate() int { return 1 }\n//- other/rate.go\npackage other",
        "tax/rate.go\npackage tax\n//- other/rate.go\npackage other\nfunc Rate(a int) int { return a }",
    ],
    &[
        "tax/till.go\npackage tax\ntype Till struct{}\nfunc (Till) Open() int { return 1 }\nfunc Find() Till { return Till{} }",
        "tax/till.go\npackage tax\ntype Till struct{}\nfunc Find() Till { return Till{} }",
    ],
];

fn project(choices: [usize; VERSIONS.len()]) -> String {
    let files = VERSIONS
        .iter()
        .zip(choices)
        .map(|(all, choice)| format!("//- {}\n", all[choice % all.len()]));
    files.chain([USERS.to_owned()]).collect()
}

fn errors(states: &[&str]) -> BTreeSet<String> {
    let report = crate::gate::judge(&capture(states), &options()).unwrap().0;
    let errors = report.findings.iter().filter(|it| it.level == Level::Error);
    errors
        .map(|it| format!("{} {}:{}", it.code, it.path, it.line))
        .collect()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn the_gate_reports_all_errors_after_less_all_errors_before(
        old in prop::array::uniform9(0..6usize),
        edits in prop::collection::vec((0..VERSIONS.len(), 0..6usize), 1..5),
    ) {
        let mut new = old;
        for (file, version) in edits {
            new[file] = version;
        }
        let (before, after) = (project(old), project(new));
        prop_assert_eq!(errors(&[&before, &after]), &errors(&["", &after]) - &errors(&["", &before]));
    }
}
