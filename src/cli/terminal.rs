//! Standard output, standard error and the progress bar.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

use crate::analysis::Progress;
use crate::base::error::{Error, Result};
use crate::render::Page;

/// Fewer files than this are parsed before a bar could be read.
const WORTH_A_BAR: usize = 100;

fn finish(written: io::Result<()>) -> Result<()> {
    match written {
        // The reader has all that it wants, as with `| head`. The exit code still gives the verdict.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::unwritable("the report", cause))
        }
        _ => Ok(()),
    }
}

pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut output = io::stdout().lock();
    finish(
        output
            .write_all(text.as_ref())
            .and_then(|()| output.flush()),
    )
}

pub fn show(page: &Page) -> Result<()> {
    match anstream::AutoStream::choice(&io::stdout()) {
        anstream::ColorChoice::Never => print(page.plain_text()),
        _ => finish(anstream::stdout().write_all(page.styled_text().as_bytes())),
    }
}

pub fn show_aside(page: &Page) {
    _ = anstream::stderr().write_all(page.styled_text().as_bytes());
}

#[derive(Default)]
pub struct ProgressBar(OnceLock<indicatif::ProgressBar>);

impl Progress for ProgressBar {
    fn begin(&self, files: usize) {
        if files >= WORTH_A_BAR && io::stderr().is_terminal() {
            let bar = self.0.get_or_init(|| {
                let style = indicatif::ProgressStyle::with_template(
                    "reading new files {bar:30} {pos}/{len}",
                );
                indicatif::ProgressBar::no_length()
                    .with_style(style.expect("the template is well formed"))
            });
            bar.reset();
            bar.set_length(files as u64);
        }
    }

    fn advance(&self) {
        if let Some(bar) = self.0.get() {
            bar.inc(1);
        }
    }

    fn end(&self) {
        if let Some(bar) = self.0.get() {
            bar.finish_and_clear();
        }
    }
}
