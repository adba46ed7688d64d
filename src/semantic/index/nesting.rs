//! Tells which of some nested spans each node or token lies in.

use std::ops::Range;

/// For each item, the label of the innermost span around its start. Spans and items are sorted by start.
pub fn innermost<Label: Copy, Item>(
    spans: &[(Range<usize>, Label)],
    outside: Label,
    items: &[Item],
    start_of: impl Fn(&Item) -> u32,
) -> Vec<Label> {
    let mut labels = Vec::with_capacity(items.len());
    let mut later = spans.iter().peekable();
    let mut open = Vec::new();
    while let Some(first) = items.get(labels.len()) {
        let offset = start_of(first) as usize;
        while let Some(next) = later.next_if(|(span, _)| span.start <= offset) {
            open.push(next);
        }
        while open.pop_if(|(span, _)| span.end <= offset).is_some() {}

        let next_start = later.peek().map_or(usize::MAX, |(span, _)| span.start);
        let (end, label) = open
            .last()
            .map_or((usize::MAX, outside), |(span, label)| (span.end, *label));
        let has_label = |item: &&Item| (start_of(item) as usize) < end.min(next_start);
        let count = items[labels.len()..].iter().take_while(has_label).count();
        labels.resize(labels.len() + count, label);
    }
    labels
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_inner_span_hides_the_outer_one_until_it_ends() {
        let spans = [(1..9, 'a'), (3..5, 'b'), (4..4, 'c'), (9..10, 'd')];
        let labels = super::innermost(&spans, '-', &[0, 1, 3, 3, 4, 5, 9, 10], |it| *it);
        assert_eq!(String::from_iter(labels), "-abbbad-");
    }
}
