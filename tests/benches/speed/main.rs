//! How replaying, crowds, large worlds and rays perform, on one thread. An argument picks the parts whose names hold it.

mod hour;
mod rays;
mod scale;

fn main() {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let parts: [(&str, fn()); 4] =
        [("hour", hour::replay), ("crowds", scale::crowds), ("worlds", scale::worlds), ("rays", rays::against_a_scan)];
    for (name, run) in parts.into_iter().filter(|(name, _)| name.contains(&wanted)) {
        println!("{name}:");
        run();
    }
}
