//! Enums whose variants have one public spelling, shared by JSON, schemas and text.

/// What strum's `VariantArray` and `IntoStaticStr` give together.
pub trait Named: strum::VariantArray + Copy + Into<&'static str> {
    const ALL: &'static [Self] = Self::VARIANTS;

    fn name(self) -> &'static str {
        self.into()
    }

    fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|variant| variant.name() == name)
    }

    fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().map(|variant| variant.name())
    }
}

impl<T: strum::VariantArray + Copy + Into<&'static str>> Named for T {}

/// The candidate that `typed` is most likely a typo of.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored = candidates.into_iter().map(|name| {
        (
            strsim::damerau_levenshtein(&typed, &name.to_lowercase()),
            name,
        )
    });
    scored
        .filter(|(distance, name)| *distance <= name.len().div_ceil(3))
        .min()
        .map(|(_, name)| name)
}
