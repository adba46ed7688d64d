use proptest::prelude::*;

use super::*;
use crate::analysis::Options;
use crate::analysis::fixture::{capture, options, seeded};

fn key(number: usize) -> Key {
    std::array::from_fn(|index| blake3::hash(&number.to_le_bytes()).as_bytes()[index])
}

fn record(number: usize, size: usize) -> Record {
    Record {
        shelf: Shelf::ALL[number % Shelf::ALL.len()],
        key: key(number),
        bytes: vec![number as u8; size].into(),
    }
}

fn has(cache: &Cache, number: usize) -> bool {
    cache
        .get(Shelf::ALL[number % Shelf::ALL.len()], &key(number))
        .inspect(|bytes| assert!(bytes.iter().all(|byte| *byte == number as u8)))
        .is_some()
}

#[test]
fn any_damaged_byte_or_cut_can_only_cause_a_miss() {
    let mut whole = Vec::new();
    segment::write((0..6).map(|number| record(number, 9)).collect(), &mut whole).unwrap();
    let found = |bytes: Vec<u8>| {
        let cache = Cache {
            folder: None,
            segments: vec![Segment::new(
                PathBuf::new(),
                SystemTime::now(),
                bytes.into(),
            )],
        };
        assert!(
            cache.segments[0]
                .records()
                .all(|kept| kept.bytes.len() == 9)
        );
        (0..6).filter(|number| has(&cache, *number)).count()
    };
    assert_eq!(found(whole.clone()), 6);
    for place in 0..whole.len() {
        assert!(found(whole[..place].to_vec()) < 6);
        for flip in [1, 0x80, 0xFF] {
            let mut damaged = whole.clone();
            damaged[place] ^= flip;
            assert!(found(damaged) < 6 || place < 24, "byte {place}");
        }
    }
}

#[test]
fn keys_are_found_however_unevenly_they_are_spread() {
    for (shared_bytes, filler) in [(0, 0), (1, 0), (1, 0xFF), (7, 0x80), (8, 0x80)] {
        let crowded = |number| {
            std::array::from_fn(|at| {
                if at < shared_bytes {
                    filler
                } else {
                    key(number)[at]
                }
            })
        };
        let records = (0..500).map(|number| Record {
            shelf: Shelf::Module,
            key: crowded(number),
            bytes: Bytes::new(),
        });
        let mut bytes = Vec::new();
        segment::write(records.collect(), &mut bytes).unwrap();
        let segment = Segment::new(PathBuf::new(), SystemTime::now(), bytes.into());
        for number in 0..600 {
            assert_eq!(
                segment.get(Shelf::Module, &crowded(number)).is_some(),
                number < 500,
                "{shared_bytes} {number}"
            );
        }
    }
}

#[test]
fn thousands_of_edits_leave_it_bounded_and_keep_what_is_in_use() {
    let root = tempfile::tempdir().unwrap();
    let open = || Cache::open(root.path(), Path::new("home"));
    open().publish(
        (0..100).map(|number| record(number, 1000)).collect(),
        FxHashSet::default,
    );
    for edit in 100..2100 {
        open().publish(vec![record(edit, 5000)], || {
            (0..100).chain([edit]).map(key).collect()
        });
    }
    let cache = open();
    assert!(
        cache.segments.len() <= SEGMENTS
            && cache.segments.iter().map(Segment::size).sum::<usize>() < 3 * SPARE_BYTES
    );
    assert!((0..100).chain([2099]).all(|number| has(&cache, number)));
}

#[test]
fn concurrent_writers_lose_nothing_and_mix_nothing_up() {
    let root = tempfile::tempdir().unwrap();
    let open = || Cache::open(root.path(), Path::new("home"));
    std::thread::scope(|scope| {
        for writer in 0..4 {
            scope.spawn(move || {
                (0..50).for_each(|step| {
                    open().publish(vec![record(writer * 50 + step, 10)], || {
                        (0..200).map(key).collect()
                    })
                })
            });
        }
    });
    let cache = open();
    assert!((0..200).all(|number| has(&cache, number)));
}

#[test]
fn cleaning_removes_only_stores() {
    let root = tempfile::tempdir().unwrap();
    Cache::open(root.path(), Path::new("home")).publish(vec![record(0, 1)], FxHashSet::default);
    fs::create_dir(root.path().join("store-of-someone-else")).unwrap();
    assert_eq!(
        (clean(root.path()).unwrap(), entries(root.path()).count()),
        (1, 1)
    );
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn cached_and_uncached_reports_are_identical(edits in prop::collection::vec((0..4usize, 0..4usize, 0..4usize), 4..14)) {
        let root = tempfile::tempdir().unwrap();
        let cached = Options { cache_root: Some(root.path().into()), ..options() };
        let (mut state, mut hits) = (String::new(), 0);
        for (file, target, body) in edits {
            let lines: String = (0..body * 5).map(|n| format!("total = mix(total, {n}) + {n};\n")).collect();
            let change = format!("//- m{file}.ts\nimport './m{target}';\nexport function f{file}() {{\n{lines}}}\n");
            let [with, without] = [&cached, &options()].map(|options| {
                let mut views = capture(&[&state, &change]);
                if let Some(root) = &options.cache_root {
                    views.cache = Cache::open(root, &views.home).into();
                }
                let report = crate::gate::judge(&views, options).unwrap().0;
                hits += report.cache.as_ref().unwrap().hits;
                crate::render::json(&crate::report::SenseReport { timing: None, cache: None, ..report })
            });
            prop_assert_eq!(with, without);
            state += &change;
        }
        prop_assert!(hits > 0);
    }
}
