//! Judging other implementations: the causes that are found, the pipe, and captures.

mod captures;
mod causes;
mod pipe;
