//! What crosses from the worker to the page: plain data, for the function in view only.

mod data;

pub use data::*;
