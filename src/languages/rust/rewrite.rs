//! How Rust writes names and imports.

use super::extract::{GRAMMAR, is_name};
use crate::base::path;
use crate::base::splice::Splice;
use crate::languages::checker::is_among;
use crate::languages::rewriting::{Item, NewImport, Rewriting, Segments, Sense, Statement, Taking};
use crate::languages::spelling::{Spelling, location_among};
use crate::syntax::grammar::Role;
use crate::syntax::tree::{Node, Syntax};

/// What programs commonly take from the standard library by name.
const STANDARD_NAMES: &str = "Add Any Arc Args AtomicBool AtomicU32 AtomicU64 AtomicUsize BTreeMap BTreeSet Backtrace Barrier BinaryHeap \
    Borrow Bound BufRead BufReader BufWriter Builder Bytes CStr CString Cell Chars Child Command Component Condvar Context Cow Cursor Debug \
    Deref DerefMut DirEntry Display Duration Entry Error ErrorKind ExitCode ExitStatus File Formatter FromStr Future Hash HashMap HashSet \
    Hasher Index Infallible Instant IntoIter IpAddr Iter JoinHandle Layout LazyLock Lines LinkedList Metadata Mutex MutexGuard NonNull Once \
    OnceCell OnceLock OpenOptions Ordering OsStr OsString Output Path PathBuf Peekable Permissions PhantomData Pin Poll Range RangeInclusive \
    Rc Read Receiver Ref RefCell RefMut Reverse RwLock Seek SeekFrom Sender SocketAddr Stdio SystemTime TcpListener TcpStream Thread TypeId \
    UdpSocket VecDeque Waker Weak Write args channel copy max min once read read_dir read_to_string repeat replace sleep spawn stderr stdin \
    stdout swap take var write zip";

pub const SPELLING: Spelling = Spelling {
    separator: "::",
    location: |file| location_among(file, &["mod", "lib", "main"]),
    place: |_, _| None,
    relative: |climb| match path::child(climb.common, climb.inner) {
        place if path::file_name(&place) == "src" => Some("crate".into()),
        place => Some(format!(
            "crate::{}",
            place.rsplit_once("src/")?.1.replace('/', "::")
        )),
    },
    extension: |_, _, _| None,
    visibility: &["pub", "(", "crate", "super", "self", ")"],
    export_list: None,
};

pub const REWRITING: Rewriting = Rewriting {
    code: |text, _| (text.into(), &GRAMMAR),
    rename,
    echo: |_| None,
    statements,
    paths,
    plain_specifier: |_, importer, target| {
        super::SUPPORT
            .spelling
            .respell(importer, ".", target, target)
    },
    loadable: |_, _, specifier, _| {
        specifier
            .split("::")
            .map(raw)
            .collect::<Option<Vec<_>>>()
            .map(|segments| segments.join("::"))
    },
    is_header,
    add,
    is_standard: |name| is_among(STANDARD_NAMES, name),
};

/// A module's name as code must write it. `None` for a file's name that is no word.
pub fn raw(name: &str) -> Option<String> {
    const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn for gen if impl in let \
        loop macro match mod move mut override priv pub ref return static struct trait true try type typeof unsafe unsized use virtual where while yield";
    is_name(name.trim_start_matches("r#")).then(|| {
        if is_among(KEYWORDS, name) {
            format!("r#{name}")
        } else {
            name.into()
        }
    })
}

