//! A list that is decoded only when it is first read. A warm run reads the imports of few files.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug)]
pub struct LazyList<T> {
    encoded: Box<[u8]>,
    items: OnceLock<Vec<T>>,
}

impl<T> LazyList<T> {
    /// The list as it was stored, in which each of its strings stands whole. Empty for a list that was never stored.
    pub fn encoded(&self) -> &[u8] {
        &self.encoded
    }
}

impl<T> From<Vec<T>> for LazyList<T> {
    fn from(items: Vec<T>) -> Self {
        Self {
            encoded: Box::default(),
            items: items.into(),
        }
    }
}

impl<T> Default for LazyList<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: DeserializeOwned> Deref for LazyList<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        self.items
            .get_or_init(|| postcard::from_bytes(&self.encoded).unwrap_or_default())
    }
}

impl<T: DeserializeOwned> DerefMut for LazyList<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        _ = self.len();
        self.items
            .get_mut()
            .expect("reading the length has decoded the list")
    }
}

impl<T: DeserializeOwned + PartialEq> PartialEq for LazyList<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: DeserializeOwned + Serialize> Serialize for LazyList<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&super::encode(&**self))
    }
}

impl<'de, T> Deserialize<'de> for LazyList<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self {
            encoded: <&[u8]>::deserialize(deserializer)?.into(),
            items: OnceLock::new(),
        })
    }
}
