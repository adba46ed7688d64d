//! The file graph as text, DOT or Mermaid. Pictures of large graphs fold to folders.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::Page;
use super::text::gap_line;
use crate::base::path;
use crate::base::text::{counted, inert, listed};
use crate::model::edge::EdgeKind;
use crate::report::query::GraphReport;

/// More nodes than this cannot be read in one picture.
const PICTURE_NODES: usize = 40;
/// Folders have many more arrows each than files do, so fewer of them fit.
const FOLDED_NODES: usize = 16;

pub fn text(report: &GraphReport, only_cycles: bool, only_gaps: bool) -> Page {
    let mut page = Page::default();
    let shows_edges = !only_cycles && !only_gaps;
    if shows_edges {
        for edges in report.edges.chunk_by(|one, next| one.from == next.from) {
            page.styled(Page::BOLD, &edges[0].from).end();
            for edge in edges {
                let how = if edge.pattern.is_some() {
                    ", by pattern"
                } else {
                    ""
                };
                let place = if edge.path == edge.from {
                    format!("line {}", edge.line)
                } else {
                    format!("{}:{}", edge.path, edge.line)
                };
                page.put(format_args!("  -> {}", edge.to))
                    .styled(Page::DIM, format_args!("  ({}{how}, {place})", edge.kind))
                    .end();
            }
        }
    }
    if only_cycles {
        cycles(&mut page, report);
    }
    if only_gaps {
        for gap in report.gaps.iter() {
            page.line(gap_line(gap));
        }
    }
    let counts = [
        (report.nodes.len(), "node"),
        (report.edges.len(), "edge"),
        (report.cycles.len(), "cycle"),
        (report.gaps.len(), "gap"),
    ];
    page.line(counts.map(|(count, noun)| counted(count, noun)).join(", "));
    page
}

fn cycles(page: &mut Page, report: &GraphReport) {
    for cycle in &report.cycles {
        page.styled(
            Page::BOLD,
            format_args!("cycle of {}", counted(cycle.len(), "file")),
        )
        .end()
        .list(cycle.iter(), usize::MAX);
        for cut in report
            .cuts
            .iter()
            .filter(|cut| cycle.binary_search(&cut.from).is_ok())
        {
            let names = if cut.names.is_empty() {
                String::new()
            } else {
                format!(" ({})", listed(&cut.names, 4))
            };
            let left = match cut.largest_cycle_after {
                0 => "no cycle is left".to_owned(),
                size => format!("a cycle of {size} is left"),
            };
            page.aside(
                "cut",
                format_args!(
                    "{}:{} imports {}{names}; {left}",
                    cut.path, cut.line, cut.to
                ),
            );
        }
    }
    for cycle in &report.structural_cycles {
        let title = format!(
            "structural cycle of {}, which never blocks",
            counted(cycle.len(), "module")
        );
        page.styled(Page::BOLD, title)
            .end()
            .list(cycle.iter(), usize::MAX);
    }
}

/// Labels, and arrows between their indices.
struct Picture {
    labels: Vec<String>,
    arrows: BTreeMap<(usize, usize), Arrow>,
}

struct Arrow {
    kind: EdgeKind,
    count: usize,
    is_cyclic: bool,
}

/// Opens the fullest folder again and again, for as long as the picture stays readable.
fn opened_folders<'a>(files: &[&'a str]) -> BTreeSet<&'a str> {
    let mut children: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    for inner in files
        .iter()
        .flat_map(|file| path::ancestors(file))
        .filter(|inner| !inner.is_empty())
    {
        children
            .entry(path::parent(inner))
            .or_default()
            .insert(inner);
        *sizes.entry(inner).or_default() += 1;
    }
    let subfolders = |folder: &str| {
        children
            .get(folder)
            .into_iter()
            .flatten()
            .copied()
            .filter(|child| children.contains_key(child))
            .collect::<Vec<_>>()
    };
    let (mut opened, mut closed) = (BTreeSet::from([""]), subfolders(""));
    let mut shown = closed.len() + 1;
    while let Some(index) = (0..closed.len()).max_by_key(|index| sizes[closed[*index]]) {
        let folder = closed.swap_remove(index);
        let inner = subfolders(folder);
        // A picture of one box, such as `src`, says nothing.
        let is_only_choice = sizes[folder] * 5 >= files.len() * 4 && inner.len() <= PICTURE_NODES;
        let growth =
            (inner.len() + usize::from(inner.len() < children[folder].len())).saturating_sub(1);
        if (shown + growth <= FOLDED_NODES || is_only_choice)
            && sizes[folder] * FOLDED_NODES >= files.len()
            && !inner.is_empty()
        {
            shown += growth;
            opened.insert(folder);
            closed.extend(inner);
        }
    }
    opened
}

