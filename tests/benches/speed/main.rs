//! How replaying, crowds, large worlds, rays, scenery, `reach` and `compare` perform. An argument picks the parts whose
//! names hold it.

mod commands;
mod compare;
mod hour;
mod rays;
mod reach;
mod scale;
mod woods;

fn main() {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let parts: [(&str, fn()); 11] = [
        ("hour", hour::replay),
        ("commands", commands::against_replay),
        ("crowds", scale::crowds),
        ("solid", scale::solid_players),
        ("worlds", scale::worlds),
        ("objects", scale::resting_objects),
        ("rays", rays::against_a_scan),
        ("reach", reach::by_size),
        ("woods", woods::against_open_ground),
        ("compare", compare::against_resolve),
        ("explaining", compare::explaining),
    ];
    for (name, run) in parts.into_iter().filter(|(name, _)| name.contains(&wanted)) {
        println!("{name}:");
        run();
    }
}
