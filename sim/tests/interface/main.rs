//! The stable interface, as a program outside the workspace sees it.

mod geometry;
mod queries;
mod released;