impl Picture {
    fn of(report: &GraphReport) -> Self {
        let files: Vec<&str> = report.nodes.iter().map(|node| &*node.path).collect();
        let opened = (files.len() > PICTURE_NODES).then(|| opened_folders(&files));
        let label = |file: &str| {
            let Some(opened) = &opened else {
                return file.to_owned();
            };
            match path::ancestors(path::parent(file))
                .take_while(|folder| !opened.contains(folder))
                .last()
            {
                Some(folder) => format!("{folder}/"),
                None => path::child(path::parent(file), "*"),
            }
        };
        let labels: Vec<_> = files
            .iter()
            .map(|file| label(file))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        let cycle_of: BTreeMap<_, _> = report
            .cycles
            .iter()
            .enumerate()
            .flat_map(|(index, cycle)| cycle.iter().map(move |file| (file, index)))
            .collect();
        let mut arrows = BTreeMap::new();
        for edge in &report.edges {
            let [from, to] =
                [&edge.from, &edge.to].map(|file| labels.binary_search(&label(file)).unwrap_or(0));
            if from != to || opened.is_none() {
                let arrow = arrows.entry((from, to)).or_insert(Arrow {
                    kind: edge.kind,
                    count: 0,
                    is_cyclic: false,
                });
                (arrow.kind, arrow.count) = (arrow.kind.min(edge.kind), arrow.count + 1);
                arrow.is_cyclic |= edge.kind == EdgeKind::Runtime
                    && cycle_of
                        .get(&edge.from)
                        .is_some_and(|own| cycle_of.get(&edge.to) == Some(own));
            }
        }
        Self { labels, arrows }
    }
}

pub fn dot(report: &GraphReport) -> String {
    let picture = Picture::of(report);
    let mut text = "digraph opcore {\n  rankdir=LR;\n  node [shape=box, style=\"rounded,filled\", fillcolor=\"#eef2f7\", fontname=\"sans-serif\"];\n".to_owned();
    for (index, label) in picture.labels.iter().enumerate() {
        let _ = writeln!(
            text,
            "  n{index} [label=\"{}\"];",
            inert(label)
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('&', "&amp;")
        );
    }
    for ((from, to), arrow) in &picture.arrows {
        let style = match arrow.kind {
            EdgeKind::Runtime | EdgeKind::Structural => "solid",
            EdgeKind::Deferred => "dashed",
            EdgeKind::TypeOnly | EdgeKind::Asset => "dotted",
        };
        let (colour, width) = (
            if arrow.is_cyclic {
                "#d1242fb0"
            } else {
                "#57606a70"
            },
            1.0 + (arrow.count as f64).log10(),
        );
        let _ = writeln!(
            text,
            "  n{from} -> n{to} [style={style}, color=\"{colour}\", penwidth={width:.1}, weight={}];",
            arrow.count.ilog2() + 1
        );
    }
    text + "}\n"
}

pub fn mermaid_label(text: &str) -> String {
    inert(text).chars().fold(String::new(), |mut safe, c| {
        let _ = if c.is_alphanumeric() || " /._-…".contains(c) {
            write!(safe, "{c}")
        } else {
            write!(safe, "#{};", u32::from(c))
        };
        safe
    })
}

pub fn mermaid(report: &GraphReport) -> String {
    let picture = Picture::of(report);
    let mut text = "flowchart LR\n".to_owned();
    for (index, label) in picture.labels.iter().enumerate() {
        let _ = writeln!(text, "  n{index}[\"{}\"]", mermaid_label(label));
    }
    // Mermaid refuses to draw more than 500 arrows.
    let mut arrows: Vec<_> = picture.arrows.iter().collect();
    arrows.sort_by_key(|(_, arrow)| std::cmp::Reverse(arrow.count));
    let left_out = arrows.split_off(arrows.len().min(500)).len();
    for ((from, to), arrow) in &arrows {
        let _ = writeln!(
            text,
            "  n{from} {} n{to}",
            if arrow.kind <= EdgeKind::Structural {
                "-->"
            } else {
                "-.->"
            }
        );
    }
    let cyclic: Vec<_> = arrows
        .iter()
        .enumerate()
        .filter(|(_, (_, arrow))| arrow.is_cyclic)
        .map(|(index, _)| index.to_string())
        .collect();
    if !cyclic.is_empty() {
        let _ = writeln!(text, "  linkStyle {} stroke:#d1242f", cyclic.join(","));
    }
    if left_out > 0 {
        let _ = writeln!(
            text,
            "  note[\"the {left_out} thinnest arrows are left out\"]"
        );
    }
    text
}
