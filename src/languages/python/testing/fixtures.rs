//! Which tests a pytest fixture reaches.

use crate::base::path;
use crate::languages::checker::is_among;
use crate::languages::testing::Fixtures;
use crate::model::language::is_named_as_test;

/// pytest and its common plug-ins have these, so a project's own only replaces theirs.
const FROM_PLUG_INS: &str = "anyio_backend base_url browser cache caplog capsys client context db django_db_setup event_loop event_loop_policy faker \
    live_server loop mocker monkeypatch page request rf settings snapshot tmp_path tmpdir vcr_config";

pub const FIXTURES: Fixtures = Fixtures {
    is_test: |name| name.starts_with("test"),
    is_provided: |name| is_among(FROM_PLUG_INS, name),
    // Its own file comes first, then each `conftest.py` above it, then a plug-in.
    nearness: |home, asker| match path::file_name(home) {
        _ if home == asker => Some(usize::MAX),
        "conftest.py" => path::is_within(asker, path::parent(home)).then_some(home.len()),
        _ => (!is_named_as_test(home)).then_some(0),
    },
};
