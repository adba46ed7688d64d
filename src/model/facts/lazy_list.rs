//! A list that is decoded only when it is first read. A warm run reads the imports of few files.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::stored;

#[derive(Debug)]
pub struct LazyList<T> {
    encoded: Bytes,
    items: OnceLock<Vec<T>>,
}

impl<T> LazyList<T> {
    pub fn stored(encoded: Bytes) -> Self {
        Self {
            encoded,
            items: OnceLock::new(),
        }
    }
}

impl<T> From<Vec<T>> for LazyList<T> {
    fn from(items: Vec<T>) -> Self {
        Self {
            encoded: Bytes::new(),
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

impl<T: Serialize> Serialize for LazyList<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.items.get() {
            Some(items) => serializer.serialize_bytes(&stored::to_vec(items)),
            None => serializer.serialize_bytes(&self.encoded),
        }
    }
}

impl<'de, T> Deserialize<'de> for LazyList<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let encoded = <&[u8]>::deserialize(deserializer)?;
        Ok(Self::stored(Bytes::copy_from_slice(encoded)))
    }
}
