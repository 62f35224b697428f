//! Judges another implementation's answers, and proves by experiment why the wrong ones are wrong.
//!
//! A [`Referee`] judges one answer: which fields differ, and whether rounding could explain that. A [`Tally`] gathers the
//! judgements, and then looks for the few *changes* to Doorstep with which it gives the other implementation's answers,
//! the right ones too. Wrong answers that the same change explains form a [`Group`].
//!
//! | file | job |
//! |---|---|
//! | `difference` | the one comparison of two answers |
//! | `change`, `words` | the changes that can be tried, and what each is called |
//! | `experiment`, `poses` | run a case with some changes |
//! | `close_calls` | tell whether rounding, a margin or the order of objects decides a case |
//! | `search`, `fit` | find the changes that explain the answers, and the values of those that have one |
//! | `groups`, `evidence` | sort the cases by cause, and describe one |

mod change;
mod close_calls;
mod difference;
mod evidence;
mod experiment;
mod fit;
mod groups;
mod poses;
mod referee;
mod search;
mod tally;
mod words;

pub use difference::{Difference, Field, differences};
pub use groups::{Example, Group};
pub use referee::{Judgement, Referee, Ruling};
pub use tally::{Comparison, Mishap, Tally};