fn rename(word: Node<'_>, sense: Sense, new: &str) -> Option<Splice> {
    let (holder, text) = (word.parent(), word.syntax.text);
    let is_shorthand = word.kind() == "shorthand_field_identifier"
        || holder.kind() == "shorthand_field_initializer";
    if is_shorthand {
        return Some(match sense {
            Sense::Member => Splice::insert(holder.span().start, format!("{new}: ")),
            Sense::Name | Sense::LikelyName => Splice::insert(word.span().end, format!(": {new}")),
        });
    }
    // Among a macro's tokens, only the neighbours tell a name from a field, a key or a declaration.
    let (before, after) = (
        text[..word.span().start].trim_end(),
        text[word.span().end..].trim_start(),
    );
    let is_declared = before
        .rsplit(|it: char| !it.is_alphanumeric())
        .next()
        .is_some_and(|it| is_among("let fn struct enum mod", it));
    let is_other = is_declared
        || (before.ends_with(['.', '$']) && !before.ends_with(".."))
        || before.ends_with("::")
        || (after.starts_with(':') && !after.starts_with("::"))
        || after.starts_with("= ");
    (sense == Sense::Member || holder.kind() != "token_tree" || !is_other)
        .then(|| Splice::new(word.span(), new))
}

fn statements<'s>(syntax: &'s Syntax<'s>) -> Vec<Statement<'s>> {
    let item = |node: Node<'s>| {
        let is_element = node.parent().kind() == "use_list" || node.field_name() == "argument";
        let is_leaf = node.is_named()
            && !node.kind().ends_with("use_list")
            && !node.kind().ends_with("comment");
        let path = node.field("alias").and(node.field("path")).unwrap_or(node);
        (is_element && is_leaf).then(|| Item {
            name: path.field("name").unwrap_or(path),
            ..Item::of(node, true)
        })
    };
    let statement = |node: Node<'s>| Statement {
        node,
        module: None,
        items: node.descendants().filter_map(item).collect(),
    };
    syntax
        .nodes_of(&["use_declaration"])
        .map(statement)
        .collect()
}

fn paths<'s>(syntax: &'s Syntax<'s>, statements: &[Statement<'s>]) -> Vec<Segments<'s>> {
    let is_word = |it: &Node<'_>| is_name(it.text()) || it.text() == "$crate";
    let of_item = |item: &Item<'s>| {
        let lists = item
            .node
            .lineage()
            .filter(|it| it.kind() == "scoped_use_list")
            .filter_map(|it| it.field("path"));
        let own = item.alias.and(item.node.field("path")).unwrap_or(item.node);
        let parts: Vec<_> = Some(own)
            .filter(|it| it.text() != "self")
            .into_iter()
            .chain(lists)
            .collect();
        (
            parts
                .into_iter()
                .rev()
                .flat_map(Node::leaves)
                .filter(is_word)
                .collect(),
            Some(item.node),
        )
    };
    let mut paths: Vec<Segments<'s>> = statements
        .iter()
        .flat_map(|it| &it.items)
        .map(of_item)
        .collect();
    let code = syntax.root().walk(|it| {
        it.kind() != "use_declaration" && !matches!(it.role(), Role::Atom | Role::Comment)
    });
    let tokens: Vec<_> = code
        .filter(|it| it.is_leaf() || it.kind() == "use_declaration")
        .collect();
    let are_joined = |one: &Node<'_>, next: &Node<'_>| {
        (one.text() == "::" && is_word(next)) || (is_word(one) && next.text() == "::")
    };
    for run in tokens.chunk_by(are_joined).filter(|it| it.len() > 2) {
        paths.push((run.iter().copied().filter(is_word).collect(), None));
    }
    paths.retain(|(segments, _)| !segments.is_empty());
    paths
}

fn is_header(node: Node<'_>) -> bool {
    match node.kind() {
        "mod_item" => node.field("body").is_none(),
        "line_comment" | "block_comment" => node.text().get(2..3) == Some("!"),
        kind => matches!(
            kind,
            "inner_attribute_item" | "extern_crate_declaration" | "shebang"
        ),
    }
}

fn add(syntax: &Syntax<'_>, import: &NewImport<'_>) -> Splice {
    let head = if let Taking::Like(model) = import.taking {
        model.head()
    } else {
        "use"
    };
    let line = match &import.items[..] {
        [only] => format!("{head} {}::{only};", import.module),
        several => format!("{head} {}::{{{}}};", import.module, several.join(", ")),
    };
    import.placing(syntax, &statements(syntax), is_header, &line)
}
