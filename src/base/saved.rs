//! Carries splices of a decoded text back to the bytes that it was decoded from.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::splice::{self, Splice};
use super::text::decode;

struct Saved<'b> {
    bytes: &'b [u8],
    encoding: &'static Encoding,
    /// A place in the bytes, and the same place in the decoded text.
    at: usize,
    decoded: usize,
}

/// Every byte outside the splices stays. `None` if their text cannot be saved as the rest is.
pub fn splice(bytes: &[u8], splices: &[Splice]) -> Option<Vec<u8>> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let text = decode(bytes);
    let has_unknown_encoding = encoding == UTF_8 && str::from_utf8(bytes).is_err();
    let mut saved = Saved {
        bytes,
        encoding,
        at: mark,
        decoded: 0,
    };
    let (mut result, mut copied) = (Vec::with_capacity(bytes.len()), 0);
    for Splice { span, text: new } in splices {
        if new.contains(char::REPLACEMENT_CHARACTER) || (has_unknown_encoding && !new.is_ascii()) {
            return None;
        }
        saved.advance_to(span.start)?;
        result.extend(&bytes[copied..saved.at]);
        match new.contains('\n') {
            true => saved.encode(&new.replace('\n', saved.line_end()), &mut result),
            false => saved.encode(new, &mut result),
        }
        saved.advance_to(span.end)?;
        copied = saved.at;
    }
    result.extend(&bytes[copied..]);
    (decode(&result) == splice::apply(&text, 0..text.len(), splices)).then_some(result)
}

impl Saved<'_> {
    fn unit(&self, at: usize) -> Option<u16> {
        let pair = *self.bytes.get(at..)?.first_chunk()?;
        Some(if self.encoding == UTF_16LE {
            u16::from_le_bytes(pair)
        } else {
            u16::from_be_bytes(pair)
        })
    }

    /// The character at an offset, and how many bytes it takes.
    fn character(&self, at: usize) -> Option<(char, usize)> {
        if self.encoding == UTF_8 {
            let (character, size) = bstr::decode_utf8(self.bytes.get(at..)?);
            return (size > 0).then_some((character.unwrap_or(char::REPLACEMENT_CHARACTER), size));
        }
        let units = [at, at + 2].into_iter().map_while(|it| self.unit(it));
        let character = char::decode_utf16(units)
            .next()?
            .unwrap_or(char::REPLACEMENT_CHARACTER);
        Some((character, character.len_utf16() * 2))
    }

    fn advance_to(&mut self, decoded: usize) -> Option<()> {
        while self.decoded < decoded {
            let (character, size) = self.character(self.at)?;
            self.at += size;
            if let ('\r', Some(('\n', size))) = (character, self.character(self.at)) {
                self.at += size;
            }
            self.decoded += character.len_utf8();
        }
        Some(())
    }

    /// That of the current line, or of the first if the current one has none.
    fn line_end(&self) -> &'static str {
        let next_from = |mut at| loop {
            let (character, size) = self.character(at)?;
            at += size;
            match (character, self.character(at)) {
                ('\r', Some(('\n', _))) => return Some("\r\n"),
                ('\r', _) => return Some("\r"),
                ('\n', _) => return Some("\n"),
                _ => {}
            }
        };
        next_from(self.at).or_else(|| next_from(0)).unwrap_or("\n")
    }

    fn encode(&self, text: &str, bytes: &mut Vec<u8>) {
        match self.encoding {
            order if order == UTF_16LE => {
                bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes))
            }
            order if order == UTF_16BE => {
                bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes))
            }
            _ => bytes.extend(text.as_bytes()),
        }
    }
}
