//! Text for a terminal. Everything put on a page is made inert, so only our own styles reach the screen.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};

use crate::base::error::Error;
use crate::base::text::inert;

#[derive(Default)]
pub struct Page(String);

impl Page {
    pub const BOLD: Style = Style::new().bold();
    pub const DIM: Style = Style::new().dimmed();
    pub const BAD: Style = AnsiColor::Red.on_default().bold();
    pub const WARY: Style = AnsiColor::Yellow.on_default().bold();
    pub const GOOD: Style = AnsiColor::Green.on_default().bold();
    pub const FRAME: Style = AnsiColor::Blue.on_default().bold();

    pub fn styled(&mut self, style: Style, text: impl Display) -> &mut Self {
        let _ = write!(self.0, "{style}{}{style:#}", inert(&text.to_string()));
        self
    }

    pub fn put(&mut self, text: impl Display) -> &mut Self {
        self.styled(Style::new(), text)
    }

    pub fn line(&mut self, text: impl Display) -> &mut Self {
        self.put(text).end()
    }

    pub fn end(&mut self) -> &mut Self {
        self.0.truncate(self.0.trim_end_matches(' ').len());
        self.0.push('\n');
        self
    }

    pub fn append(&mut self, other: &Self) {
        self.0 += &other.0;
    }

    /// `  = help: text`
    pub fn aside(&mut self, label: &str, text: impl Display) -> &mut Self {
        self.styled(Self::FRAME, "  = ")
            .styled(Self::BOLD, label)
            .line(format_args!(": {text}"))
    }

    /// One indented line for each of the first `most` items, then how many are left.
    pub fn list(
        &mut self,
        items: impl ExactSizeIterator<Item = impl Display>,
        most: usize,
    ) -> &mut Self {
        let left = items.len().saturating_sub(most);
        for item in items.take(most) {
            self.line(format_args!("  {item}"));
        }
        if left > 0 {
            self.styled(Self::DIM, format_args!("  … and {left} more"))
                .end();
        }
        self
    }

    pub fn of_error(error: &Error) -> Self {
        let mut page = Self::default();
        page.styled(Self::BAD, "error")
            .styled(Self::BOLD, format_args!(": {}", error.message))
            .end()
            .aside("help", &error.next_step);
        page
    }

    /// With escape codes for the styles, which the output stream strips where they are not wanted.
    pub fn styled_text(&self) -> &str {
        &self.0
    }

    pub fn plain_text(&self) -> String {
        anstream::adapter::strip_str(&self.0).to_string()
    }
}
