//! The languages. Each is whole in its own folder, and is registered in [`support`].

pub mod go;
pub mod node;
pub mod python;
pub mod rust;

#[cfg(test)]
mod extraction_tests;
#[cfg(test)]
mod resolution_tests;
